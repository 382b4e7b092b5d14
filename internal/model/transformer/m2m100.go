package transformer

import (
	"math"

	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/model/settings"
)

func init() { architectures["m2m_100"] = buildM2M100 }

// buildM2M100 follows Fan et al., "Beyond English-Centric Multilingual Machine
// Translation" (2021), and serves NLLB too. Its positions count from after the
// padding token, which has none.
func buildM2M100(base *builder) {
	b := fairseq{builder: base, vocab: 128112, activation: "relu", scaled: true, normFirst: true}
	pad := settings.Within(b.File, "pad_token_id", 1, 0, maxVocab)
	b.stacks(func(s *stack, _ string) {
		s.unplaced = &pad
		if !b.blank() {
			s.positions = m2mSinusoids(pad+1, b.MaxSource, b.Width)
		}
	})
	b.sharedTokens(b.prefix, b.tied())
	b.ignoreTensors("embed_positions.weights")
}

// m2mSinusoids spaces its speeds so that the last is exactly 1/10000.
func m2mSinusoids(first, positions, width int) vec.Matrix {
	table, half := vec.Dense(positions, width, make([]float32, positions*width)), width/2
	for j := range half {
		speed := float32(math.Exp(float64(float32(j) * float32(-math.Log(10000)/float64(max(half-1, 1))))))
		for i := range positions {
			sin, cos := math.Sincos(float64(float32(first+i) * speed))
			table.Row(i)[j], table.Row(i)[half+j] = float32(sin), float32(cos)
		}
	}
	return table
}
