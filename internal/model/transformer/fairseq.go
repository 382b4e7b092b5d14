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
	vocab  int
	prefix string // of the tensors' names
}

const fairseqEpsilon = 1e-5

// stacks builds both stacks, and has finish complete each, given the start of its tensors' names.
func (b *fairseq) stacks(finish func(s *stack, p string)) {
	if b.prefix = "model."; b.has("encoder.layers.0.fc1.weight") { // saved without its output layer
		b.prefix = ""
	}
	b.Width, b.SourceVocab = b.size("d_model", 1024, maxWidth), b.size("vocab_size", b.vocab, maxVocab)
	b.MaxSource = b.size("max_position_embeddings", 1024, min(maxPositions, maxTable/b.Width))
	b.TargetVocab, b.MaxTarget = b.SourceVocab, b.MaxSource
	b.encoder, b.decoder = b.stack("encoder"), b.stack("decoder")
	finish(b.encoder, b.prefix+"encoder.")
	finish(b.decoder, b.prefix+"decoder.")
}

func (b *fairseq) stack(side string) *stack {
	width, hidden, heads := b.Width, b.size(side+"_ffn_dim", 4096, maxWidth), b.heads(side+"_attention_heads", 16)
	s, activation := new(stack), b.activation("activation_function", "gelu")
	if b.flag("scale_embedding", false) {
		s.scale = float32(math.Sqrt(float64(width)))
	}
	add := func(norm string, f sublayer) {
		s.blocks = append(s.blocks, postNorm{b.layerNorm(norm+"_layer_norm", fairseqEpsilon), f})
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
			add(p, s.causal(self))
			p = layer + "encoder_attn"
			add(p, s.cross(attend(p, p+".q_proj"), b.affine(width, width, p+".k_proj", p+".v_proj")))
		}
		add(layer+"final", feedForward{in: b.affine(hidden, width, layer+"fc1").then(activation), out: b.affine(width, hidden, layer+"fc2")})
	}
	return s
}

// outputLayer unties the output from the target's table if the checkpoint says so, and gives it its bias.
func (b *fairseq) outputLayer() {
	if b.output = b.decoder.tokens; !b.flag("tie_word_embeddings", true) {
		b.output = b.matrix(b.TargetVocab, b.Width, "lm_head")
	}
	if b.has("final_logits_bias") {
		if bias := b.floats("final_logits_bias", 1, b.TargetVocab); slices.ContainsFunc(bias, func(v float32) bool { return v != 0 }) {
			b.output.bias = bias
		}
	}
}
