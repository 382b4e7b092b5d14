package beam_test

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
)

// withPhrases requires one to three short phrases, which often overlap.
func withPhrases(p problem) problem {
	rng := rand.New(rand.NewPCG(p.model.seed, 2))
	p.opts.EOS = []int{0}
	for range 1 + rng.IntN(3) {
		var phrase []int
		for range 1 + rng.IntN(3) {
			phrase = append(phrase, 1+rng.IntN(p.model.vocab-1))
		}
		p.opts.Required = append(p.opts.Required, phrase)
	}
	if required := p.opts.Required; p.model.seed/6%2 == 1 {
		other := []int{1 + rng.IntN(p.model.vocab-1), 1 + rng.IntN(p.model.vocab-1)}
		p.opts.Required, p.opts.RequiredAny = required[1:], [][][]int{{required[0], other}}
	}
	return p
}

// anyStrategy returns a problem for each kind of search in turn.
func anyStrategy(seed uint64) (problem, func(context.Context, beam.Scorer, []int, beam.Options) (beam.Result, error)) {
	p := randomProblem(seed, 6, 8)
	switch seed % 6 {
	case 1:
		p.opts.MaxCalls = 60
		return p, beam.Exact
	case 2:
		p.opts.Sampling = &beam.Sampling{Seed: 1 + seed, Distinct: seed%4 == 0}
	case 3:
		p.opts.Width, p.opts.Groups, p.opts.Diversity = 3*p.opts.Width, 3, 0.7
	case 4:
		p = withPhrases(p)
	case 5:
		p.opts.Stop = beam.StopRule(seed % 5)
	}
	return p, beam.Search
}

func TestRequiredPhrasesEqualEnumeration(t *testing.T) {
	met := 0
	for seed := range seeds(400) {
		p := withPhrases(randomProblem(seed, 4, 6))
		p.model.delta = 0 // the deadline for a phrase can make a row fall back, which enumeration does not know
		want := best(p.enumerate(beam.Hypothesis{}), p.opts.NBest)
		got, err := beam.Exact(t.Context(), p.model.fused(t), p.prompt, p.opts)
		p.expect(t, got, err, want)
		p.opts.Width = wide
		got, err = beam.Search(t.Context(), p.model.fused(t), p.prompt, p.opts)
		p.expect(t, got, err, want)
		met += min(1, len(want))
	}
	if met < int(seeds(100)) {
		t.Errorf("only %d problems could be solved", met)
	}
}

func TestNarrowBeamFindsRequiredPhrases(t *testing.T) {
	for seed := range seeds(200) {
		p := withPhrases(problem{model: randomModel{seed: seed, vocab: 50, spread: 4}})
		p.opts.Width, p.opts.MaxLen = 1+int(seed%3), len(slices.Concat(p.opts.Required...))
		for _, forms := range p.opts.RequiredAny {
			p.opts.MaxLen += min(len(forms[0]), len(forms[1]))
		}
		if _, err := beam.Search(t.Context(), p.model.fused(t), nil, p.opts); err != nil {
			t.Fatalf("%v: %v", p, err)
		}
	}
}

// checkHypotheses checks what holds for every kind of search, cancelled or not.
func (p problem) checkHypotheses(t *testing.T, hyps []beam.Hypothesis) {
	t.Helper()
	if len(hyps) > p.opts.NBest || p.opts.Sampling == nil && !reflect.DeepEqual(hyps, best(slices.Clone(hyps), len(hyps))) {
		t.Fatalf("%v: too many hypotheses, or out of order: %v", p, hyps)
	}
	for i, h := range hyps {
		scored, err := beam.Score(t.Context(), p.model.fused(t), p.prompt, h.Tokens, p.opts)
		if err != nil || math.IsInf(h.LogProb, 0) || !sameHypothesis(h, scored) {
			t.Fatalf("%v:\n found %v\nscored %v, %v", p, h, scored, err)
		}
		if p.lacksPhrase(h.Tokens) {
			t.Fatalf("%v: %v lacks a phrase", p, h)
		}
		mayRepeat := p.opts.Sampling != nil && !p.opts.Sampling.Distinct
		if !mayRepeat && slices.ContainsFunc(hyps[:i], func(other beam.Hypothesis) bool { return slices.Equal(h.Tokens, other.Tokens) }) {
			t.Fatalf("%v: %v comes twice", p, h)
		}
	}
}

