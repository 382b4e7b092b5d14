package lcs

import (
	"math"
	"math/big"

	"github.com/plumb/plumb/internal/compute/scratch"
)

// Weights values a run of k consecutive matches at k to a fixed power.
// It never changes, and goroutines may share it.
type Weights struct {
	power float64
	table [128]float64
}

// NewWeights returns the Weights for a power of at least 1.
func NewWeights(power float64) *Weights {
	w := &Weights{power: power}
	for k := 1; k < len(w.table); k++ {
		w.table[k] = exactPow(k, power)
	}
	return w
}

// Of returns the value of a run of k matches.
func (w *Weights) Of(k int) float64 {
	if k < len(w.table) {
		return w.table[k]
	}
	return math.Pow(float64(k), w.power)
}

// exactPow returns k to the given power, correctly rounded. The last bit decides
// ties in the weighted table, and math.Pow often misses it where C's pow does not.
func exactPow(k int, power float64) float64 {
	const precision = 96
	base := new(big.Float).SetPrec(precision).SetInt64(int64(k))
	product := new(big.Float).SetPrec(precision).SetInt64(1)
	for ; power >= 1; power-- {
		product.Mul(product, base)
	}
	// The nth binary digit of the fraction stands for the base's nth repeated square root.
	for power > 0 {
		base.Sqrt(base)
		power *= 2
		if power >= 1 {
			product.Mul(product, base)
			power--
		}
	}
	result, _ := product.Float64()
	return result
}

// A cell of the weighted table holds the value so far, and the length of the run
// of matches that ends there.
type cell struct {
	value float64
	run   int
}

// WeightedLength returns the weighted longest common subsequence of Lin, "ROUGE:
// A Package for Automatic Evaluation of Summaries" (2004), section 4.
func (f *Finder) WeightedLength(w *Weights, reference, candidate []int32) float64 {
	if len(candidate) == 0 {
		return 0
	}
	cells := edge(&f.cells, 0, len(candidate))
	clear(cells)
	for _, token := range reference {
		if f.Stopped() {
			break
		}
		var diagonal, left cell
		for j, up := range cells {
			if candidate[j] == token {
				// In this order, one unbroken run is worth exactly its weight.
				left = cell{diagonal.value - w.Of(diagonal.run) + w.Of(diagonal.run+1), diagonal.run + 1}
			} else {
				left.run = 0
				if up.value > left.value {
					left.value = up.value
				}
			}
			cells[j] = left
			diagonal = up
		}
	}
	return cells[len(cells)-1].value
}

// MarkWeighted is Mark for the weighted table, with ROUGE-1.5.5's arithmetic.
func (f *Finder) MarkWeighted(w *Weights, marks []uint64, reference []int32, candidates ...[]int32) {
	if len(reference) == 0 {
		return
	}
	advance := func(cells []cell, reference, candidate []int32) {
		f.advanceWeighted(w, cells, reference, candidate)
	}
	for _, candidate := range candidates {
		clear(edge(&f.cells, 0, len(candidate)))
		trace(f, &f.cells, 0, advance, marks, reference, candidate)
	}
}

// advanceWeighted is advance for the weighted table, a cell at a time. The stops
// are meaningful only after a single strip.
func (f *Finder) advanceWeighted(w *Weights, cells []cell, reference, candidate []int32) {
	f.stops = scratch.Zeroed(f.stops, len(candidate))
	stops := f.stops
	cells = cells[:len(candidate)]
	for i, token := range reference {
		if f.Stopped() {
			return
		}
		row := uint64(1) << (i & 63)
		var diagonal, left cell
		for j, up := range cells {
			switch {
			case candidate[j] == token:
				left = cell{diagonal.value + w.Of(diagonal.run+1) - w.Of(diagonal.run), diagonal.run + 1}
				stops[j] |= row
			case up.value >= left.value:
				left = cell{value: up.value}
			default:
				left.run = 0
				stops[j] |= row
			}
			cells[j] = left
			diagonal = up
		}
	}
}
