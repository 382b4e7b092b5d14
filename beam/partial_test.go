package beam_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/smoothing"
)

// likeliest returns the n best tokens after a prefix, with their true log-probabilities.
func (m randomModel) likeliest(tokens []int, n int) (list []beam.Choice) {
	m.delta = 0
	for token, logProb := range (problem{model: m}).step(tokens) {
		list = append(list, beam.Choice{Token: token, LogProb: float32(logProb)})
	}
	slices.SortStableFunc(list, func(a, b beam.Choice) int { return cmp.Compare(b.LogProb, a.LogProb) })
	return list[:min(n, len(list))]
}

// server lists what it is asked for, up to a limit, and counts the tokens.
func (m randomModel) server(limit int, listed *int) beam.Scorer {
	return beam.Partial(m.vocab, func(_ context.Context, rows []beam.Row, needs []beam.Need) (lists [][]beam.Choice, _ error) {
		for i, row := range rows {
			lists = append(lists, m.likeliest(row.Tokens, min(limit, needs[i].Tokens)))
			*listed += len(lists[i])
		}
		return lists, nil
	})
}

func (m randomModel) topN(n int) beam.Scorer {
	return beam.Sparse(m.vocab, func(_ context.Context, rows []beam.Row) (lists [][]beam.Choice, _ error) {
		for _, row := range rows {
			lists = append(lists, m.likeliest(row.Tokens, n))
		}
		return lists, nil
	})
}

func opaque(s beam.Scorer) beam.Scorer { return beam.ScorerFunc(s.Score) }

type identity struct{}

func (identity) Rectify([]float32) error { return nil }

// harmless are the wrappers, each set so as to change nothing.
var harmless = map[string]func(beam.Scorer) beam.Scorer{
	"none":      func(s beam.Scorer) beam.Scorer { return s },
	"func":      opaque,
	"adjust":    func(s beam.Scorer) beam.Scorer { return beam.Adjust(s, func(beam.Row, []float32) error { return nil }) },
	"fusion":    func(s beam.Scorer) beam.Scorer { return beam.Fusion(beam.Member{Scorer: s, Weight: 1}) },
	"ensemble":  func(s beam.Scorer) beam.Scorer { return beam.Ensemble(beam.Member{Scorer: s, Weight: 3}) },
	"relu":      debias.New(1e-9).Wrap,
	"rectifier": func(s beam.Scorer) beam.Scorer { return debias.Wrap(s, identity{}) },
	"smoothing": smoothing.Scheme{Alpha: 1e-9}.Wrap,
}

func TestEveryWrapperKeepsRowsPartial(t *testing.T) {
	lists := [][]beam.Choice{{{Token: 3, LogProb: float32(math.Log(0.2))}, {Token: 5, LogProb: float32(math.Log(0.1))}}}
	sparse := beam.Sparse(1000, func(context.Context, []beam.Row) ([][]beam.Choice, error) { return lists, nil })
	partial := beam.Partial(1000, func(context.Context, []beam.Row, []beam.Need) ([][]beam.Choice, error) { return lists, nil })
	for outerName, outer := range harmless {
		for innerName, inner := range harmless {
			for i, c := range []struct {
				s    beam.Scorer
				raw  bool
				want float64
			}{{sparse, true, 0.2}, {sparse, false, 0.2}, {partial, false, 0.2}, {partial, true, 0.2}} {
				s, opts := outer(inner(c.s)), beam.Options{Width: 1, MaxLen: 1, Raw: c.raw}
				got, err := beam.Search(t.Context(), s, nil, opts)
				if err != nil || math.Abs(math.Exp(got.Hypotheses[0].LogProb)-c.want) > 1e-5 {
					t.Fatalf("%s around %s, case %d: got %v and %v, want the probability %.3f", outerName, innerName, i, got, err, c.want)
				}
				_, err = beam.Exact(t.Context(), s, nil, opts)
				expectError(t, err, "prove nothing")
				if _, err := smoothing.EstimateAlpha(t.Context(), s, [][]int{nil}, opts); !errors.Is(err, smoothing.ErrPartial) {
					t.Fatalf("%s around %s, case %d: EstimateAlpha gave %v", outerName, innerName, i, err)
				}
			}
		}
	}
}

