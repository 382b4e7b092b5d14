package plumb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/backend"
	"github.com/plumb/plumb/internal/model/vocabulary"
	"github.com/plumb/plumb/tokenizer"
)

// A Model is a tokenizer and a Scorer of your own, which [New] makes a Generator
// of. Its methods are called from as many goroutines as the Generator's are.
// A type that embeds a [*tokenizer.Tokenizer] has Encode and Decode already; give it in ModelInfo too.
type Model interface {
	Info() ModelInfo
	// Encode returns the tokens of text, with none for a start or an end. It
	// serves for inputs, and for text that an output must or must not hold.
	Encode(text string) []int
	// Decode returns the text of tokens. It is never given a final end token.
	Decode(tokens []int) string
	// Begin returns a Scorer for one batch, and for each input the prompt that its
	// search starts from. The inputs have the tokens that go before and after a text.
	// A decoder-only model returns inputs itself.
	//
	// The Scorer may serve several searches in turn. If it is an [io.Closer], it is
	// closed once, when they have ended for whatever reason. One call may have two
	// Scorers at a time, so Begin must not wait for another to be closed.
	Begin(inputs [][]int) (s beam.Scorer, prompts [][]int, err error)
}

// ModelInfo is what a [Model] says of itself, once. Only Vocab is needed, and a way for outputs to end.
type ModelInfo struct {
	Vocab  int          // values in a row of the Scorer
	Search beam.Options // the defaults of a search, with the end tokens in EOS
	// DecoderOnly says that the output goes on from the input, in one sequence.
	DecoderOnly bool
	// MaxInput and MaxOutput are in tokens, and 0 means no limit. A decoder-only
	// model gives its context as MaxInput, and that bounds the two together.
	MaxInput, MaxOutput int
	// MaxRows is the most rows that one call of the Scorer may have, or 0 for no
	// limit. Batches stay within it, and a wider search is refused.
	MaxRows int
	// Warnings are given with every Result, as [WarnModel].
	Warnings []string

	// Tokenizer gives all that follows from a checkpoint's files, and then encodes
	// and decodes in the Model's place. Only Languages is read beside it.
	Tokenizer *tokenizer.Tokenizer

	// Before and After go around the tokens of an input, but not around a chat.
	Before, After []int
	// Unknown is the token that Encode gives for what the vocabulary lacks, if there is one.
	Unknown *int
	// TokenBytes has, by token, the bytes that it adds in the middle of a text, and
	// nil for a special token. Without it they are found through Decode, which
	// cannot show a token that is part of a character.
	TokenBytes [][]byte
	// Special has the special tokens by their spelling, for [ReadSpecial] and [KeepSpecial].
	Special map[string]int
	// Chat returns the whole prompt for the assistant's next turn.
	Chat func([]Message) ([]int, error)
	// Languages are what the model translates, for [From] and [To].
	Languages []Direction
}

// A Direction is a pair of languages that a [Model] translates, by codes such as "de".
type Direction struct {
	From, To string
	// Prefix is put before a text to choose this direction. A model that has no other task needs none.
	Prefix string
}

// New is [Open] for a model of your own.
func New(model Model, opts ...Option) (*Generator, error) {
	return open(context.Background(), opts, func(s *settings) (backend.Model, error) {
		if model == nil {
			return nil, errors.New("plumb: the Model is nil")
		}
		if err := s.checkNeedsNoCheckpoint(); err != nil {
			return nil, err
		}
		info := model.Info()
		if err := info.check(); err != nil {
			return nil, fmt.Errorf("plumb: the Model's Info: %w", err)
		}
		return info.describe(model).Model(), nil
	})
}

func (info *ModelInfo) check() error {
	lacksPrefix := func(d Direction) bool { return d.Prefix == "" }
	switch {
	case info.Vocab < 1:
		return fmt.Errorf("the Vocab is %d, want at least 1", info.Vocab)
	case min(info.MaxInput, info.MaxOutput, info.MaxRows) < 0:
		return errors.New("one of MaxInput, MaxOutput and MaxRows is negative, want 0 for no limit")
	case info.Unknown != nil && (*info.Unknown < 0 || *info.Unknown >= info.Vocab):
		return fmt.Errorf("the Unknown token %d is outside the Vocab of %d", *info.Unknown, info.Vocab)
	case len(info.Languages) > 1 && slices.ContainsFunc(info.Languages, lacksPrefix):
		return errors.New("each of several Languages needs a Prefix that chooses it")
	}
	return nil
}

func (info *ModelInfo) describe(model Model) backend.Own {
	own := backend.Own{
		Traits: backend.Traits{
			Vocab:       info.Vocab,
			MaxInput:    cmp.Or(info.MaxInput, backend.NoLimit),
			MaxOutput:   cmp.Or(info.MaxOutput, backend.NoLimit),
			DecoderOnly: info.DecoderOnly,
			MaxRows:     info.MaxRows,
			ChatRemedy:  ", or give Chat in its ModelInfo, or there both a Tokenizer and DecoderOnly",
			Unknown:     backend.NoToken,
			Languages:   translationOf(info.Languages),
			Warnings:    info.Warnings,
		},
		Search: info.Search,
		Begin:  model.Begin,
		Text: backend.OwnText{
			Encode:     model.Encode,
			Decode:     model.Decode,
			Before:     info.Before,
			After:      info.After,
			TokenBytes: info.TokenBytes,
			Special:    info.Special,
			Chat:       info.Chat,
		},
	}
	override(&own.Traits.Unknown, info.Unknown)
	if info.DecoderOnly {
		own.Traits.MaxOutput = min(own.Traits.MaxOutput, own.Traits.MaxInput)
	}
	if info.Tokenizer != nil {
		own.Files = (*vocabulary.Handle)(info.Tokenizer).Vocabulary()
		own.Traits.Warnings = slices.Concat(info.Warnings, info.Tokenizer.Warnings())
	}
	return own
}

func translationOf(languages []Direction) vocabulary.Translation {
	var t vocabulary.Translation
	for _, d := range languages {
		direction := vocabulary.Direction{From: d.From, To: d.To}
		if d.Prefix == "" {
			return vocabulary.Translation{Dedicated: true, Pair: direction}
		}
		t.Tasks = append(t.Tasks, vocabulary.Task{Direction: direction, Prefix: d.Prefix})
	}
	return t
}
