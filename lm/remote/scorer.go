package remote

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/plumb/plumb/beam"
)

// A topFunc lists the n likeliest tokens after each row, or as many as the server will.
type topFunc func(ctx context.Context, rows [][]int, n int) ([][]beam.Choice, error)

// Scorer returns a Scorer for one search at a time, over any prompts. It is a
// [beam.Partial]: the server lists as many tokens as the search needs.
//
// A prompt that the server has cached is answered sooner, which would tell one caller what
// another has asked. So a Scorer asks for none of the prompts that others have left there.
// vLLM enforces that. llama-server's cache has no owners: it reads a new prompt whole, but a
// later step may still be served from another's cache when searches compete for its slots.
func (m *Model) Scorer() beam.Scorer { return m.SharedScorer("") }

// SharedScorer is [Model.Scorer], but it shares cached prompts with the Scorers that have the
// same key, such as those of one conversation. An empty key shares with nobody.
// llama-server shares only within one Model, for a search of one prompt, and if started with -np.
func (m *Model) SharedScorer(key string) beam.Scorer {
	if key == "" {
		key = rand.Text()
	}
	top := m.server.search(key)
	step := func(ctx context.Context, rows []beam.Row, needs []beam.Need) ([][]beam.Choice, error) {
		return m.step(ctx, top, rows, needs)
	}
	return beam.Partial(m.vocab, step)
}

// step asks in one request about the rows that need any tokens.
func (m *Model) step(ctx context.Context, top topFunc, rows []beam.Row, needs []beam.Need) ([][]beam.Choice, error) {
	var asked []int // indexes of rows
	var tokens [][]int
	n := 0
	for i, row := range rows {
		switch {
		case needs[i].Tokens == 0:
			continue
		case len(row.Tokens) == 0:
			return nil, errors.New("the prompt is empty, and the server needs a token to continue")
		case len(row.Tokens) >= m.context:
			return nil, fmt.Errorf("%d tokens and the next are %w of %d: "+
				"shorten the prompt or the output, or give the server more", len(row.Tokens), ErrTooLong, m.context)
		}
		asked = append(asked, i)
		tokens = append(tokens, row.Tokens)
		n = max(n, needs[i].Tokens)
	}
	lists := make([][]beam.Choice, len(rows))
	if len(asked) == 0 {
		return lists, nil
	}
	found, err := top(ctx, tokens, min(n, m.vocab))
	if err != nil {
		return nil, err
	}
	for i, row := range asked {
		lists[row] = found[i]
	}
	return lists, nil
}
