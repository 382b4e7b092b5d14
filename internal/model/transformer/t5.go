package transformer

import (
	"fmt"
	"strings"

	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/model/settings"
)

func init() { architectures["t5"], architectures["mt5"] = buildT5, buildMT5 }

func buildT5(b *builder) {
	t5{vocab: 32128, layers: 6, heads: 8, hidden: 2048, trained: 512, feedForward: "relu"}.build(b)
	// The first T5 scaled its states down for the tied output layer. Since
	// transformers 5 every T5 calls itself tied, and says this apart.
	if gain := b.decoder.outputNorm.gain; b.flag("scale_decoder_outputs", b.flag("tie_word_embeddings", true)) {
		vec.Affine(gain, gain, inverseRoot(b.Width), 0)
	}
}

func buildMT5(b *builder) {
	t5{vocab: 250112, layers: 8, heads: 6, hidden: 1024, trained: 1024, feedForward: "gated-gelu"}.build(b)
	b.Ignore("tie_word_embeddings")
}

// t5 follows Raffel et al., "Exploring the Limits of Transfer Learning with a
// Unified Text-to-Text Transformer" (2020), with Shazeer's gates as an option.
// Its fields are the defaults.
type t5 struct {
	vocab, layers, heads, hidden, trained int
	feedForward                           string
}

func (t t5) build(b *builder) {
	vocab := b.size("vocab_size", t.vocab, maxVocab)
	b.SourceVocab, b.TargetVocab = vocab, vocab
	b.Width = b.size("d_model", 512, maxWidth)
	b.MaxSource, b.MaxTarget = b.size("n_positions", t.trained, maxPositions), maxPositions
	b.AnySource = true
	layers := b.size("num_layers", t.layers, maxLayers)
	b.encoder = t.stack(b, "encoder", layers)
	b.decoder = t.stack(b, "decoder", b.size("num_decoder_layers", layers, maxLayers))
	b.sharedTokens("", true)
	b.ignoreTensors("EncDecAttention.relative_attention_bias") // never used, even in training
}

func (t t5) stack(b *builder, side string, layers int) *stack {
	width, hidden, headWidth := b.Width, b.size("d_ff", t.hidden, maxWidth), b.size("d_kv", 64, maxWidth)
	heads, epsilon := b.size("num_heads", t.heads, maxWidth/headWidth), b.epsilon("layer_norm_epsilon", 1e-6)
	buckets := settings.Within(b.File, "relative_attention_num_buckets", 32, 4, maxPositions)
	reach := settings.Within(b.File, "relative_attention_max_distance", 128, buckets/2+1, maxTable/2/heads)
	name, gated := strings.CutPrefix(settings.Get(b.File, "feed_forward_proj", t.feedForward), "gated-")
	if gated && name == "gelu" {
		name = "gelu_new"
	}
	activation, gated := b.activation("dense_act_fn", name), b.flag("is_gated_act", gated)

	s, inner := &stack{outputNorm: b.rmsNorm(side+".final_layer_norm", width, epsilon)}, heads*headWidth
	byBucket := b.table(side+".block.0.layer.0.SelfAttention.relative_attention_bias", 0, buckets, heads)
	distances := newRelativeBias(byBucket, reach, side == "encoder")
	for i := range layers {
		first := len(s.blocks)
		next := func() string { return fmt.Sprintf("%s.block.%d.layer.%d.", side, i, len(s.blocks)-first) }
		add := func(f sublayer) {
			s.blocks = append(s.blocks, preNorm{b.rmsNorm(next()+"layer_norm", width, epsilon), f})
		}

		p := next() + "SelfAttention."
		self := &attention{
			in: b.matrix(inner, width, p+"q", p+"k", p+"v"), out: b.matrix(width, inner, p+"o"),
			heads: heads, headWidth: headWidth, distances: distances,
		}
		if side == "encoder" {
			add(fullAttention{self})
		} else {
			add(s.causal(self, heads))
			p = next() + "EncDecAttention."
			cross := &attention{
				in: b.matrix(inner, width, p+"q"), out: b.matrix(width, inner, p+"o"),
				heads: heads, headWidth: headWidth,
			}
			add(s.cross(cross, b.matrix(inner, width, p+"k", p+"v")))
		}
		p = next() + "DenseReluDense."
		if gated {
			add(feedForward{
				in:   b.matrix(hidden, width, p+"wi_0").then(activation),
				gate: b.matrix(hidden, width, p+"wi_1"),
				out:  b.matrix(width, hidden, p+"wo"),
			})
		} else {
			add(feedForward{in: b.matrix(hidden, width, p+"wi").then(activation), out: b.matrix(width, hidden, p+"wo")})
		}
	}
	return s
}
