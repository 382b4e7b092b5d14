package backend

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/model/chat"
	"github.com/plumb/plumb/internal/model/kvcache"
	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/lm/remote"
)

// A servedModel is a model behind llama-server or vLLM.
type servedModel struct {
	server *remote.Model
	traits Traits
	pieces atomic.Pointer[[][]byte] // once they have been fetched
}

// Server returns the Model of a server.
func Server(server *remote.Model) Model {
	return &servedModel{server: server, traits: Traits{
		Vocab:       server.VocabSize(),
		MaxInput:    server.ContextLen(),
		MaxOutput:   server.ContextLen(),
		DecoderOnly: true,
		CachedRows:  server.Slots(),
		StripsSpace: server.StripsSpace(),
		Chats:       true,
		Lossless:    true,
		Unknown:     NoToken,
		Warnings:    server.Warnings(),
	}}
}

func (m *servedModel) Traits() *Traits { return &m.traits }

func (m *servedModel) Encode(ctx context.Context, text string, o tokenizer.Options) ([]int, error) {
	if o.Control {
		return m.server.EncodeSpecial(ctx, text)
	}
	return m.server.Encode(ctx, text)
}

func (m *servedModel) Decode(ctx context.Context, tokens []int, keepSpecial bool) (string, error) {
	decode := m.server.Decode
	if keepSpecial {
		decode = m.server.DecodeSpecial
	}
	text, err := decode(ctx, tokens)
	if m.traits.StripsSpace {
		text = strings.TrimPrefix(text, " ") // as the same vocabulary does in a checkpoint
	}
	return text, err
}

func (m *servedModel) Piece(ctx context.Context, token int) (string, error) {
	return m.server.Piece(ctx, token)
}

func (m *servedModel) Pieces(ctx context.Context) ([][]byte, error) {
	if known := m.pieces.Load(); known != nil {
		return *known, nil
	}
	pieces, err := m.server.TokenBytes(ctx)
	if err != nil {
		return nil, err
	}
	m.pieces.Store(&pieces)
	return pieces, nil
}

// SpelledSpecials leaves a failure of the server to the search that follows.
func (m *servedModel) SpelledSpecials(ctx context.Context, text string) []string {
	if !strings.ContainsAny(text, "<[") {
		return nil
	}
	special, _ := m.server.EncodeSpecial(ctx, text)
	plain, _ := m.server.Encode(ctx, text)
	var spellings []string
	for _, token := range special {
		if slices.Contains(plain, token) {
			continue
		}
		if piece, err := m.server.Piece(ctx, token); err != nil || piece != "" {
			continue
		}
		spelling, _ := m.server.DecodeSpecial(ctx, []int{token})
		if !slices.Contains(spellings, spelling) {
			spellings = append(spellings, spelling)
		}
	}
	return spellings
}

func (m *servedModel) Frame(_, _ string) (tokenizer.Frame, error) {
	return tokenizer.Frame{Before: m.server.StartTokens()}, nil
}

func (m *servedModel) ChatPrompt(ctx context.Context, messages []chat.Message) ([]int, error) {
	return m.server.Chat(ctx, messages...)
}

// SearchOptions are those of a checkpoint that has none.
func (m *servedModel) SearchOptions([]int) beam.Options {
	return beam.Options{Width: 1, EOS: m.server.EndTokens(), LengthPenalty: 1, Stop: beam.StopHeuristic}
}

func (m *servedModel) Begin(inputs [][]int, _ tokenizer.Frame, sharing kvcache.Sharing) (Session, error) {
	return Session{m.server.SharedScorer(sharing.Key), inputs}, nil
}

// Need allows for whole rows, which sampling or a constraint may ask for.
func (m *servedModel) Need(_, rows, _ int) int64 { return 16 * int64(rows) * int64(m.traits.Vocab) }
