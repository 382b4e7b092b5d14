// Package tokenizer turns text into a checkpoint's token ids, and back.
//
// A tokenizer is the pipeline that its files describe: added tokens are cut out,
// the rest is normalized and split into words, a model encodes each word, and a
// frame goes around the whole. tokenizer.json spells these stages out; the older
// layouts of files are translated into them. The public package tokenizer says
// which reference is followed where transformers, the tokenizers library and
// SentencePiece disagree.
package tokenizer

import (
	"maps"
	"slices"
	"strings"
)

// maxWordBytes bounds the scratch space of encoding. A longer word, which is far
// more than any model reads, is encoded in parts of this size.
const maxWordBytes = 1 << 18

// A Tokenizer never changes, and is safe for concurrent use. Its time and
// memory are linear in the length of a text.
type Tokenizer struct {
	source, target  side
	raw, normalized addedTokens // those found before a text is normalized, and after
	decoder
	languages   languages
	first, last []int // the ids around every text, but for its language
	named       map[string]string
	end         []int // the end token, if one is named
	literal     bool  // Encode too reads special tokens as text
	unknown     int
	size        int
	warnings    []string
}

// A side encodes the source's language or the target's.
type side struct {
	normalize     normalizer
	encode        encoder
	before, after []int // the ids around a text in the default language
}

// An encoder appends to e the ids of a text that is not empty and holds no added token.
type encoder func(e *encoding, text string)

// An encoding is one call's result so far, and the scratch space of its stages.
type encoding struct {
	ids     []int
	start   int // where the text's ids begin
	control bool

	written strings.Builder // what pre-tokenizers rewrite
	spans   []int           // a stack of their matches
	merger  merger
	lattice lattice
}

// Options say how [Tokenizer.Pieces] reads a text.
type Options struct {
	Target  bool // it is in the language that the model writes
	Control bool // where it spells a special token, such as </s>, it means that token
}

// Encode returns the ids of a source text as transformers does: with the model's
// start and end tokens, and with any special tokens that the text spells.
func (t *Tokenizer) Encode(text string) []int { return t.framed(&t.source, text) }

// EncodeTarget is Encode for a text in the language that the model writes.
func (t *Tokenizer) EncodeTarget(text string) []int { return t.framed(&t.target, text) }

func (t *Tokenizer) framed(s *side, text string) []int {
	e := &encoding{ids: append(make([]int, 0, len(text)/3+4), s.before...), start: len(s.before), control: !t.literal}
	t.encode(e, s, text)
	return append(e.ids, s.after...)
}

// Pieces returns the ids of text alone, with no start or end token.
func (t *Tokenizer) Pieces(text string, o Options) []int {
	e, s := &encoding{control: o.Control}, &t.source
	if o.Target {
		s = &t.target
	}
	t.encode(e, s, text)
	return e.ids
}

func (t *Tokenizer) encode(e *encoding, s *side, text string) {
	t.raw.split(e, text, func(e *encoding, text string) { t.normalized.split(e, s.normalize(text), s.encode) })
}

// Controls returns the special tokens that text spells, each once.
func (t *Tokenizer) Controls(text string) []string {
	var found []string
	if code, _ := cutLanguage(text); code != "" && t.languages.placement == targetOpensSource {
		found = append(found, code)
	}
	e := &encoding{control: true}
	t.encode(e, &side{normalize: t.source.normalize, encode: func(*encoding, string) {}}, text)
	for _, id := range e.ids {
		if t.special[id] && !slices.Contains(found, t.tokens[id]) {
			found = append(found, t.tokens[id])
		}
	}
	return found
}

// ReadsControls reports whether [Tokenizer.Encode] reads a text as [Options].Control does.
func (t *Tokenizer) ReadsControls() bool { return !t.literal }

// Size returns a number above every id that encoding gives.
func (t *Tokenizer) Size() int { return t.size }

// Unknown returns the token that stands for text outside the vocabulary, or -1 if there is none.
func (t *Tokenizer) Unknown() int { return t.unknown }

// Named returns the special tokens that have a role, under names such as "eos_token".
func (t *Tokenizer) Named() map[string]string { return maps.Clone(t.named) }

// Special returns the id of every special token, by its spelling.
func (t *Tokenizer) Special() map[string]int {
	ids := map[string]int{}
	for id, special := range t.special {
		if special {
			ids[t.tokens[id]] = id
		}
	}
	return ids
}

// Warnings names the settings in the tokenizer's files that are not honoured.
func (t *Tokenizer) Warnings() []string { return slices.Clone(t.warnings) }
