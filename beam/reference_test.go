package beam_test

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/plumb/plumb/beam"
)

// This file states the rules a second time, in float64 and as plainly as possible.

func contains(text, phrase []int) bool {
	for i := range text {
		if len(text)-i >= len(phrase) && slices.Equal(text[i:i+len(phrase)], phrase) {
			return true
		}
	}
	return false
}

func (p problem) permits(output []int, token int) bool {
	o, before := p.opts, slices.Concat(p.prompt, output)
	after := slices.Concat(before, []int{token})
	last := func(n int) []int { return after[max(0, len(after)-n):] }
	repeats := func(n int, text []int) bool { return n > 0 && len(after) >= n && contains(text, last(n)) }
	switch {
	case slices.Contains(o.EOS, token) && len(output)+1 < o.MinLen,
		len(output) == len(o.Prefix) && slices.Contains(o.BannedFirst, token),
		slices.ContainsFunc(o.Banned, func(s []int) bool { return slices.Equal(last(len(s)), s) }),
		repeats(o.NoRepeat, before), repeats(o.NoCopy, o.Source):
		return false
	}
	return p.constraintPermits(output, token) && (o.Allow == nil || slices.Contains(o.Allow(beam.Row{Tokens: before}, nil), token))
}

// stateAfter returns the state of the Constraint, and false at a dead end.
func (p problem) stateAfter(output []int) (beam.Constraint, bool) {
	state := p.opts.Constraint
	for i := 0; state != nil && i < len(output) && !slices.Contains(p.opts.EOS, output[i]); i++ {
		if state = state.Next(output[i]); state == nil {
			return nil, false
		}
	}
	return state, true
}

func (p problem) constraintPermits(output []int, token int) bool {
	state, _ := p.stateAfter(output)
	return state == nil || len(output) < len(p.opts.Prefix) || state.(automaton).permits(token, p.opts.MaxLen-len(output))
}

func (p problem) done(output []int) bool {
	return p.opts.Done != nil && len(output) > len(p.opts.Prefix) && p.opts.Done(beam.Row{Tokens: output})
}

func (p problem) lacksPhrase(output []int) bool {
	has := func(phrase []int) bool { return contains(output, phrase) }
	return slices.ContainsFunc(p.opts.Required, func(phrase []int) bool { return !has(phrase) }) ||
		slices.ContainsFunc(p.opts.RequiredAny, func(forms [][]int) bool { return !slices.ContainsFunc(forms, has) })
}

func normalized(weights []float64) []float64 {
	sum := 0.0
	for _, w := range weights {
		sum += w
	}
	for i := 0; i < len(weights) && sum > 0; i++ {
		weights[i] /= sum
	}
	return weights
}

// step returns what each token adds to the log-probability of output.
func (p problem) step(output []int) []float64 {
	o, tokens := p.opts, slices.Concat(p.prompt, output)
	probs, rectified := make([]float64, p.model.vocab), make([]float64, p.model.vocab)
	for token, x := range p.model.logits(tokens) {
		probs[token] = math.Exp(float64(x))
	}
	left := false
	for token, prob := range normalized(probs) {
		rectified[token] = max(0, prob-p.model.delta)
		left = left || rectified[token] > 0 && p.permits(output, token)
	}
	if left {
		probs = normalized(rectified)
	}

	forced := -1
	if len(output) < len(o.Prefix) {
		forced = o.Prefix[len(output)]
	} else if o.ForceEOS && len(output)+1 == o.MaxLen {
		forced = o.EOS[0]
	}
	logProbs, sum := make([]float64, len(probs)), 0.0
	for token, prob := range probs {
		x := math.Log(prob) + o.Bias[token]
		for _, s := range o.SequenceBias {
			if after := slices.Concat(tokens, []int{token}); slices.Equal(after[max(0, len(after)-len(s.Tokens)):], s.Tokens) {
				x += s.Bias
			}
		}
		if o.RepetitionPenalty != 0 && slices.Contains(tokens, token) {
			x *= math.Pow(o.RepetitionPenalty, -math.Copysign(1, x))
		}
		if forced >= 0 || !p.permits(output, token) {
			x = math.Inf(-1)
		}
		if token != forced || !p.constraintPermits(output, token) {
			logProbs[token] = x
		}
		sum += math.Exp(logProbs[token])
	}
	for token := 0; o.Renormalize && sum > 0 && token < len(probs); token++ {
		logProbs[token] -= math.Log(sum)
	}
	return logProbs
}

func (p problem) score(logProb float64, length int) float64 {
	o, n := p.opts, float64(length)
	return logProb/math.Pow(n, o.LengthPenalty)/math.Pow((5+n)/6, o.GNMTPenalty) + o.WordReward*n
}

