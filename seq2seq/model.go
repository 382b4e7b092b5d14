package seq2seq

import (
	"fmt"
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/model/checkpoint"
	"github.com/plumb/plumb/internal/model/tokenizer"
)

// A Model is a checkpoint in memory: its network, tokenizer and generation
// settings. It never changes, and goroutines may share it.
type Model struct {
	loaded *checkpoint.Checkpoint
	frame  *tokenizer.Frame // set by Languages
}

// Languages returns a Model that translates from one language to another, for
// M2M-100, NLLB, mBART and multilingual Marian checkpoints. It shares m's weights
// and its passes, and is cheap enough to make for each request.
//
// A code is as people type it or as the checkpoint spells it: de, de-DE, deu and
// deu_Latn are the same. An empty one means the checkpoint's default. The error
// for an unknown code lists the known ones. A script or region that is not given is
// the usual one, so zh finds zho_Hans, and zh-TW finds zho_Hant.
//
// The defaults are src_lang and tgt_lang in tokenizer_config.json. Without src_lang the source is
// English, as in transformers. Marian is told only the target, by a token such as >>de<< before the source.
func (m *Model) Languages(from, to string) (*Model, error) {
	frame, err := m.loaded.Tokenizer.Frame(from, to)
	if err != nil {
		return nil, fmt.Errorf("seq2seq: %w", err)
	}
	if !m.loaded.Tokenizer.Multilingual() {
		return m, nil // none was given, and there is none to choose
	}
	return &Model{m.loaded, &frame}, nil
}

// Encode returns the tokens of a source text, with the special tokens that the
// model expects around it.
func (m *Model) Encode(text string) []int {
	if m.frame == nil {
		return m.loaded.Tokenizer.Encode(text)
	}
	return slices.Concat(m.frame.Before, m.pieces(text, false), m.frame.After)
}

// EncodeTarget returns the tokens that the model would generate to write text,
// the end token included.
func (m *Model) EncodeTarget(text string) []int {
	if m.frame == nil {
		return m.loaded.Tokenizer.EncodeTarget(text)
	}
	return slices.Concat(m.frame.TargetBefore, m.pieces(text, true), m.frame.TargetAfter)
}

func (m *Model) pieces(text string, target bool) []int {
	t := m.loaded.Tokenizer
	return t.Pieces(text, tokenizer.Options{Target: target, Control: t.ReadsControls()})
}

// TokenBytes returns, by token, the bytes that it adds in the middle of a text, as
// package grammar needs them. They are nil for a special token. The caller owns the result.
func (m *Model) TokenBytes() [][]byte {
	return checkpoint.TokenBytes(m.loaded.Vocabulary, m.loaded.Vocab)
}

// Warnings names each setting and tensor of the checkpoint that is not honoured,
// and so may make its output differ from transformers'.
func (m *Model) Warnings() []string {
	warnings := slices.Clone(m.loaded.Warnings)
	if _, err := m.loaded.Tokenizer.Frame("", ""); err != nil && m.frame == nil && m.SearchOptions().Prefix == nil {
		warnings = append(warnings,
			"the model is multilingual and has no default languages: choose them with Model.Languages")
	}
	if n := m.loaded.NoCopy(); n > 0 {
		warnings = append(warnings, fmt.Sprintf("encoder_no_repeat_ngram_size (%d) is not in SearchOptions: "+
			"set NoCopy to it, and Source to the source", n))
	}
	return warnings
}

// Decode returns the text of generated tokens, without the special ones.
func (m *Model) Decode(tokens []int) string { return m.loaded.Tokenizer.Decode(tokens) }

// VocabSize returns V, the number of logits in a Scorer's row.
func (m *Model) VocabSize() int { return m.loaded.Vocab }

// MaxSourceLen returns the most tokens that a source may have. For T5 that is
// the length it was trained on, n_positions in config.json, unless
// [Options] say otherwise.
func (m *Model) MaxSourceLen() int { return m.loaded.MaxSource }

// Truncate returns an encoded source cut to [Model.MaxSourceLen] tokens, still
// ending with its end token and any language token. It does not change source, and returns it if it fits.
func (m *Model) Truncate(source []int) []int {
	if len(source) <= m.MaxSourceLen() {
		return source
	}
	frame := m.frame
	if frame == nil {
		own, _ := m.loaded.Tokenizer.Frame("", "") // usable even where it lacks a language
		frame = &own
	}
	end := min(max(len(frame.After), 1), m.MaxSourceLen())
	return slices.Concat(source[:m.MaxSourceLen()-end], source[len(source)-end:])
}

// Prompt returns the tokens that every search with this model starts from.
func (m *Model) Prompt() []int {
	if m.frame != nil && m.frame.Start != nil {
		return []int{*m.frame.Start}
	}
	return m.loaded.Prompt()
}

// SearchOptions returns the checkpoint's generation settings, for the caller to
// keep or change. Where the checkpoint is silent they are transformers' defaults
// (width 1, length penalty 1, [beam.StopHeuristic]), except that the length limit
// is 256 tokens and not 20. A checkpoint that asks for do_sample with one beam
// gets Sampling; set that to nil to search.
func (m *Model) SearchOptions() beam.Options {
	opts := m.loaded.SearchOptions()
	if m.frame != nil && len(m.frame.TargetBefore) > 0 {
		opts.Prefix = slices.Clone(m.frame.TargetBefore)
	}
	return opts
}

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
