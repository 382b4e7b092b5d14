package transformer

import (
	"cmp"
	"fmt"

	"github.com/plumb/plumb/internal/model/settings"
)

func init() { architectures["llama"] = buildLlama }

func buildLlama(b *builder) {
	bias := b.flag("attention_bias", false)
	llama{
		vocab: 32000, hidden: 11008, context: 2048,
		inBias: bias, outBias: bias, feedForwardBias: b.flag("mlp_bias", false),
	}.build(b)
}

// llama follows Touvron et al., "LLaMA" (2023), with the grouped queries of its
// successor. Its fields are what its relatives change.
type llama struct {
	vocab, hidden, context, keyHeads, headWidth int // defaults; the last two may be 0, and then follow from the heads

	inBias, outBias, feedForwardBias bool
	// finish, if set, completes the attention of a layer, given the start of its tensors' names.
	finish func(a *causalAttention, layer int, p string)
}

func (l llama) build(b *builder) {
	b.decoderOnly(b.size("vocab_size", l.vocab, maxVocab), b.size("hidden_size", 4096, maxWidth),
		b.size("max_position_embeddings", l.context, maxContext))
	width, hidden := b.Width, b.size("intermediate_size", l.hidden, maxWidth)
	heads := b.size("num_attention_heads", 32, maxWidth)
	headWidth := b.size("head_dim", cmp.Or(l.headWidth, width/heads), maxWidth/heads)
	keyHeads := b.size("num_key_value_heads", cmp.Or(l.keyHeads, heads), heads)
	if heads%keyHeads != 0 {
		b.Fail("num_key_value_heads is %d, want a divisor of num_attention_heads, %d", keyHeads, heads)
	}
	epsilon, activation := llamaEpsilon(b), b.activation("hidden_act", "silu")
	prefix := b.prefixOf("norm.weight", "model.")

	s := &stack{rotary: b.rotary(headWidth), outputNorm: b.rmsNorm(prefix+"norm", width, epsilon)}
	for i := range b.size("num_hidden_layers", 32, maxLayers) {
		layer := fmt.Sprintf("%slayers.%d.", prefix, i)
		p, queries, keys := layer+"self_attn.", heads*headWidth, keyHeads*headWidth
		self := s.causal(&attention{
			in: b.linear(l.inBias, width,
				part{p + "q_proj", queries}, part{p + "k_proj", keys}, part{p + "v_proj", keys}),
			out:   b.linear(l.outBias, queries, part{p + "o_proj", width}),
			heads: heads, headWidth: headWidth, scale: inverseRoot(headWidth),
		}, keyHeads)
		if l.finish != nil {
			l.finish(self, i, p)
		}
		p = layer + "mlp."
		s.blocks = append(s.blocks,
			preNorm{b.rmsNorm(layer+"input_layernorm", width, epsilon), self},
			preNorm{b.rmsNorm(layer+"post_attention_layernorm", width, epsilon), feedForward{
				in:   b.linear(l.feedForwardBias, width, part{p + "gate_proj", hidden}).then(activation),
				gate: b.linear(l.feedForwardBias, width, part{p + "up_proj", hidden}),
				out:  b.linear(l.feedForwardBias, hidden, part{p + "down_proj", width}),
			}})
	}
	b.decoder = s
	b.targetTokens(prefix+"embed_tokens", b.flag("tie_word_embeddings", false))

	b.ignoreTensors("rotary_emb.inv_freq")
	b.Ignore("pretraining_tp", "is_llama_config")
	settings.Neutral(b.File, "rope_interleaved", false)
}

func llamaEpsilon(b *builder) float32 { return b.epsilon("rms_norm_eps", 1e-6) }

// slidingWindow reads sliding_window, which null turns off.
func slidingWindow(b *builder) int {
	if b.Null("sliding_window") {
		return 0
	}
	return b.size("sliding_window", 4096, maxContext)
}
