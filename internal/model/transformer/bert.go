package transformer

import (
	"fmt"

	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/model/settings"
)

func init() {
	architectures["bert"] = func(b *builder) { buildBERT(b, "bert.", 30522, 0) }
	architectures["roberta"], architectures["xlm-roberta"] = buildRoBERTa, buildRoBERTa
}

// buildRoBERTa is BERT with its positions counted from after the padding token.
func buildRoBERTa(b *builder) {
	buildBERT(b, "roberta.", 50265, 1+settings.Within(b.File, "pad_token_id", 1, 0, maxPositions))
}

// buildBERT follows Devlin et al., "BERT" (2019). It is an encoder alone, and every token is of the first segment.
func buildBERT(b *builder, prefix string, vocab, firstPosition int) {
	b.SourceVocab, b.Width = b.size("vocab_size", vocab, maxVocab), b.size("hidden_size", 768, maxWidth)
	b.MaxSource = settings.Within(b.File, "max_position_embeddings", 512, firstPosition+1, maxPositions) - firstPosition
	width, hidden, heads := b.Width, b.size("intermediate_size", 3072, maxWidth), b.heads("num_attention_heads", 12)
	epsilon, activation := b.epsilon("layer_norm_eps", 1e-12), b.activation("hidden_act", "gelu")
	if kind := settings.Get(b.File, "position_embedding_type", "absolute"); kind != "absolute" {
		b.Fail(`position_embedding_type is %q, want "absolute"`, kind)
	}
	prefix = b.prefixOf("embeddings.word_embeddings.weight", prefix)

	s, p := new(stack), prefix+"embeddings."
	s.tokens, s.inputNorm = b.matrix(b.SourceVocab, width, p+"word_embeddings"), b.layerNorm(p+"LayerNorm", epsilon)
	s.positions = b.table(p+"position_embeddings", firstPosition, b.MaxSource, width)
	segments := b.table(p+"token_type_embeddings", 0, b.size("type_vocab_size", 2, maxPositions), width)
	for i := 0; !b.blank() && i < b.MaxSource; i++ {
		vec.Add(s.positions.Row(i), s.positions.Row(i), segments.Row(0))
	}
	for i := range b.size("num_hidden_layers", 12, maxLayers) {
		layer := fmt.Sprintf("%sencoder.layer.%d.", prefix, i)
		p := layer + "attention."
		s.blocks = append(s.blocks,
			postNorm{b.layerNorm(p+"output.LayerNorm", epsilon), fullAttention{&attention{
				in:    b.affine(width, width, p+"self.query", p+"self.key", p+"self.value"),
				out:   b.affine(width, width, p+"output.dense"),
				heads: heads, headWidth: width / heads, scale: inverseRoot(width / heads),
			}}},
			postNorm{b.layerNorm(layer+"output.LayerNorm", epsilon), feedForward{
				in:  b.affine(hidden, width, layer+"intermediate.dense").then(activation),
				out: b.affine(width, hidden, layer+"output.dense"),
			}})
	}
	b.encoder = s
	b.ignoreTensors("position_ids", "token_type_ids")
	b.ignoreTensors("pooler.dense.", "cls.", "lm_head.") // heads, which come after the last state
	b.Ignore("tie_word_embeddings", "directionality", "pooler_*")
}
