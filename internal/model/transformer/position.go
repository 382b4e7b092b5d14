package transformer

import (
	"math"

	"github.com/plumb/plumb/internal/compute/vec"
)

// sinusoids returns a table of positions: sines, then cosines.
func sinusoids(positions, width int) vec.Matrix {
	table := vec.Dense(positions, width, make([]float32, positions*width))
	sines := (width + 1) / 2
	for j := range sines {
		wavelength := math.Pow(10000, float64(2*j)/float64(width))
		for position := range positions {
			row := table.Row(position)
			sin, cos := math.Sincos(float64(position) / wavelength)
			row[j] = float32(sin)
			if sines+j < width {
				row[sines+j] = float32(cos)
			}
		}
	}
	return table
}

// relativeBias is T5's learned score for how far a key is from its query.
type relativeBias struct {
	reach  int        // offsets beyond ±reach score as ±reach
	scores vec.Matrix // a row for each head; column reach is offset 0
}

func newRelativeBias(byBucket vec.Matrix, reach int, bothWays bool) *relativeBias {
	if byBucket.Rows == 0 { // a blank
		return nil
	}
	b := &relativeBias{reach: reach}
	b.scores.Resize(byBucket.Cols, 2*reach+1)
	for offset := -reach; offset <= reach; offset++ {
		for head, score := range byBucket.Row(bucket(offset, byBucket.Rows, reach, bothWays)) {
			b.scores.Row(head)[reach+offset] = score
		}
	}
	return b
}

// bucket gives near offsets a bucket each, and far ones buckets that widen geometrically.
func bucket(offset, buckets, reach int, bothWays bool) int {
	first, distance := 0, max(-offset, 0)
	if bothWays {
		buckets /= 2
		if offset > 0 {
			first, distance = buckets, offset
		}
	}
	near := buckets / 2
	if distance < near {
		return first + distance
	}
	// Rounded as PyTorch rounds, since some distances fall exactly on a boundary.
	logDistance := float32(math.Log(float64(float32(distance) / float32(near))))
	share := logDistance / float32(math.Log(float64(reach)/float64(near)))
	return first + min(near+int(share*float32(buckets-near)), buckets-1)
}

// add adds one head's bias to the scores of the query at a position.
func (b *relativeBias) add(scores []float32, head, position int) {
	bias := b.scores.Row(head)
	from, to := max(position-b.reach, 0), min(position+b.reach+1, len(scores))
	vec.Add(scores[from:to], scores[from:to], bias[b.reach+from-position:][:to-from])
	if to-from == len(scores) {
		return
	}
	vec.Affine(scores[:from], scores[:from], 1, bias[0])
	vec.Affine(scores[to:], scores[to:], 1, bias[2*b.reach])
}
