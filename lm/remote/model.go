package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/plumb/plumb/internal/model/chat"
)

// Options are the settings for connecting to a server. The zero value works for llama.cpp.
type Options struct {
	// Client sends the requests. Nil means [http.DefaultClient].
	Client *http.Client
	// Key is sent as a bearer token.
	Key string
	// Model chooses among several that a server lists.
	Model string
	// Timeout bounds one try at a request. 0 means five minutes.
	Timeout time.Duration
	// Retries is how often a request is sent again, after a pause that doubles from
	// a quarter of a second or that the server names. 0 means 5, and a negative number none.
	Retries int
	// Files returns the checkpoint's config.json and tokenizer files, given the name or
	// path that the server loaded it from: for a LoRA adapter, its base model's. vLLM needs it,
	// since its API tells neither the vocabulary nor the end tokens. It is not called for llama.cpp.
	Files func(ctx context.Context, name string) (fs.FS, error)
	// Tokenizer is given to Files in place of the server's name for the checkpoint,
	// which may be a path on another machine.
	Tokenizer string
}

var (
	// ErrTooLong is wrapped by the error for a row that does not fit the server's context.
	ErrTooLong = errors.New("too long for the server's context")
	// ErrUnavailable is wrapped by the error for a server that stayed busy or silent through all
	// retries. The request was not at fault, so any other would have failed too.
	ErrUnavailable = errors.New("unavailable")
)

// A Model is a model on a server. Goroutines may share it.
type Model struct {
	server server
	facts
}

// facts are what connecting finds out.
type facts struct {
	vocab, context, slots int
	start, end            []int
	stripsSpace           bool
	warnings              []string
}

// A server speaks one protocol.
type server interface {
	encode(ctx context.Context, text string, special bool) ([]int, error)
	chat(ctx context.Context, messages []chat.Message) ([]int, error)
	// spell returns the text of one special token.
	spell(ctx context.Context, token int) (string, error)
	// piece and pieces return memory that is not to be changed.
	piece(ctx context.Context, token int) ([]byte, error)
	pieces(ctx context.Context) ([][]byte, error)
	// search returns the function for one Scorer's steps. Scorers with one key share cached prompts.
	search(key string) topFunc
}

// A card is an entry of /v1/models, which both servers have.
type card struct {
	ID, Root, Parent string
	Owner            string `json:"owned_by"`
	MaxLen           int    `json:"max_model_len"`
	Meta             struct {
		Vocab int `json:"n_vocab"`
	}
}

// Connect finds out which server is at a URL, such as http://localhost:8080, and what model it runs.
func Connect(ctx context.Context, url string, opts Options) (*Model, error) {
	c, err := newClient(url, opts)
	if err != nil {
		return nil, err
	}
	m, err := connect(ctx, c, opts)
	if err != nil {
		return nil, c.hideKey(err)
	}
	return m, nil
}