// children returns the possible continuations of h by one token.
func (p problem) children(h beam.Hypothesis) (children []beam.Hypothesis) {
	for token, logProb := range p.step(h.Tokens) {
		tokens := slices.Concat(h.Tokens, []int{token})
		if _, alive := p.stateAfter(tokens); alive && !math.IsInf(logProb, -1) {
			children = append(children, beam.Hypothesis{
				Tokens:        tokens,
				TokenLogProbs: slices.Concat(h.TokenLogProbs, []float64{logProb}),
				LogProb:       h.LogProb + logProb,
				Score:         p.score(h.LogProb+logProb, len(h.Tokens)+1),
				Finished:      slices.Contains(p.opts.EOS, token) || p.done(tokens),
			})
		}
	}
	return children
}

func (p problem) ended(h beam.Hypothesis) bool { return h.Finished || len(h.Tokens) == p.opts.MaxLen }

func best(hyps []beam.Hypothesis, n int) []beam.Hypothesis {
	slices.SortStableFunc(hyps, func(a, b beam.Hypothesis) int { return cmp.Compare(b.Score, a.Score) })
	return hyps[:min(n, len(hyps))]
}

// enumerate returns every output that continues h.
func (p problem) enumerate(h beam.Hypothesis) (all []beam.Hypothesis) {
	for _, child := range p.children(h) {
		if !p.ended(child) {
			all = append(all, p.enumerate(child)...)
		} else if !p.lacksPhrase(child.Tokens) {
			all = append(all, child)
		}
	}
	return all
}

// plainSearch sorts all candidates in each step. Under StopSafe it never stops early.
func (p problem) plainSearch() []beam.Hypothesis {
	o, live, leaderEnded := p.opts, []beam.Hypothesis{{}}, false
	var ended []beam.Hypothesis
	for len(live) > 0 {
		var candidates []beam.Hypothesis
		for _, h := range live {
			candidates = append(candidates, p.children(h)...)
		}
		slices.SortStableFunc(candidates, func(a, b beam.Hypothesis) int { return cmp.Compare(b.LogProb, a.LogProb) })
		live = nil
		for rank, c := range candidates {
			if p.ended(c) && rank < o.Width {
				ended, leaderEnded = append(ended, c), leaderEnded || rank == 0
			} else if !p.ended(c) && len(live) < o.Width {
				live = append(live, c)
			}
		}
		if len(live) > 0 && p.peerStops(ended, live[0], leaderEnded) {
			break
		}
	}
	return best(ended, o.NBest)
}

func (p problem) peerStops(ended []beam.Hypothesis, leader beam.Hypothesis, leaderEnded bool) bool {
	o := p.opts
	full := len(ended) >= o.Width
	switch {
	case o.Stop == beam.StopSafe:
		return false
	case o.Width == 1:
		return full
	case o.Stop == beam.StopHeuristic:
		return full && leader.Score <= best(ended, o.Width)[o.Width-1].Score
	case o.Stop == beam.StopNever:
		return false // like StopSafe, it only saves time
	case o.Stop == beam.StopCTranslate2 && o.LengthPenalty == 0 && o.GNMTPenalty == 0 && o.WordReward == 0:
		return leaderEnded && len(ended) >= o.NBest
	}
	return float64(len(ended)) >= math.Round(float64(o.Width)*cmp.Or(o.Patience, 1))
}

// near allows for float32, whose error the rectifier magnifies just above delta.
func near(a, b float64) bool {
	return a == b || math.Abs(a-b) <= 2e-3*max(1, min(math.Abs(a), math.Abs(b)))
}

func sameHypothesis(a, b beam.Hypothesis) bool {
	return slices.Equal(a.Tokens, b.Tokens) && a.Finished == b.Finished && near(a.LogProb, b.LogProb) &&
		near(a.Score, b.Score) && slices.EqualFunc(a.TokenLogProbs, b.TokenLogProbs, near)
}

// expect fails unless a search gave want, or ErrNoHypothesis where want is empty.
func (p problem) expect(t *testing.T, got beam.Result, err error, want []beam.Hypothesis) {
	t.Helper()
	if (err != nil) != (len(want) == 0) || err != nil && !errors.Is(err, beam.ErrNoHypothesis) {
		t.Fatalf("%v:\nerror %v, want %d hypotheses", p, err, len(want))
	}
	if !slices.EqualFunc(got.Hypotheses, want, sameHypothesis) {
		t.Fatalf("%v:\n got %v\nwant %v", p, got.Hypotheses, want)
	}
}
