// Package backend puts a checkpoint, a server and a user's own model behind one interface.
package backend

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/model/chat"
	"github.com/plumb/plumb/internal/model/kvcache"
	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/internal/model/vocabulary"
)

// A Model is all that a Generator needs of what it runs. Goroutines may share it.
type Model interface {
	Text
	Traits() *Traits
	// SearchOptions returns the model's own settings for an input, or with nil for
	// the shortest. The caller may change the fields, but not what they point to.
	SearchOptions(input []int) beam.Options
	// Begin returns a Session for inputs that have their frame.
	Begin(inputs [][]int, frame tokenizer.Frame, sharing kvcache.Sharing) (Session, error)
	// Need estimates the bytes that a search takes for an input of so many tokens,
	// with so many rows that each have so many tokens of their own.
	Need(input, rows, output int) int64
}

// Text is a model's way between text and tokens. Only a server's needs the context.
type Text interface {
	// Encode returns the tokens of text, without those of a frame.
	Encode(ctx context.Context, text string, o tokenizer.Options) ([]int, error)
	Decode(ctx context.Context, tokens []int, keepSpecial bool) (string, error)
	// Piece returns the bytes that a token adds in the middle of a text. A special token adds none.
	Piece(ctx context.Context, token int) (string, error)
	// Pieces returns every token's piece, which the caller only reads.
	Pieces(ctx context.Context) ([][]byte, error)
	// SpelledSpecials returns the special tokens that text spells.
	SpelledSpecials(ctx context.Context, text string) []string
	// Frame returns the tokens around a text. Only a multilingual model is given languages.
	Frame(from, to string) (tokenizer.Frame, error)
	// ChatPrompt returns a whole prompt, for a model that chats.
	ChatPrompt(ctx context.Context, messages []chat.Message) ([]int, error)
}

// Traits are the facts about a Model. They never change.
type Traits struct {
	Vocab int // values in a row
	// MaxInput and MaxOutput are in tokens. For a decoder-only model both are its context.
	MaxInput, MaxOutput int
	DecoderOnly         bool // the output goes on from the input, in one sequence

	MaxRows      int  // the most rows in one call of a Scorer; 0 for no limit
	CachedRows   int  // the most rows that a server keeps between calls; 0 for no limit
	Refills      bool // a Scorer frees what it holds for a finished input once others join
	KeepsPrompts bool // it honours the Common of a Sharing

	SpareBytes int64 // what a Scorer may keep, beyond its Need, for a search that backtracks

	StripsSpace bool // decoding drops the space that an output begins with
	Chats       bool
	ChatRemedy  string // how to make it chat, to end a message
	Lossless    bool   // it has tokens for every byte
	Unknown     int    // the token for what the vocabulary lacks, or NoToken
	Languages   vocabulary.Translation
	Warnings    []string
}

const (
	// NoToken stands for a token that a model does not have.
	NoToken = -1
	// NoLimit stands for a length that only memory bounds.
	NoLimit = 1 << 30
)

// A Session is a Scorer for one batch of inputs. It serves any number of searches in turn.
type Session struct {
	Scorer  beam.Scorer
	Prompts [][]int // by input, the tokens that its search starts from
}

// ErrClose is wrapped by the error of [Session.Close].
var ErrClose = errors.New("closing the Scorer")

// Close releases what the Scorer holds, if it has to be told.
func (s Session) Close() error {
	closer, ok := s.Scorer.(io.Closer)
	if !ok {
		return nil
	}
	if err := closer.Close(); err != nil {
		return fmt.Errorf("plumb: %w: %w", ErrClose, err)
	}
	return nil
}
