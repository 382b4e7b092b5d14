package translator

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/plumb/plumb/internal/compute/vec"
)

// parameters are views into two flat slices, under transformers' names.
type parameters struct {
	values, grads []float32
	named         []parameter
	linears       []*linear
}

type parameter struct {
	name string
	tensor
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
	size := s.parameterCount(vocab)
	n := &network{positions: sinusoids(maxPositions, s.Width)}
	n.values, n.grads = make([]float32, 0, size), make([]float32, 0, size)
	b := builder{&n.parameters, s, rng}
	for i := range s.Layers {
		enc, dec := fmt.Sprintf("model.encoder.layers.%d.", i), fmt.Sprintf("model.decoder.layers.%d.", i)
		n.encoder = append(n.encoder, encoderLayer{b.attention(enc+"self_attn", false), b.feedForward(enc)})
		n.decoder = append(n.decoder, decoderLayer{
			b.attention(dec+"self_attn", true), b.attention(dec+"encoder_attn", false), b.feedForward(dec),
		})
	}
	n.output = b.linearOf(
		b.tensor(embeddingName, vocab, s.Width, 0, 1/math.Sqrt(float64(s.Width))),
		b.tensor(outputBiasName, 1, vocab, 0, 0))
	n.refresh()
	return n
}

// refresh must follow every change of the values.
func (p *parameters) refresh() {
	for _, l := range p.linears {
		vec.Transpose(l.transposed, l.weight.val)
	}
}

// A builder cuts layers from the spare capacity of the parameters.
type builder struct {
	*parameters
	shape Shape
	rng   *rand.Rand
}

func (b builder) tensor(name string, rows, cols int, mean, deviation float64) tensor {
	from, to := len(b.values), len(b.values)+rows*cols
	b.values, b.grads = b.values[:to], b.grads[:to]
	x := tensor{vec.Dense(rows, cols, b.values[from:]), vec.Dense(rows, cols, b.grads[from:])}
	for i := range x.val.Data {
		x.val.Data[i] = float32(mean + deviation*b.rng.NormFloat64())
	}
	b.named = append(b.named, parameter{name, x})
	return x
}

// linear starts at 1/√2 of Glorot's scale: small branches keep a post-norm network stable at a high rate.
func (b builder) linear(name string, outputs, inputs int) *linear {
	return b.linearOf(
		b.tensor(name+".weight", outputs, inputs, 0, 1/math.Sqrt(float64(inputs+outputs))),
		b.tensor(name+".bias", 1, outputs, 0, 0))
}

func (b builder) linearOf(weight, bias tensor) *linear {
	l := &linear{weight, bias, vec.Dense(weight.val.Cols, weight.val.Rows, make([]float32, len(weight.val.Data)))}
	b.linears = append(b.linears, l)
	return l
}

func (b builder) norm(name string) *residualNorm {
	return &residualNorm{b.tensor(name+".weight", 1, b.shape.Width, 1, 0), b.tensor(name+".bias", 1, b.shape.Width, 0, 0)}
}

func (b builder) attention(name string, causal bool) *attention {
	project := func(part string) *linear { return b.linear(name+"."+part+"_proj", b.shape.Width, b.shape.Width) }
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
