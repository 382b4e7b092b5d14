package plumb

import (
	"context"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/model/chat"
	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/lm/remote"
	"github.com/plumb/plumb/seq2seq/hub"
)

// Server gives [Open] the settings for a model behind a URL, such as its key and
// the HTTP client. Without Files, a vLLM model's tokenizer is found as a checkpoint's name is.
func Server(opts remote.Options) Option {
	return Option{"Server", opening, func(s *settings) { s.server = opts }}
}

func isURL(name string) bool {
	scheme, _, ok := strings.Cut(strings.ToLower(name), "://")
	return ok && (scheme == "http" || scheme == "https")
}

// A servedModel is the backend of a server.
type servedModel struct {
	*remote.Model
	bytes *lazy[[][]byte]
}

// connect takes what follows "#" in the URL for the name of one of the server's models.
func connect(ctx context.Context, url string, s settings) (backend, traits, error) {
	if s.needsCheckpoint() {
		return nil, traits{}, errOnlyForCheckpoints
	}
	opts := s.server
	url, name, named := strings.Cut(url, "#")
	if named {
		opts.Model = name
	}
	if opts.Files == nil {
		opts.Files = func(ctx context.Context, name string) (fs.FS, error) {
			small := s.hub
			small.TokenizerOnly = true
			dir, err := hub.Find(ctx, name, small)
			return os.DirFS(dir), err
		}
	}
	m, err := remote.Connect(ctx, url, opts)
	if err != nil {
		return nil, traits{}, err
	}
	return servedModel{m, new(lazy[[][]byte])}, traits{
		vocab: m.VocabSize(), maxInput: m.ContextLen(), maxOutput: m.ContextLen(), cachedRows: m.Slots(),
		continues: true, keepsSpace: true, chats: true, lossless: true, unknown: -1, warnings: m.Warnings(),
	}, nil
}

func (m servedModel) encode(ctx context.Context, text string, o tokenizer.Options) ([]int, error) {
	if o.Control {
		return m.EncodeSpecial(ctx, text)
	}
	return m.Encode(ctx, text)
}

func (m servedModel) decode(ctx context.Context, tokens []int, keepSpecial bool) (string, error) {
	if keepSpecial {
		return m.DecodeSpecial(ctx, tokens)
	}
	return m.Decode(ctx, tokens)
}

func (m servedModel) piece(ctx context.Context, token int) (string, error) {
	return m.Piece(ctx, token)
}

func (m servedModel) pieces(ctx context.Context) ([][]byte, error) {
	return m.bytes.get(func() ([][]byte, error) { return m.TokenBytes(ctx) })
}

// spelledSpecials leaves a failure of the server to the search that follows.
func (m servedModel) spelledSpecials(ctx context.Context, text string) (specials []string) {
	if !strings.ContainsAny(text, "<[") {
		return nil
	}
	special, _ := m.EncodeSpecial(ctx, text)
	plain, _ := m.Encode(ctx, text)
	for _, token := range special {
		if !slices.Contains(plain, token) {
			if piece, err := m.Piece(ctx, token); err == nil && piece == "" {
				spelling, _ := m.DecodeSpecial(ctx, []int{token})
				specials, plain = append(specials, spelling), append(plain, token)
			}
		}
	}
	return specials
}

func (m servedModel) frame(_, _ string) (tokenizer.Frame, error) {
	return tokenizer.Frame{Before: m.StartTokens()}, nil
}

func (m servedModel) chatPrompt(ctx context.Context, messages []chat.Message) ([]int, error) {
	turns := make([]remote.Message, len(messages))
	for i, message := range messages {
		turns[i] = remote.Message(message)
	}
	return m.Chat(ctx, turns...)
}

// searchOptions are those of a checkpoint that has none.
func (m servedModel) searchOptions() beam.Options {
	return beam.Options{Width: 1, EOS: m.EndTokens(), LengthPenalty: 1, Stop: beam.StopHeuristic}
}

func (servedModel) adapt(*beam.Options, []int) {}

func (m servedModel) begin(inputs [][]int, _ tokenizer.Frame) (beam.Scorer, [][]int, error) {
	return m.Scorer(), inputs, nil
}

// need allows for whole rows, which sampling or a constraint may ask for.
func (m servedModel) need(_, rows, _ int) int64 { return 16 * int64(rows) * int64(m.VocabSize()) }
