// Package beamtest checks an implementation of [beam.Scorer], and a wrapper around one.
package beamtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/compute/logits"
)

// Options are the settings of [TestScorer] and [TestWrapper]. The zero value works.
type Options struct {
	// EOS lists tokens that are never appended, as a search would not go on after them.
	EOS []int
	// Tolerance is the difference allowed between two log-probabilities of a token. 0 means 1e-3.
	Tolerance float64
}

// TestScorer checks that a Scorer's answers depend on a row's Input and Tokens alone.
//
// It takes one Scorer through calls in which parents repeat, change order,
// vanish and are -1, rows differ in length and inputs drop out, and compares each
// row with the answer of a new Scorer that is given only that row. It also checks
// the length and values of each reply, and that the Scorer neither changes Tokens
// nor relies on them after the call. Rows grow to at most 10 tokens past their prompt.
// Each Scorer that is an [io.Closer] is closed.
//
// Prompts holds one prompt for each input that newScorer's Scorers serve; two or
// more test batching too. TestScorer returns the first fault that it finds:
//
//	if err := beamtest.TestScorer(t.Context(), newScorer, prompts, beamtest.Options{}); err != nil {
//		t.Fatal(err)
//	}
func TestScorer(ctx context.Context, newScorer func() (beam.Scorer, error), prompts [][]int, opts Options) error {
	switch {
	case len(prompts) == 0:
		return errors.New("beamtest: there are no prompts")
	case !(opts.Tolerance >= 0):
		return fmt.Errorf("beamtest: Tolerance is %v, want at least 0", opts.Tolerance)
	}
	scorer, err := newScorer()
	if err != nil {
		return fmt.Errorf("beamtest: %w", err)
	}
	defer release(scorer)
	t := tester{newScorer: newScorer, scorer: scorer, eos: opts.EOS, tolerance: cmp.Or(opts.Tolerance, 1e-3)}
	w := walk{prompts: prompts}
	for i, move := range moves {
		rows := w.rows(move)
		if len(rows) == 0 {
			continue
		}
		followers, err := t.call(ctx, rows)
		if err != nil {
			return fmt.Errorf("beamtest: call %d, where %s: %w", i, move.name, err)
		}
		w.record(rows, followers)
	}
	return nil
}

// release closes a Scorer that can be closed.
func release(s beam.Scorer) {
	if closer, ok := s.(io.Closer); ok {
		_ = closer.Close() // only its answers are under test
	}
}

type tester struct {
	newScorer func() (beam.Scorer, error)
	scorer    beam.Scorer
	eos       []int
	tolerance float64
	vocab     int
}

// call checks one call, and returns for each row some tokens that may follow it.
func (t *tester) call(ctx context.Context, rows []beam.Row) ([][]int, error) {
	got, err := t.score(ctx, t.scorer, rows)
	if err != nil {
		return nil, err
	}
	followers := make([][]int, len(rows))
	for i, row := range rows {
		want, err := t.alone(ctx, row)
		if err == nil {
			err = t.compare(got[i], want)
		}
		if err != nil {
			return nil, fmt.Errorf("row %d (input %d, parent %d, tokens %v): %w",
				i, row.Input, row.Parent, row.Tokens, err)
		}
		followers[i] = t.likeliest(want)
	}
	return followers, nil
}

func (t *tester) alone(ctx context.Context, row beam.Row) ([]float32, error) {
	scorer, err := t.newScorer()
	if err != nil {
		return nil, err
	}
	defer release(scorer)
	row.Parent = -1
	reply, err := t.score(ctx, scorer, []beam.Row{row})
	if err != nil {
		return nil, fmt.Errorf("given alone to a new Scorer: %w", err)
	}
	return reply[0], nil
}

// score returns the log-probabilities of each row. It lends the Scorer copies of
// the rows, and overwrites them afterwards as a search may.
func (t *tester) score(ctx context.Context, scorer beam.Scorer, rows []beam.Row) ([][]float32, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	lent := slices.Clone(rows)
	for i := range lent {
		lent[i].Tokens = slices.Clone(rows[i].Tokens)
	}
	reply, err := scoreWithoutPanic(ctx, scorer, lent)
	if err != nil {
		return nil, err
	}
	t.vocab, err = logits.Vocab(reply, len(rows), t.vocab)
	if err != nil {
		return nil, err
	}
	logProbs := make([][]float32, len(rows))
	for i := range rows {
		if !slices.Equal(lent[i].Tokens, rows[i].Tokens) {
			return nil, fmt.Errorf("row %d: the Scorer changed Tokens from %v to %v", i, rows[i].Tokens, lent[i].Tokens)
		}
		for j, token := range lent[i].Tokens {
			lent[i].Tokens[j] = (token + 1) % t.vocab
		}
		var row logits.Row
		logProbs[i] = make([]float32, t.vocab)
		if err := row.Normalize(reply[i*t.vocab:][:t.vocab], logProbs[i]); err != nil {
			return nil, fmt.Errorf("row %d: %w", i, err)
		}
		row.LogProbs(logProbs[i])
	}
	clear(lent)
	return logProbs, nil
}

// scoreWithoutPanic reports a panic as an error, since a Parent of -1 that is used as an index is the commonest fault.
func scoreWithoutPanic(ctx context.Context, scorer beam.Scorer, rows []beam.Row) (reply []float32, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the Scorer panicked: %v", cause)
		}
	}()
	return scorer.Score(ctx, rows)
}

func (t *tester) compare(got, want []float32) error {
	for token := range want {
		if got[token] != want[token] && !(math.Abs(float64(got[token]-want[token])) <= t.tolerance) {
			return fmt.Errorf("token %d has the log-probability %.4f, but %.4f from Tokens alone",
				token, got[token], want[token])
		}
	}
	return nil
}

// likeliest returns the best few tokens that are possible and do not end a hypothesis.
func (t *tester) likeliest(logProbs []float32) (tokens []int) {
	const few = 5
	var ranking logits.Ranking
	ranking.Reset(logProbs)
	for token := ranking.Next(); token >= 0 && len(tokens) < few; token = ranking.Next() {
		if !slices.Contains(t.eos, token) {
			tokens = append(tokens, token)
		}
	}
	return tokens
}
