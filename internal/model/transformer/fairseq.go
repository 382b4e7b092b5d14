package transformer

import (
	"fmt"
	"math"
	"slices"
)

// fairseq is the Transformer of Vaswani et al., "Attention Is All You Need"
// (2017), under the names of BART's checkpoints. The architectures that share
// them set its defaults, and add their embeddings.
type fairseq struct {
	*builder
	vocab      int
	activation string
	scaled     bool // its token vectors, by √width

	normFirst bool   // in each block, and once more after the last
	prefix    string // of the tensors' names
}

const fairseqEpsilon = 1e-5

// stacks builds both stacks, and has finish complete each, given the start of its tensors' names.
func (b *fairseq) stacks(finish func(s *stack, p string)) {
	b.prefix = b.prefixOf("encoder.layers.0.fc1.weight", "model.")
	b.Width, b.SourceVocab = b.size("d_model", 1024, maxWidth), b.size("vocab_size", b.vocab, maxVocab)
	b.MaxSource = b.size("max_position_embeddings", 1024, min(maxPositions, maxTable/b.Width))
	b.TargetVocab, b.MaxTarget = b.SourceVocab, b.MaxSource
	b.encoder, b.decoder = b.stack("encoder"), b.stack("decoder")
	finish(b.encoder, b.prefix+"encoder.")
	finish(b.decoder, b.prefix+"decoder.")

	// Older checkpoints spell out what model_type now implies.
	b.Ignore("normalize_before", "normalize_embedding", "add_final_layer_norm", "add_bias_logits",
		"static_position_embeddings", "extra_pos_embeddings", "num_hidden_layers", "do_blenderbot_90_layernorm")
	b.ignoreTensors("coder.version", "embed_positions._float_tensor")
}

func (b *fairseq) stack(side string) *stack {
	width, hidden, heads := b.Width, b.size(side+"_ffn_dim", 4096, maxWidth), b.heads(side+"_attention_heads", 16)
	s, activation := new(stack), b.builder.activation("activation_function", b.activation)
	if b.flag("scale_embedding", b.scaled) {
		s.scale = float32(math.Sqrt(float64(width)))
	}
	if b.normFirst {
		s.outputNorm = b.layerNorm(b.prefix+side+".layer_norm", fairseqEpsilon)
	}
	add := func(name string, f sublayer) {
		if n := b.layerNorm(name+"_layer_norm", fairseqEpsilon); b.normFirst {
			s.blocks = append(s.blocks, preNorm{n, f})
		} else {
			s.blocks = append(s.blocks, postNorm{n, f})
		}
	}
	attend := func(p string, in ...string) *attention {
		return &attention{
			in: b.affine(width, width, in...), out: b.affine(width, width, p+".out_proj"),
			heads: heads, headWidth: width / heads, scale: inverseRoot(width / heads),
		}
	}
	for i := range b.size(side+"_layers", 12, maxLayers) {
		layer := fmt.Sprintf("%s%s.layers.%d.", b.prefix, side, i)
		p := layer + "self_attn"
		if self := attend(p, p+".q_proj", p+".k_proj", p+".v_proj"); side == "encoder" {
			add(p, fullAttention{self})
		} else {
			add(p, s.causal(self, heads))
			p = layer + "encoder_attn"
			add(p, s.cross(attend(p, p+".q_proj"), b.affine(width, width, p+".k_proj", p+".v_proj")))
		}
		add(layer+"final", feedForward{
			in:  b.affine(hidden, width, layer+"fc1").then(activation),
			out: b.affine(width, hidden, layer+"fc2"),
		})
	}
	return s
}

func (b *fairseq) tied() bool { return b.flag("tie_word_embeddings", true) }

// sinusoids gives a stack its fixed positions: as the checkpoint rounded them, if it kept them.
func (b *fairseq) sinusoids(s *stack, p string) {
	if b.has(p + "embed_positions.weight") {
		s.positions = b.table(p+"embed_positions", 0, b.MaxSource, b.Width)
	} else if !b.blank() {
		s.positions = sinusoids(b.MaxSource, b.Width)
	}
}

func (b *fairseq) outputBias() {
	if b.has("final_logits_bias") {
		bias := b.floats("final_logits_bias", 1, b.TargetVocab)
		if slices.ContainsFunc(bias, func(v float32) bool { return v != 0 }) {
			b.output.bias = bias
		}
	}
}
