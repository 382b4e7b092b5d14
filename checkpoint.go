package plumb

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/model/chat"
	"github.com/plumb/plumb/internal/model/checkpoint"
	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/seq2seq/hub"
)

func openByName(ctx context.Context, name string, s settings) (backend, traits, error) {
	if isURL(name) {
		return connect(ctx, name, s)
	}
	dir, err := hub.Find(ctx, name, s.hub)
	if err != nil {
		return nil, traits{}, err
	}
	return s.local(checkpoint.LoadFolder(dir, s.loading))
}

// A localModel is the backend of a checkpoint.
type localModel struct {
	*checkpoint.Checkpoint
	bytes func() [][]byte
}

// local makes a backend of what loading gave.
func (s settings) local(c *checkpoint.Checkpoint, err error) (backend, traits, error) {
	if err != nil {
		return nil, traits{}, fmt.Errorf("plumb: %w", err)
	}
	if s.inputTokens != nil {
		if err := c.SetMaxSource(*s.inputTokens); err != nil {
			return nil, traits{}, failf(ErrOption, "%v: %v", optionName("MaxInput"), err)
		}
	}
	return localModel{c, sync.OnceValue(c.TokenBytes)}, traits{
		vocab: c.Vocab, maxInput: c.MaxSource, maxOutput: c.MaxTarget, continues: c.DecoderOnly, chats: c.Chat != nil, refills: true,
		stripsSpace: c.Tokenizer.StripsSpace(), unknown: c.Tokenizer.Unknown(), languages: c.Translation, warnings: c.Warnings,
	}, nil
}

func (m localModel) encode(_ context.Context, text string, o tokenizer.Options) ([]int, error) {
	return m.Tokenizer.Pieces(text, o), nil
}

func (m localModel) decode(_ context.Context, tokens []int, keepSpecial bool) (string, error) {
	if keepSpecial {
		return m.Tokenizer.DecodeAll(tokens), nil
	}
	return m.Tokenizer.Decode(tokens), nil
}

func (m localModel) piece(_ context.Context, token int) (string, error) {
	return string(m.bytes()[token]), nil
}

func (m localModel) pieces(context.Context) ([][]byte, error) { return m.bytes(), nil }

func (m localModel) spelledSpecials(_ context.Context, text string) []string {
	return m.Tokenizer.Controls(text)
}

func (m localModel) frame(from, to string) (tokenizer.Frame, error) {
	return m.Tokenizer.Frame(from, to)
}

func (m localModel) chatPrompt(_ context.Context, messages []chat.Message) ([]int, error) {
	return m.Chat.Prompt(messages)
}

func (m localModel) searchOptions() beam.Options { return m.SearchOptions() }

func (m localModel) adapt(o *beam.Options, input []int) { m.Fit(o, input) }

func (m localModel) begin(inputs [][]int, f tokenizer.Frame) (beam.Scorer, [][]int, error) {
	if m.DecoderOnly {
		s, err := m.Scorer()
		return s, inputs, err
	}
	prompt := m.Prompt()
	if f.Start != nil {
		prompt = []int{*f.Start}
	}
	s, err := m.Scorer(inputs...)
	return s, slices.Repeat([][]int{prompt}, len(inputs)), err
}

func (m localModel) need(input, rows, output int) int64 { return m.Need(input, rows, output) }
