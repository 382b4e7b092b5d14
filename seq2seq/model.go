package seq2seq

import (
	"slices"

	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/internal/model/transformer"
)

// A Model is a checkpoint in memory: its network, tokenizer and generation
// settings. It never changes, and goroutines may share it.
type Model struct {
	network    *transformer.Model
	tokenizer  *tokenizer.Tokenizer
	generation generation
}

// Encode returns the tokens of a source text, with the special tokens that the
// model expects around it.
func (m *Model) Encode(text string) []int { return m.tokenizer.Encode(text) }

// EncodeTarget returns the tokens that the model would generate to write text,
// the end token included.
func (m *Model) EncodeTarget(text string) []int { return m.tokenizer.EncodeTarget(text) }

// Decode returns the text of generated tokens, without the special ones.
func (m *Model) Decode(tokens []int) string { return m.tokenizer.Decode(tokens) }

// VocabSize returns V, the number of logits in a Scorer's row.
func (m *Model) VocabSize() int { return m.network.TargetVocab }

// MaxSourceLen returns the most tokens that a source may have. For T5 that is
// the length it was trained on, n_positions in config.json.
func (m *Model) MaxSourceLen() int { return m.network.MaxSource }

// Truncate returns an encoded source cut to [Model.MaxSourceLen] tokens, still
// ending with its end token. It does not change source, and returns it if it fits.
func (m *Model) Truncate(source []int) []int {
	if len(source) <= m.MaxSourceLen() {
		return source
	}
	return slices.Concat(source[:m.MaxSourceLen()-1], source[len(source)-1:])
}
