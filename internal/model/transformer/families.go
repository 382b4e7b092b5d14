package transformer

import (
	"fmt"
	"math"
	"slices"

	"github.com/plumb/plumb/internal/compute/vec"
)

// This file knows each family's tensor names and how its parts fit together.

func (c *Config) newStack(sizes stackConfig) stack {
	return stack{
		width: c.width, heads: sizes.heads, headWidth: sizes.headWidth,
		embedScale: 1, scoreScale: 1, layers: make([]layer, sizes.layers),
	}
}

// loadEmbeddings loads the token tables. Of tensors that are tied, a
// checkpoint may have kept any one.
func (m *Model) loadEmbeddings(l *loader, prefix string) {
	shared, source, target := prefix+"shared", prefix+"encoder.embed_tokens", prefix+"decoder.embed_tokens"
	const output = "lm_head"
	if m.sharedEmbedding {
		m.encoder.embedding = l.matrix(m.SourceVocab, m.width, l.firstOf(shared, source, target, output))
		m.decoder.embedding = m.encoder.embedding
	} else {
		m.encoder.embedding = l.matrix(m.SourceVocab, m.width, source)
		m.decoder.embedding = l.matrix(m.TargetVocab, m.width, l.firstOf(target, output))
	}
	m.output = m.decoder.embedding
	if !m.tiedOutput || m.Family == "t5" && !m.scaleOutput && l.has(output+".weight") {
		m.output = l.matrix(m.TargetVocab, m.width, output)
	}
}

func (m *Model) loadT5(l *loader) {
	m.encoder = m.t5Stack(l, "encoder", m.Config.encoder)
	m.decoder = m.t5Stack(l, "decoder", m.Config.decoder)
	m.loadEmbeddings(l, "")
	if gain := m.decoder.outputNorm.gain; m.scaleOutput {
		vec.Affine(gain, gain, float32(1/math.Sqrt(float64(m.width))), 0)
	}
}

func (c *Config) t5Stack(l *loader, side string, sizes stackConfig) stack {
	s := c.newStack(sizes)
	rmsNorm := func(name string) *norm { return &norm{gain: l.floats(name+".weight", c.width), epsilon: c.epsilon} }
	s.normFirst, s.outputNorm = true, rmsNorm(side+".final_layer_norm")
	table := l.floats(side+".block.0.layer.0.SelfAttention.relative_attention_bias.weight", c.buckets, s.heads)
	if l.err == nil {
		s.distances = newRelativeBias(vec.Dense(c.buckets, s.heads, table), c.reach, side == "encoder")
	}
	for i := range s.layers {
		part := 0
		next := func(kind string) (*norm, string) {
			name := fmt.Sprintf("%s.block.%d.layer.%d.", side, i, part)
			part++
			return rmsNorm(name + "layer_norm"), name + kind + "."
		}
		y := &s.layers[i]
		n, p := next("SelfAttention")
		y.self = block{n, l.matrix(s.inner(), c.width, p+"q", p+"k", p+"v"), l.matrix(c.width, s.inner(), p+"o")}
		if side == "decoder" {
			n, p = next("EncDecAttention")
			y.cross = block{n, l.matrix(s.inner(), c.width, p+"q"), l.matrix(c.width, s.inner(), p+"o")}
			y.memory = l.matrix(s.inner(), c.width, p+"k", p+"v")
		}
		n, p = next("DenseReluDense")
		in := p + "wi"
		if c.gated {
			in, y.gate = p+"wi_0", l.matrix(sizes.hidden, c.width, p+"wi_1")
		}
		y.feedForward = block{n, l.matrix(sizes.hidden, c.width, in), l.matrix(c.width, sizes.hidden, p+"wo")}
		y.feedForward.in.activation = c.activation
	}
	return s
}

// loadBART also loads Marian.
func (m *Model) loadBART(l *loader) {
	prefix := "model."
	if l.has("encoder.layers.0.fc1.weight") { // saved without its output layer
		prefix = ""
	}
	m.encoder = m.bartStack(l, prefix, "encoder", m.Config.encoder)
	m.decoder = m.bartStack(l, prefix, "decoder", m.Config.decoder)
	m.loadEmbeddings(l, prefix)
	if l.has("final_logits_bias") {
		bias := l.floats("final_logits_bias", 1, m.TargetVocab)
		if slices.ContainsFunc(bias, func(b float32) bool { return b != 0 }) {
			m.output.bias = bias
		}
	}
}

func (c *Config) bartStack(l *loader, prefix, side string, sizes stackConfig) stack {
	s := c.newStack(sizes)
	s.scoreScale = float32(1 / math.Sqrt(float64(s.headWidth)))
	if c.scaleEmbedding {
		s.embedScale = float32(math.Sqrt(float64(c.width)))
	}
	layerNorm := func(name string) *norm {
		return &norm{gain: l.floats(name+".weight", c.width), bias: l.floats(name+".bias", c.width), epsilon: c.epsilon}
	}
	for i := range s.layers {
		y, p := &s.layers[i], fmt.Sprintf("%s%s.layers.%d.", prefix, side, i)
		attention := func(name string, in ...string) block {
			return block{layerNorm(name + "_layer_norm"), l.affine(c.width, c.width, in...), l.affine(c.width, c.width, name+".out_proj")}
		}
		self, cross := p+"self_attn", p+"encoder_attn"
		y.self = attention(self, self+".q_proj", self+".k_proj", self+".v_proj")
		if side == "decoder" {
			y.cross = attention(cross, cross+".q_proj")
			y.memory = l.affine(c.width, c.width, cross+".k_proj", cross+".v_proj")
		}
		y.feedForward = block{layerNorm(p + "final_layer_norm"), l.affine(sizes.hidden, c.width, p+"fc1"), l.affine(c.width, sizes.hidden, p+"fc2")}
		y.feedForward.in.activation = c.activation
	}
	if c.Family == "bart" {
		const unused = 2 // rows that come before position 0
		s.inputNorm = layerNorm(prefix + side + ".layernorm_embedding")
		if table := l.floats(prefix+side+".embed_positions.weight", unused+c.MaxSource, c.width); l.err == nil {
			s.positions = vec.Dense(c.MaxSource, c.width, table[unused*c.width:])
		}
	} else if l.err == nil {
		s.positions = sinusoids(c.MaxSource, c.width)
	}
	return s
}
