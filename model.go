package plumb

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/model/chat"
	"github.com/plumb/plumb/internal/model/checkpoint"
	"github.com/plumb/plumb/internal/model/tokenizer"
)

// A Model is a tokenizer and a Scorer of your own, which [New] makes a Generator
// of. Its methods are called from as many goroutines as the Generator's are.
type Model interface {
	Info() ModelInfo
	// Encode returns the tokens of text, with none for a start or an end. It
	// serves for inputs, and for text that an output must or must not hold.
	Encode(text string) []int
	// Decode returns the text of tokens. It is never given a final end token.
	Decode(tokens []int) string
	// Begin returns a Scorer for one batch, and for each encoded input the prompt
	// that its search starts from. A model that continues its input returns inputs itself.
	Begin(inputs [][]int) (s beam.Scorer, prompts [][]int, err error)
}

// ModelInfo is what a [Model] says of itself, once.
type ModelInfo struct {
	Vocab    int          // values in a row of the Scorer
	MaxInput int          // tokens; 0 means no limit
	Search   beam.Options // the defaults of a search, with the end tokens in EOS
}

// A backend is a checkpoint, a server or a user's Model, as a Generator needs it.
type backend interface {
	// encode returns the tokens of text, without those of a frame.
	encode(ctx context.Context, text string, o tokenizer.Options) ([]int, error)
	decode(ctx context.Context, tokens []int, keepSpecial bool) (string, error)
	// piece returns the bytes that a token adds in the middle of a text.
	piece(ctx context.Context, token int) (string, error)
	// pieces returns every token's piece, and nil for a special token.
	pieces(ctx context.Context) ([][]byte, error)
	// spelledSpecials returns the special tokens that text spells.
	spelledSpecials(ctx context.Context, text string) []string
	// frame is given languages only if the model is multilingual.
	frame(from, to string) (tokenizer.Frame, error)
	// chatPrompt returns a whole prompt, for a model that chats.
	chatPrompt(ctx context.Context, messages []chat.Message) ([]int, error)
	searchOptions() beam.Options
	// adapt changes those of searchOptions that depend on an input.
	adapt(o *beam.Options, input []int)
	// begin is Model.Begin, for inputs that have their frame.
	begin(inputs [][]int, f tokenizer.Frame) (beam.Scorer, [][]int, error)
	// need estimates the bytes that a search for one input takes.
	need(input, rows, output int) int64
}

// traits are the facts about a backend.
type traits struct {
	vocab               int
	maxInput, maxOutput int  // in tokens; for a model that continues, both are its context
	continues           bool // the output goes on from the input, in one sequence
	stripsSpace         bool // decoding drops the space that an output begins with
	keepsSpace          bool // decoding keeps it even for a reply, which has none
	refills             bool // whether a Scorer frees what it holds for an input once others join
	cachedRows          int  // the most rows that a server keeps; 0 for no limit
	chats               bool
	lossless            bool // it has tokens for every byte
	unknown             int  // the token for what the vocabulary lacks, or -1
	languages           checkpoint.Translation
	warnings            []string
}

var errNoChat = errors.New("the model has no chat template")

// noLimit stands for a length that only memory bounds.
const noLimit = 1 << 30

// An ownModel is the backend of a user's Model.
type ownModel struct {
	Model
	info ModelInfo
}

func (m ownModel) encode(_ context.Context, text string, _ tokenizer.Options) ([]int, error) {
	return m.Encode(text), nil
}

func (m ownModel) decode(_ context.Context, tokens []int, _ bool) (string, error) {
	return m.Decode(tokens), nil
}

// piece sees what a token adds after itself.
func (m ownModel) piece(_ context.Context, token int) (string, error) {
	if slices.Contains(m.info.Search.EOS, token) {
		return "", nil
	}
	return strings.TrimPrefix(m.Decode([]int{token, token}), m.Decode([]int{token})), nil
}

func (m ownModel) pieces(ctx context.Context) ([][]byte, error) {
	all := make([][]byte, m.info.Vocab)
	for token := range all {
		if piece, _ := m.piece(ctx, token); piece != "" {
			all[token] = []byte(piece)
		}
	}
	return all, nil
}

// stripsSpace reports whether some token has a space in the middle of a text that it lacks at the start.
func (m ownModel) stripsSpace() bool {
	const sample = 256
	for token := 0; token < m.info.Vocab; token += 1 + m.info.Vocab/sample {
		if piece, _ := m.piece(context.Background(), token); len(piece) > 1 && piece[0] == ' ' {
			return m.Decode([]int{token}) == piece[1:]
		}
	}
	return false
}

func (ownModel) spelledSpecials(context.Context, string) []string { return nil }

func (ownModel) frame(_, _ string) (tokenizer.Frame, error) { return tokenizer.Frame{}, nil }

func (ownModel) chatPrompt(context.Context, []chat.Message) ([]int, error) { return nil, errNoChat }

func (m ownModel) searchOptions() beam.Options { return m.info.Search }

func (ownModel) adapt(*beam.Options, []int) {}

func (m ownModel) begin(inputs [][]int, _ tokenizer.Frame) (beam.Scorer, [][]int, error) {
	return m.Begin(inputs)
}

// need counts the rows of the Scorer's reply, which is all that is known of it.
func (m ownModel) need(_, rows, _ int) int64 { return 4 * int64(rows) * int64(m.info.Vocab) }