func TestEveryStrategyStreamsAndCancels(t *testing.T) {
	early := 0
	for seed := range seeds(900) {
		p, search := anyStrategy(seed)
		ctx, cancel := context.WithCancel(t.Context())
		inner, calls, cancelAt := p.model.unfused(t), 0, 1+int(seed%17)
		scorer := beam.ScorerFunc(func(ctx context.Context, rows []beam.Row) ([]float32, error) {
			if calls++; calls == cancelAt {
				cancel()
				return nil, errors.New("interrupted")
			}
			return inner.Score(ctx, rows)
		})
		var streamed []int
		opts, firstAt := p.opts, 0
		opts.Stream = func(_ int, tokens []int) { streamed, firstAt = append(streamed, tokens...), cmp.Or(firstAt, calls) }

		got, err := search(ctx, scorer, p.prompt, opts)
		cancel()
		if cancelled := calls == cancelAt; cancelled != errors.Is(err, context.Canceled) || cancelled != (got.Reason == beam.Canceled) {
			t.Fatalf("%v: stopped as %v with %v", p, got.Reason, err)
		} else if cancelled && calls > 1 && seed%6 != 4 && seed%6 != 1 && len(got.Hypotheses) == 0 {
			t.Fatalf("%v: cancelling lost the best so far", p)
		}
		p.checkHypotheses(t, got.Hypotheses)
		if len(got.Hypotheses) > 0 && !slices.Equal(streamed, got.Hypotheses[0].Tokens) {
			t.Fatalf("%v: streamed %v, returned %v", p, streamed, got.Hypotheses[0].Tokens)
		}
		if firstAt > 0 && firstAt < calls {
			early++
		}
	}
	if early < int(seeds(200)) {
		t.Errorf("only %d searches streamed before their end", early)
	}
}

func TestStreamDoesNotWaitForLosers(t *testing.T) {
	// Token 0 ends at once and leads the pool. Only the hypothesis of 1s can still beat it.
	var pieces [][]int
	_, err := beam.Search(t.Context(), table(-9, 0, -20), nil, beam.Options{
		Width: 3, NBest: 3, MaxLen: 4, MinLen: 3, EOS: []int{0}, Prefix: []int{2}, Raw: true,
		Stream: func(_ int, tokens []int) { pieces = append(pieces, slices.Clone(tokens)) },
	})
	if want := [][]int{{2}, {1}, {1, 1}}; err != nil || !reflect.DeepEqual(pieces, want) {
		t.Errorf("got %v and %v, want %v", pieces, err, want)
	}
}

// plainGroups is diverse beam search that sorts all candidates, for problems where nothing ends early.
func (p problem) plainGroups() (all []beam.Hypothesis) {
	type item struct {
		beam.Hypothesis
		debt float64
	}
	groups := slices.Repeat([][]item{{{}}}, p.opts.Groups)
	for range p.opts.MaxLen {
		penalty := make([]float64, p.model.vocab)
		for g, live := range groups {
			var next []item
			for _, parent := range live {
				for _, h := range p.children(parent.Hypothesis) {
					next = append(next, item{h, parent.debt + penalty[h.Tokens[len(h.Tokens)-1]]})
				}
			}
			slices.SortStableFunc(next, func(a, b item) int { return cmp.Compare(b.LogProb-b.debt, a.LogProb-a.debt) })
			groups[g] = next[:min(len(next), p.opts.Width/p.opts.Groups)]
			for _, chosen := range groups[g] {
				penalty[chosen.Tokens[len(chosen.Tokens)-1]] += p.opts.Diversity
			}
		}
	}
	for _, chosen := range slices.Concat(groups...) {
		all = append(all, chosen.Hypothesis)
	}
	return slices.CompactFunc(best(all, len(all)), sameHypothesis)
}

