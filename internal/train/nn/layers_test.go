package nn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/train/nn/nntest"
)

const tableRows, inputSize, hiddenSize = 7, 3, 5

// Lengths tie and differ, ids repeat, and id 5 is never used.
var documents = map[string][][]int{
	"ragged":   {{1, 2}, {3, 1, 1, 0, 6}, {4}, {2, 6}, {0, 3, 4}},
	"one word": {{2}},
	"chain":    {{0, 1, 2, 3}},
}

func normal(rng *rand.Rand, n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(rng.NormFloat64())
	}
	return x
}

// A fixture feeds a layer from an embedding table.
type fixture struct {
	Tape
	table  Block
	lookup Lookup
}

func newFixture(layout *Layout, doc [][]int) *fixture {
	rng := rand.New(rand.NewPCG(1, 2))
	f := &fixture{
		Tape:  Tape{Weights: layout.Random(rng), Gradient: make([]float32, layout.Size())},
		table: Block{Values: normal(rng, tableRows*inputSize), Gradient: make([]float32, tableRows*inputSize), RowSize: inputSize},
	}
	f.lookup.Add([]int{6, 5, 4}) // must leave no trace
	f.lookup.Reset()
	for _, sentence := range doc {
		f.lookup.Add(sentence)
	}
	return f
}

func (f *fixture) input() Node {
	f.Reset()
	return f.LookUp(&f.table, &f.lookup)
}

func (f *fixture) embedding(id int) []float32 { return f.table.Values[id*inputSize:][:inputSize] }

type layer func(t *Tape, b *Batch, x Node) Node

func recurrentLayer(r *Recurrent) layer {
	return func(t *Tape, b *Batch, x Node) Node { return t.Recur(r, b, x) }
}

var layers = map[string]func(*Layout) layer{
	"lstm": func(l *Layout) layer { return recurrentLayer(l.LSTM(inputSize, hiddenSize)) },
	"gru":  func(l *Layout) layer { return recurrentLayer(l.GRU(inputSize, hiddenSize)) },
	"mean of lstm": func(l *Layout) layer {
		lstm := l.LSTM(inputSize, hiddenSize)
		return func(t *Tape, b *Batch, x Node) Node { return t.Mean(b, t.Recur(lstm, b, x)) }
	},
	"linear and tanh": func(l *Layout) layer {
		linear := l.Linear(inputSize, hiddenSize)
		return func(t *Tape, _ *Batch, x Node) Node { return t.Tanh(t.Linear(linear, x)) }
	},
	"linear by output and sigmoid": func(l *Layout) layer {
		linear := Linear{Weight: l.uniform(hiddenSize, inputSize, 1), Bias: l.uniform(1, hiddenSize, 1), ByOutput: true}
		return func(t *Tape, _ *Batch, x Node) Node { return t.Sigmoid(t.Linear(linear, x)) }
	},
	"convolution": func(l *Layout) layer {
		conv := l.MeanConv(inputSize, hiddenSize, 5, 6)
		return func(t *Tape, b *Batch, x Node) Node { return t.Convolve(conv, b, x) }
	},
}

func TestGradients(t *testing.T) {
	for layerName, build := range layers {
		for docName, doc := range documents {
			t.Run(layerName+"/"+docName, func(t *testing.T) {
				var layout Layout
				forward := build(&layout)
				f := newFixture(&layout, doc)
				y := forward(&f.Tape, &f.lookup.Batch, f.input())
				dy := normal(rand.New(rand.NewPCG(3, 4)), len(y.Data))
				copy(y.Grad.Data, dy)
				f.Backward()
				loss := func() float64 {
					return nntest.Project(forward(&f.Tape, &f.lookup.Batch, f.input()).Data, dy)
				}
				nntest.CheckGradient(t, "weights", f.Weights, f.Gradient, 0.03, 1e-4, loss)
				nntest.CheckGradient(t, "embeddings", f.table.Values, f.table.Gradient, 0.03, 1e-4, loss)

				used := slices.Compact(slices.Sorted(slices.Values(slices.Concat(doc...))))
				if got := slices.Sorted(slices.Values(f.table.Touched)); !slices.Equal(got, used) {
					t.Errorf("touched rows %v, want %v", got, used)
				}
			})
		}
	}
}

