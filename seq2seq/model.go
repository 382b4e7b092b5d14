package seq2seq

import (
	"fmt"
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/model/checkpoint"
)

// A Model is a checkpoint in memory: its network, tokenizer and generation
// settings. It never changes, and goroutines may share it.
type Model struct {
	loaded *checkpoint.Checkpoint
}

// Encode returns the tokens of a source text, with the special tokens that the
// model expects around it.
func (m *Model) Encode(text string) []int { return m.loaded.Tokenizer.Encode(text) }

// EncodeTarget returns the tokens that the model would generate to write text,
// the end token included.
func (m *Model) EncodeTarget(text string) []int { return m.loaded.Tokenizer.EncodeTarget(text) }

// Decode returns the text of generated tokens, without the special ones.
func (m *Model) Decode(tokens []int) string { return m.loaded.Tokenizer.Decode(tokens) }

// VocabSize returns V, the number of logits in a Scorer's row.
func (m *Model) VocabSize() int { return m.loaded.Vocab }

// MaxSourceLen returns the most tokens that a source may have. For T5 that is
// the length it was trained on, n_positions in config.json.
func (m *Model) MaxSourceLen() int { return m.loaded.MaxSource }

// Truncate returns an encoded source cut to [Model.MaxSourceLen] tokens, still
// ending with its end token. It does not change source, and returns it if it fits.
func (m *Model) Truncate(source []int) []int {
	if len(source) <= m.MaxSourceLen() {
		return source
	}
	return slices.Concat(source[:m.MaxSourceLen()-1], source[len(source)-1:])
}

// Prompt returns the tokens that every search with this model starts from.
func (m *Model) Prompt() []int { return m.loaded.Prompt() }

// SearchOptions returns the checkpoint's generation settings, for the caller to
// keep or change. Where the checkpoint is silent they are transformers' defaults
// (width 1, length penalty 1, [beam.StopHeuristic]), except that the length limit
// is 256 tokens and not 20. Settings for sampling are ignored.
func (m *Model) SearchOptions() beam.Options { return m.loaded.SearchOptions() }

// Scorer returns a Scorer that continues targets for the encoded sources; a
// row's Input picks one. Every row must start with [Model.Prompt]. A source that
// is empty, longer than [Model.MaxSourceLen] or outside the vocabulary is an error.
//
// The call is cheap, as the encoder runs within the first Score. The Scorer
// caches prefixes, so rows may come in any order and with any lengths, and it
// may serve one search after another without encoding again.
func (m *Model) Scorer(sources ...[]int) (beam.Scorer, error) {
	scorer, err := m.loaded.Scorer(sources...)
	if err != nil {
		return nil, fmt.Errorf("seq2seq: %w", err)
	}
	return checkpoint.Named("seq2seq", scorer), nil
}