func TestGroupsEqualPlainGroups(t *testing.T) {
	for seed := range seeds(150) {
		p := problem{model: randomModel{seed: seed, vocab: 8, spread: 2, delta: float64(seed%2) / 16}}
		p.opts = beam.Options{Width: 6, NBest: 6, MaxLen: 5, Groups: []int{2, 3, 6}[seed%3], Diversity: float64(1+seed%5) / 3}
		got, err := beam.Search(t.Context(), p.model.fused(t), nil, p.opts)
		p.expect(t, got, err, p.plainGroups())
	}
}

func TestExactReturnsForChildrenItLeftOut(t *testing.T) {
	// Flat rows give a weak bound, so a node has more promising children than are stacked at once.
	const vocab, target = 700, 650
	scorer := beam.Adjust(table(make([]float32, vocab)...), func(r beam.Row, logProbs []float32) error {
		if slices.Equal(r.Tokens, []int{target}) {
			logProbs[7] = 0
		}
		return nil
	})
	got, err := beam.Exact(t.Context(), scorer, nil, beam.Options{MaxLen: 2})
	if err != nil || got.Reason != beam.Proven || !slices.Equal(got.Hypotheses[0].Tokens, []int{target, 7}) || got.Rows > vocab+10 {
		t.Errorf("got %+v and %v", got, err)
	}
	got, err = beam.Exact(t.Context(), scorer, nil, beam.Options{MaxLen: 2, MaxCalls: 20})
	if err != nil || got.Reason != beam.OutOfCalls || got.Steps != 20 || len(got.Hypotheses[0].Tokens) != 2 {
		t.Errorf("with a budget, got %+v and %v", got, err)
	}
}

func TestSparseEqualsFullRows(t *testing.T) {
	for seed := range seeds(300) {
		p, search := anyStrategy(seed)
		if p.model.holes = 0.3; seed%6 == 1 {
			search = beam.Search
		}
		p.opts.Raw = seed%5 < 2
		sparse := func() beam.Scorer {
			return beam.Sparse(p.model.vocab, func(_ context.Context, rows []beam.Row) ([][]beam.Choice, error) {
				lists := make([][]beam.Choice, len(rows))
				for i, row := range rows {
					for token, x := range slices.Backward(p.model.logits(row.Tokens)) {
						if x != never {
							lists[i] = append(lists[i], beam.Choice{Token: token, LogProb: x - 40})
						}
					}
				}
				return lists, nil
			})
		}
		relu := debias.New(p.model.delta)
		want, _ := search(t.Context(), relu.Wrap(beam.ScorerFunc(sparse().Score)), p.prompt, p.opts)
		got, err := search(t.Context(), relu.Wrap(sparse()), p.prompt, p.opts)
		p.expect(t, got, err, want.Hypotheses)
	}
}

func TestEnsembleAndFusion(t *testing.T) {
	a, b := problem{model: randomModel{seed: 1, vocab: 90, spread: 3, holes: 0.2}}, problem{model: randomModel{seed: 2, vocab: 90, spread: 1, holes: 0.2}}
	unused := beam.Member{Scorer: table(0)}
	rows := []beam.Row{{Parent: -1, Tokens: []int{1}}, {Parent: -1, Tokens: []int{2, 3}}}
	for name, c := range map[string]struct {
		combine func(...beam.Member) beam.Scorer
		weight  float64
		want    func(x, y float64) float64
	}{
		"ensemble": {beam.Ensemble, 3, func(x, y float64) float64 { return math.Log(math.Exp(x)/4 + 3*math.Exp(y)/4) }},
		"fusion":   {beam.Fusion, 0.3, func(x, y float64) float64 { return x + 0.3*y }},
		"contrast": {beam.Fusion, -0.3, func(x, y float64) float64 { return x + min(-0.3*y, y+1e9) }},
	} {
		got, err := c.combine(unused, beam.Member{Scorer: a.model.fused(t), Weight: 1}, beam.Member{Scorer: b.model.fused(t), Weight: c.weight}).Score(t.Context(), rows)
		if err != nil {
			t.Fatal(err)
		}
		for i, row := range rows {
			x, y := a.step(row.Tokens), b.step(row.Tokens)
			for token := range x {
				if got, want := float64(got[90*i+token]), c.want(x[token], y[token]); got != want && !(math.Abs(got-want) < 1e-5) {
					t.Fatalf("%s: row %d, token %d: got %v, want %v", name, i, token, got, want)
				}
			}
		}
	}
}