func settingOf(t *testing.T, search, sample, end float64) (s debias.Setting) {
	t.Helper()
	if err := s.UnmarshalText(fmt.Appendf(nil, "search=%g,sample=%g,end=%g", search, sample, end)); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestTopNRectificationIsExactOrWithinItsBound(t *testing.T) {
	exact, inexact, worst := 0, 0, 0.0
	for seed := range seeds(400) {
		m := randomModel{seed: seed, vocab: 40, spread: []float64{0.7, 2, 3}[seed%3]}
		delta, opts := []float64{1e-5, 0.003, 0.01, 0.03}[seed/3%4], beam.Options{Width: 2, MaxLen: 3, EOS: []int{0}, Raw: true}
		wrap := debias.New(delta).Wrap
		if seed%5 < 2 {
			wrap = func(s beam.Scorer) beam.Scorer { return settingOf(t, delta, 0, 4*delta).Wrap(s, opts) }
		}
		s := wrap(m.topN(2 + int(seed%23)))
		if seed%2 == 0 {
			s = harmless["adjust"](s)
		}
		got, err := beam.Search(t.Context(), s, nil, opts)
		if err != nil {
			t.Fatal(err)
		}
		opts.Raw = false
		whole, err := beam.Score(t.Context(), wrap(m.fused(t)), nil, got.Hypotheses[0].Tokens, opts)
		off := math.Abs(got.Hypotheses[0].LogProb - whole.LogProb)
		if err != nil || off > got.ErrorBound+1e-4 {
			t.Fatalf("seed %d: off by %v with a bound of %v; error %v", seed, off, got.ErrorBound, err)
		}
		if got.ErrorBound == 0 {
			exact++
		} else {
			inexact, worst = inexact+1, max(worst, off/(got.ErrorBound+1e-3))
		}
	}
	if exact < int(seeds(60)) || inexact < int(seeds(60)) || worst < 0.5 {
		t.Errorf("%d results were exact and %d not, using at most %.2f of their bound", exact, inexact, worst)
	}
}

func TestAServerThatIsAskedForMoreGivesTheWholeRowsResult(t *testing.T) {
	listed, all := 0, 0
	for seed := range seeds(160) {
		p := randomProblem(seed, 400, 4)
		p.model.spread, p.opts.Renormalize = 4, false
		p.opts.RepetitionPenalty = max(1, p.opts.RepetitionPenalty)
		if c, ok := p.opts.Constraint.(automaton); ok {
			c.dead, c.share = 0, c.share*c.share
			p.opts.Constraint = c
		}
		switch seed % 8 {
		case 1:
			p = withPhrases(p)
		case 2:
			p.opts.Sampling = &beam.Sampling{Seed: seed, TopK: 5}
		case 3:
			p.opts.Sampling = &beam.Sampling{Seed: seed, MinP: 0.2, TopP: 0.7}
		}
		wrap, m := debias.New(p.model.delta).Wrap, p.model
		if m.delta = 0; seed%3 == 0 {
			wrap = func(s beam.Scorer) beam.Scorer { return settingOf(t, 0.002, 0.01, 0.05).Wrap(s, p.opts) }
		}
		want, _ := beam.Search(t.Context(), wrap(m.fused(t)), p.prompt, p.opts)
		for _, s := range []beam.Scorer{wrap(m.server(m.vocab, &listed)), opaque(wrap(m.server(m.vocab, &listed)))} {
			got, err := beam.Search(t.Context(), s, p.prompt, p.opts)
			if p.expect(t, got, err, want.Hypotheses); got.Unscored > 0 || got.ErrorBound > 0 {
				t.Fatalf("%v: %+v", p, got)
			}
			all += got.Rows * m.vocab
			p.checkScores(t, s, got.Hypotheses)
		}
	}
	if listed > all {
		t.Errorf("with scoring, %d tokens were listed for searches of %d", listed, all)
	}
}

func (p problem) checkScores(t *testing.T, s beam.Scorer, hyps []beam.Hypothesis) {
	t.Helper()
	for _, h := range hyps[:min(1, len(hyps))] {
		if scored, err := beam.Score(t.Context(), s, p.prompt, h.Tokens, p.opts); err != nil || !sameHypothesis(h, scored) {
			t.Fatalf("%v:\n found %v\nscored %v, %v", p, h, scored, err)
		}
	}
}

func TestUnlikelyLabelsAreScoredOrReported(t *testing.T) {
	m := randomModel{seed: 1, vocab: 3000, spread: 3}
	ranked, listed := m.likeliest(nil, m.vocab), 0
	trie := beam.NewTrie([]int{ranked[0].Token}, []int{ranked[2100].Token}, []int{ranked[2900].Token})
	opts := beam.Options{NBest: 3, MaxLen: 1, Allow: trie.Allow, Raw: true}
	for name, c := range map[string]struct {
		s                beam.Scorer
		labels, unscored int
	}{
		"the best 100":     {m.topN(100), 1, 1},
		"the best 2000":    {harmless["adjust"](m.topN(2000)), 1, 1},
		"a server's limit": {m.server(2500, &listed), 2, 1},
		"asking again":     {m.server(m.vocab, &listed), 3, 0},
		"with a Setting":   {settingOf(t, 0.01, 0, 0).Wrap(m.server(m.vocab, &listed), opts), 3, 0},
	} {
		got, err := beam.Search(t.Context(), c.s, nil, opts)
		if err != nil || len(got.Hypotheses) != c.labels || got.Unscored != c.unscored {
			t.Errorf("%s: got %+v and %v", name, got, err)
		}
	}
	opts.Allow = beam.NewTrie([]int{ranked[2900].Token}).Allow
	_, err := beam.Search(t.Context(), m.topN(100), nil, opts)
	expectError(t, err, "left permitted tokens unscored")
}

func TestCombiningPartialRowsIsReported(t *testing.T) {
	a, b := randomModel{seed: 1, vocab: 50, spread: 2}, randomModel{seed: 2, vocab: 50, spread: 2}
	members := []beam.Member{{Scorer: a.topN(5), Weight: 0.5}, {Scorer: b.fused(t), Weight: 0.5}}
	for _, s := range []beam.Scorer{beam.Ensemble(members...), beam.Fusion(members...)} {
		if got, err := beam.Search(t.Context(), s, nil, beam.Options{MaxLen: 1, Raw: true}); err != nil || got.Unscored != 1 {
			t.Errorf("got %+v and %v", got, err)
		}
	}
}

func TestPartialRowsAreAskedForWholeToEstimateAlpha(t *testing.T) {
	m, opts, listed := randomModel{seed: 1, vocab: 200, spread: 3}, beam.Options{MaxLen: 5}, 0
	want, _ := smoothing.EstimateAlpha(t.Context(), m.fused(t), [][]int{nil}, opts)
	if got, err := smoothing.EstimateAlpha(t.Context(), m.server(200, &listed), [][]int{nil}, opts); err != nil || math.Abs(got.Alpha-want.Alpha) > 1e-6 {
		t.Errorf("got %+v and %v, want %+v", got, err, want)
	}
}