// column returns x·(column j of m).
func column[T float32 | float64](x []T, m vec.Matrix, j int) (sum float64) {
	for i, v := range x {
		sum += float64(v) * float64(m.Row(i)[j])
	}
	return sum
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// textbookStep advances one sequence by one word, unit by unit.
func textbookStep(d direction, weights, x []float32, h, c []float64) []float64 {
	next := make([]float64, hiddenSize)
	for j := range next {
		input := func(g int) float64 {
			return column(x, d.input.Weight.In(weights), g*hiddenSize+j) + float64(d.input.Bias.In(weights).Data[g*hiddenSize+j])
		}
		state := func(g int) float64 { return column(h, d.state[g].In(weights), j) }
		gate := func(g int) float64 { return sigmoid(input(g) + state(g)) }
		if len(d.state) == 4 {
			c[j] = gate(1)*c[j] + gate(0)*math.Tanh(input(2)+state(2))
			next[j] = gate(3) * math.Tanh(c[j])
		} else {
			next[j] = (1-gate(1))*math.Tanh(input(2)+gate(0)*state(2)) + gate(1)*h[j]
		}
	}
	return next
}

func TestRecurrentMatchesTextbook(t *testing.T) {
	var layout Layout
	doc := documents["ragged"]
	for name, r := range map[string]*Recurrent{"lstm": layout.LSTM(inputSize, hiddenSize), "gru": layout.GRU(inputSize, hiddenSize)} {
		f := newFixture(&layout, doc)
		var want []float32
		for _, sentence := range doc {
			states := vec.Dense(len(sentence), 2*hiddenSize, make([]float32, len(sentence)*2*hiddenSize))
			for i, d := range r.directions {
				h, c := make([]float64, hiddenSize), make([]float64, hiddenSize)
				for step := range sentence {
					word := []int{step, len(sentence) - 1 - step}[i]
					h = textbookStep(d, f.Weights, f.embedding(sentence[word]), h, c)
					for j, v := range h {
						states.Row(word)[i*hiddenSize+j] = float32(v)
					}
				}
			}
			want = append(want, states.Data...)
		}
		got := f.Recur(r, &f.lookup.Batch, f.input())
		if diff := cmp.Diff(want, got.Data, cmpopts.EquateApprox(0, 2e-6)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestMeanConvMatchesSlidingWindow(t *testing.T) {
	doc := documents["ragged"]
	for _, width := range []int{1, 3, 7, 13} {
		for _, slots := range []int{5, 6, 20} {
			var layout Layout
			conv := layout.MeanConv(inputSize, hiddenSize, width, slots)
			f := newFixture(&layout, doc)
			var want []float32
			for _, sentence := range doc {
				for filter := range hiddenSize {
					var sum float64
					for slot := range slots {
						window := make([]float32, width*inputSize)
						for tap := range width {
							if word := slot + tap - width/2; 0 <= word && word < len(sentence) {
								copy(window[tap*inputSize:], f.embedding(sentence[word]))
							}
						}
						sum += column(window, conv.taps.Weight.In(f.Weights), filter) + float64(conv.taps.Bias.In(f.Weights).Data[filter])
					}
					want = append(want, float32(sum/float64(slots)))
				}
			}
			got := f.Convolve(conv, &f.lookup.Batch, f.input())
			if diff := cmp.Diff(want, got.Data, cmpopts.EquateApprox(0, 2e-6)); diff != "" {
				t.Errorf("width %d, %d slots (-want +got):\n%s", width, slots, diff)
			}
		}
	}
}