func connect(ctx context.Context, c *client, opts Options) (*Model, error) {
	var list struct{ Data []card }
	if err := c.call(ctx, "/v1/models", nil, &list); err != nil {
		return nil, err
	}
	c.reached = true
	card, err := choose(list.Data, opts.Model)
	if err != nil {
		return nil, fmt.Errorf("%s %w", c, err)
	}
	base := baseOf(card, list.Data)
	m := new(Model)
	switch {
	case card.Owner == "llamacpp" || card.Meta.Vocab > 0:
		m.server, err = connectLlama(ctx, c, card, &m.facts)
	case card.Owner == "vllm" || base.MaxLen > 0:
		m.server, err = connectVLLM(ctx, c, card.ID, base, opts, &m.facts)
	default:
		err = fmt.Errorf("%s is neither llama.cpp's server nor vLLM, so it cannot be asked to continue given tokens", c)
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

// choose takes the named model, or the first if the others are its aliases and adapters.
func choose(cards []card, name string) (card, error) {
	if len(cards) == 0 {
		return card{}, errors.New("lists no model")
	}
	var names []string
	alone := true
	for i, c := range cards {
		if c.ID == name {
			return c, nil
		}
		names = append(names, c.ID)
		alone = alone && (i == 0 || c.Parent != "" || c.Root != "" && c.Root == cards[0].Root)
	}
	if name != "" || !alone {
		return card{}, fmt.Errorf("has the models %s: choose one of them", strings.Join(names, ", "))
	}
	return cards[0], nil
}

// baseOf returns the model that c is a LoRA adapter of, or else c. An adapter's
// own card names only the adapter's files, and no context.
func baseOf(c card, cards []card) card {
	for _, other := range cards {
		if c.Parent != "" && other.ID == c.Parent {
			return other
		}
	}
	if c.Parent != "" {
		return card{ID: c.Parent}
	}
	return c
}

// VocabSize returns V, the number of values in a Scorer's row.
func (m *Model) VocabSize() int { return m.vocab }

// ContextLen returns the most tokens that a row may have, prompt and output together.
func (m *Model) ContextLen() int { return m.context }

// Slots returns how many rows the server keeps cached, or 0 if it has no such limit.
// A step with more rows than that makes it read some again from their start.
func (m *Model) Slots() int { return m.slots }

// StartTokens returns what the model expects before a plain prompt. It may be nothing.
func (m *Model) StartTokens() []int { return slices.Clone(m.start) }

// EndTokens returns the tokens that end an output.
func (m *Model) EndTokens() []int { return slices.Clone(m.end) }

// StripsSpace reports whether the tokenizer puts a space before a text, as SentencePiece does.
// A space at the start of a whole output is then no part of its text, though [Model.Decode]
// keeps it. Package grammar has an option of the same name.
func (m *Model) StripsSpace() bool { return m.stripsSpace }

// Warnings names the settings in the files of Options.Files that are not honoured.
func (m *Model) Warnings() []string { return slices.Clone(m.warnings) }

// Encode returns the tokens of text, without the start tokens. Text that spells
// a special token, such as <|endoftext|>, stays text.
func (m *Model) Encode(ctx context.Context, text string) ([]int, error) {
	return m.server.encode(ctx, text, false)
}

// EncodeSpecial is Encode for trusted text, in which the spelling of a special token means that token.
func (m *Model) EncodeSpecial(ctx context.Context, text string) ([]int, error) {
	return m.server.encode(ctx, text, true)
}

// A Message is one turn of a conversation. Its Role is system, user, assistant, developer or tool.
type Message = chat.Message

// Chat returns the whole prompt for the assistant's next turn, by the model's chat
// template. A message's text never becomes a control token.
func (m *Model) Chat(ctx context.Context, messages ...Message) ([]int, error) {
	return m.server.chat(ctx, messages)
}

// Decode returns the text of tokens, without the special ones. It keeps a space at
// their start. Tokens that a Scorer of this Model has listed need no request.
func (m *Model) Decode(ctx context.Context, tokens []int) (string, error) {
	return m.decode(ctx, tokens, false)
}

// DecodeSpecial is Decode, but it spells the special tokens.
func (m *Model) DecodeSpecial(ctx context.Context, tokens []int) (string, error) {
	return m.decode(ctx, tokens, true)
}

func (m *Model) decode(ctx context.Context, tokens []int, special bool) (string, error) {
	var text strings.Builder
	for _, token := range tokens {
		piece, err := m.Piece(ctx, token)
		if err == nil && piece == "" && special {
			piece, err = m.server.spell(ctx, token)
		}
		if err != nil {
			return "", err
		}
		text.WriteString(piece)
	}
	return unicode.UTF8.NewDecoder().String(text.String()) // it repairs a character that was cut short
}

// Piece returns the bytes that a token adds to a text, which may be part of a character. A special token adds none.
func (m *Model) Piece(ctx context.Context, token int) (string, error) {
	if token < 0 || token >= m.vocab {
		return "", fmt.Errorf("token %d is outside the vocabulary of %d", token, m.vocab)
	}
	piece, err := m.server.piece(ctx, token)
	return string(piece), err
}

// TokenBytes returns every token's Piece, and nil for a special one, as package grammar
// needs them. The first call fetches about 100 bytes a token from llama.cpp.
// The caller owns the result.
func (m *Model) TokenBytes(ctx context.Context) ([][]byte, error) {
	pieces, err := m.server.pieces(ctx)
	pieces = slices.Clone(pieces)
	for i, piece := range pieces {
		pieces[i] = slices.Clone(piece)
	}
	return pieces, err
}
