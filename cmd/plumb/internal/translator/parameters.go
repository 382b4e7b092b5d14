package translator

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/plumb/plumb/internal/train/nn"
)

// parameters are the weights, with transformers' name for each tensor.
type parameters struct {
	nn.Block
	layout     nn.Layout
	named      map[string]nn.Tensor
	transposed []float32
}

const (
	embeddingName  = "model.shared.weight"
	outputBiasName = "final_logits_bias"
)

// parameterCount returns the number of weights of a network of the given shape.
func (s Shape) parameterCount(vocab int) int64 {
	width, hidden := int64(s.Width), int64(s.FeedForward)
	attention := 4*width*(width+1) + 2*width
	feedForward := 2*width*hidden + hidden + 3*width
	return int64(vocab)*(width+1) + int64(s.Layers)*(3*attention+2*feedForward)
}

// newNetwork returns a randomly initialised network that predicts vocab tokens.
func newNetwork(s Shape, vocab int, rng *rand.Rand) *network {
	n := &network{positions: sinusoids(maxPositions, s.Width)}
	n.named = map[string]nn.Tensor{}
	b := builder{&n.parameters, s}
	for i := range s.Layers {
		enc, dec := fmt.Sprintf("model.encoder.layers.%d.", i), fmt.Sprintf("model.decoder.layers.%d.", i)
		n.encoder = append(n.encoder, encoderLayer{b.attention(enc+"self_attn", false), b.feedForward(enc)})
		n.decoder = append(n.decoder, decoderLayer{
			b.attention(dec+"self_attn", true), b.attention(dec+"encoder_attn", false), b.feedForward(dec),
		})
	}
	n.output = nn.Linear{
		Weight: b.tensor(embeddingName, vocab, s.Width, 0, 1/math.Sqrt(float64(s.Width))),
		Bias:   b.tensor(outputBiasName, 1, vocab, 0, 0), ByOutput: true,
	}
	n.Values = n.layout.Random(rng)
	n.Gradient = make([]float32, n.layout.Size())
	n.transposed = make([]float32, n.layout.Size())
	n.refresh()
	return n
}

// refresh must follow every change of the values.
func (p *parameters) refresh() { p.layout.Transpose(p.transposed, p.Values) }

// A builder places layers among the parameters. Their order is part of a saved run's format.
type builder struct {
	*parameters
	shape Shape
}

func (b builder) tensor(name string, rows, cols int, mean, deviation float64) nn.Tensor {
	b.named[name] = b.layout.Add(rows, cols, func(rng *rand.Rand) float64 { return mean + deviation*rng.NormFloat64() })
	return b.named[name]
}

// linear starts at 1/√2 of Glorot's scale: small branches keep a post-norm network stable at a high rate.
func (b builder) linear(name string, outputs, inputs int) nn.Linear {
	return nn.Linear{
		Weight: b.tensor(name+".weight", outputs, inputs, 0, 1/math.Sqrt(float64(inputs+outputs))),
		Bias:   b.tensor(name+".bias", 1, outputs, 0, 0), ByOutput: true,
	}
}

func (b builder) norm(name string) *residualNorm {
	return &residualNorm{
		b.tensor(name+".weight", 1, b.shape.Width, 1, 0),
		b.tensor(name+".bias", 1, b.shape.Width, 0, 0),
	}
}

func (b builder) attention(name string, causal bool) *attention {
	project := func(part string) nn.Linear { return b.linear(name+"."+part+"_proj", b.shape.Width, b.shape.Width) }
	return &attention{
		query: project("q"), key: project("k"), value: project("v"), out: project("out"),
		norm: b.norm(name + "_layer_norm"), heads: b.shape.Heads, causal: causal,
	}
}

func (b builder) feedForward(layer string) *feedForward {
	return &feedForward{
		b.linear(layer+"fc1", b.shape.FeedForward, b.shape.Width),
		b.linear(layer+"fc2", b.shape.Width, b.shape.FeedForward),
		b.norm(layer + "final_layer_norm"),
	}
}