func TestPerInput(t *testing.T) {
	got, err := beam.SearchBatch(t.Context(), table(0, 1, 2), make([][]int, 3), beam.Options{
		PerInput: func(input int, opts *beam.Options) { opts.MaxLen, opts.Prefix = input+1, []int{input} },
	})
	for input, want := range [][]int{{0}, {1, 2}, {2, 2, 2}} {
		if err != nil || !slices.Equal(got[input].Hypotheses[0].Tokens, want) {
			t.Fatalf("input %d: got %v and %v, want %v", input, got, err, want)
		}
	}
}

func TestScoreGoesOnAfterAnImpossibleToken(t *testing.T) {
	s := debias.New(0.1).Wrap(table(float32(math.Log(0.05)), float32(math.Log(0.35)), float32(math.Log(0.6))))
	got, err := beam.ScoreBatch(t.Context(), s, make([][]int, 3), [][]int{{2, 0, 1}, {}, slices.Repeat([]int{2}, 300)}, beam.Options{})
	if err != nil || !slices.EqualFunc(got[0].TokenLogProbs, []float64{math.Log(2.0 / 3), math.Inf(-1), math.Log(1.0 / 3)}, near) ||
		len(got[1].Tokens) != 0 || !near(got[2].LogProb, 300*math.Log(2.0/3)) {
		t.Errorf("got %v and %v", got, err)
	}
}

func TestPenalizeLogits(t *testing.T) {
	// Halving the logit 20 puts token 0 behind. Doubling its log-probability, -0.05, does not.
	for _, c := range []struct {
		opts beam.Options
		want int
	}{
		{beam.Options{Width: 1}, 0},
		{beam.Options{Width: 1, PenalizeLogits: true}, 1},
		{beam.Options{Sampling: &beam.Sampling{TopK: 1}, PenalizeLogits: true}, 1},
		{beam.Options{Width: 2, PenalizeLogits: true}, 0},
	} {
		c.opts.MaxLen, c.opts.RepetitionPenalty = 1, 2
		got, err := beam.Search(t.Context(), table(20, 17), []int{0, 0}, c.opts)
		want := []float64{-2 * math.Log1p(math.Exp(-3)), -math.Log1p(math.Exp(-7))}[c.want]
		if err != nil || got.Hypotheses[0].Tokens[0] != c.want || math.Abs(got.Hypotheses[0].LogProb-want) > 1e-6 {
			t.Errorf("%+v: got %v and %v", c.opts, got, err)
		}
	}
}

func TestALongPhraseWaitsForItsPlace(t *testing.T) {
	// The model would say 1 1 1 1 1 1 and then the phrase, which has more banks than the beam has places.
	want := []int{1, 1, 1, 1, 1, 1, 2, 3, 4, 5, 6, 0}
	model := beam.Adjust(table(make([]float32, 8)...), func(r beam.Row, logProbs []float32) error {
		if at := len(r.Tokens); at < len(want) && slices.Equal(r.Tokens, want[:at]) {
			logProbs[want[at]] += 6
		}
		return nil
	})
	got, err := beam.Search(t.Context(), model, nil, beam.Options{Width: 3, EOS: []int{0}, MaxLen: 30, Required: [][]int{want[6:11]}})
	if err != nil || !slices.Equal(got.Hypotheses[0].Tokens, want) {
		t.Errorf("got %v and %v, want %v", got.Hypotheses, err, want)
	}
}
