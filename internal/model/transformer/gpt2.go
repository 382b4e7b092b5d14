package transformer

import (
	"fmt"

	"github.com/plumb/plumb/internal/model/settings"
)

func init() { architectures["gpt2"] = buildGPT2 }

// buildGPT2 follows Radford et al., "Language Models are Unsupervised Multitask Learners" (2019).
func buildGPT2(b *builder) {
	b.decoderOnly(b.size("vocab_size", 50257, maxVocab), b.size("n_embd", 768, maxWidth),
		b.size("n_positions", 1024, maxPositions))
	width, hidden, heads := b.Width, b.size("n_inner", 4*b.Width, maxWidth), b.heads("n_head", 12)
	epsilon, activation := b.epsilon("layer_norm_epsilon", 1e-5), b.activation("activation_function", "gelu_new")
	scale, byLayer := float32(1), b.flag("scale_attn_by_inverse_layer_idx", false)
	if b.flag("scale_attn_weights", true) {
		scale = inverseRoot(width / heads)
	}
	prefix := b.prefixOf("ln_f.weight", "transformer.")

	s := &stack{outputNorm: b.layerNorm(prefix+"ln_f", epsilon)}
	s.positions = b.table(prefix+"wpe", 0, b.MaxTarget, width)
	for i := range b.size("n_layer", 12, maxLayers) {
		p := fmt.Sprintf("%sh.%d.", prefix, i)
		self := &attention{
			in: b.transposed(3*width, width, p+"attn.c_attn"), out: b.transposed(width, width, p+"attn.c_proj"),
			heads: heads, headWidth: width / heads, scale: scale,
		}
		if byLayer {
			self.scale /= float32(i + 1)
		}
		s.blocks = append(s.blocks,
			preNorm{b.layerNorm(p+"ln_1", epsilon), s.causal(self, heads)},
			preNorm{b.layerNorm(p+"ln_2", epsilon), feedForward{
				in:  b.transposed(hidden, width, p+"mlp.c_fc").then(activation),
				out: b.transposed(width, hidden, p+"mlp.c_proj"),
			}})
	}
	b.decoder = s
	b.targetTokens(prefix+"wte", b.flag("tie_word_embeddings", true))

	b.ignoreTensors(".attn.bias", ".attn.masked_bias") // the causal mask
	b.Ignore("n_ctx", "reorder_and_upcast_attn", "summary_*")
	settings.Neutral(b.File, "n_special", 0)
}
