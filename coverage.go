package plumb

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/compute/logits"
)

// A search among choices sees only a few of them, so their total probability, and
// the likeliest, are found afterwards.
//
// There may be millions. But choices that begin alike have, together, at most the
// probability of that beginning. So one choice is scored from each of the likeliest groups,
// the rest of the group falls into smaller ones, and this ends when all that is left is negligible.

const (
	// negligible is the share of the total that may be left unscored.
	negligible = 1e-3
	// So few choices are all scored at once.
	fewChoices = 16
)

// A tally adds up the probabilities of one job's choices.
type tally struct {
	choices  [][]int
	logProbs map[int]float64 // by choice, of those that were scored
	total    float64         // the logarithm of their sum
	groups   []group         // the others
}

// A group is the choices from one index to before another, which share their first tokens.
type group struct {
	from, to int
	shared   int     // tokens
	bound    float64 // on the logarithm of their total
}

func newTally(choices [][]int) *tally {
	t := &tally{choices: choices, logProbs: map[int]float64{}, total: math.Inf(-1)}
	if len(choices) > fewChoices {
		t.groups = []group{{from: 0, to: len(choices)}}
		return t
	}
	for i := range choices {
		t.groups = append(t.groups, t.alone(i))
	}
	return t
}

func (t *tally) alone(choice int) group { return group{from: choice, to: choice + 1} }

// take removes and returns the groups to look into next: none once the rest are negligible.
func (t *tally) take() []group {
	slices.SortStableFunc(t.groups, func(a, b group) int { return cmp.Compare(b.bound, a.bound) })
	needed, rest := len(t.groups), math.Inf(-1)
	for ; needed > 0; needed-- {
		rest = logits.LogAdd(rest, t.groups[needed-1].bound)
		if rest > t.total+math.Log(negligible) {
			break
		}
	}
	n := min(needed, usualBatchRows)
	taken := slices.Clone(t.groups[:n])
	t.groups = t.groups[n:]
	return taken
}

// branches returns the groups of g's choices that part from its first one after so many
// tokens. Each has as its bound the log-probability of its next token alone, from the row there.
func (t *tally) branches(g group, at int, logProbs []float32) []group {
	first := t.choices[g.from]
	endOfRun := func(from, shared int) int {
		start := t.choices[from][:shared]
		return from + sort.Search(g.to-from, func(i int) bool {
			other := t.choices[from+i]
			return len(other) < shared || !slices.Equal(other[:shared], start)
		})
	}
	var found []group
	for from, end := endOfRun(g.from, at+1), endOfRun(g.from, len(first[:at])); from < end; {
		to := endOfRun(from, at+1)
		bound := logProbs[t.choices[from][at]]
		if bound == logits.Impossible {
			bound = leastPossible(logProbs) // a server may not have listed it
		}
		found = append(found, group{from: from, to: to, shared: at + 1, bound: float64(bound)})
		from = to
	}
	return found
}

func leastPossible(logProbs []float32) float32 {
	least := float32(0)
	for _, logProb := range logProbs {
		if logProb != logits.Impossible {
			least = min(least, logProb)
		}
	}
	return least
}

// record notes the score of a group's first choice, and the groups that parted from it on the way.
func (t *tally) record(g group, h beam.Hypothesis, branches []group) {
	if _, known := t.logProbs[g.from]; !known {
		t.logProbs[g.from] = h.LogProb
		t.total = logits.LogAdd(t.total, h.LogProb)
	}
	for _, b := range branches {
		for _, logProb := range h.TokenLogProbs[:b.shared-1] {
			b.bound += logProb
		}
		t.groups = append(t.groups, b)
	}
}

// indexOf returns the choice that a search's output is. One that was cut off is none.
func (t *tally) indexOf(output []int) (int, bool) {
	return slices.BinarySearchFunc(t.choices, output, slices.Compare)
}

// tallyChoices gives each job that has found choices their probabilities, and the total of all.
func (r *runner) tallyChoices(ctx context.Context, s *session) error {
	tallies := make([]*tally, len(s.jobs))
	next := make([][]group, len(s.jobs))
	for i, j := range s.jobs {
		if j.choices == nil || len(j.found.Hypotheses) == 0 {
			continue
		}
		t := newTally(j.choices.outputs)
		tallies[i], next[i] = t, t.take()
		for _, h := range j.found.Hypotheses {
			if choice, ok := t.indexOf(h.Tokens); ok && !slices.Contains(next[i], t.alone(choice)) {
				next[i] = append(next[i], t.alone(choice))
			}
		}
	}
	for slices.ContainsFunc(next, func(groups []group) bool { return len(groups) > 0 }) {
		if err := r.scoreGroups(ctx, s, tallies, next); err != nil {
			return err
		}
		for i, t := range tallies {
			if t != nil {
				next[i] = t.take()
			}
		}
	}
	for i, t := range tallies {
		s.jobs[i].tally = t
	}
	return r.addMissedChoices(ctx, s)
}

// likeliest returns the n likeliest of the choices that were scored.
func (t *tally) likeliest(n int) [][]int {
	scored := slices.Sorted(maps.Keys(t.logProbs))
	slices.SortStableFunc(scored, func(a, b int) int { return cmp.Compare(t.logProbs[b], t.logProbs[a]) })
	var best [][]int
	for _, choice := range scored[:min(n, len(scored))] {
		best = append(best, t.choices[choice])
	}
	return best
}

// addMissedChoices lets the likeliest choices that a search passed over compete with those that it found.
func (r *runner) addMissedChoices(ctx context.Context, s *session) error {
	var missed []givenOutput
	for i, j := range s.jobs {
		if j.tally == nil || j.search.Sampling != nil || j.search.Groups > 1 {
			continue
		}
		for _, choice := range j.tally.likeliest(max(1, j.search.NBest)) {
			isChoice := func(h beam.Hypothesis) bool { return slices.Equal(h.Tokens, choice) }
			if !slices.ContainsFunc(j.found.Hypotheses, isChoice) {
				missed = append(missed, givenOutput{job: i, tokens: choice, opts: j.search})
			}
		}
	}
	scored, err := r.score(ctx, s, missed, nil)
	if err != nil {
		return err
	}
	for i, h := range scored {
		j := s.jobs[missed[i].job]
		if math.IsInf(h.LogProb, -1) { // another of the options rules it out
			continue
		}
		all := append(j.found.Hypotheses, h)
		slices.SortStableFunc(all, func(a, b beam.Hypothesis) int { return cmp.Compare(b.Score, a.Score) })
		j.found.Hypotheses = all[:min(len(all), max(1, j.search.NBest))]
	}
	return nil
}

// scoreGroups scores the first choice of some groups, which are listed by job.
func (r *runner) scoreGroups(ctx context.Context, s *session, tallies []*tally, byJob [][]group) error {
	var outputs []givenOutput
	var groups []group
	for i, ofJob := range byJob {
		for _, g := range ofJob {
			o := s.jobs[i].search
			opts := beam.Options{MaxLen: o.MaxLen, EOS: o.EOS, Raw: o.Raw, Prefix: o.Prefix, Allow: o.Allow}
			outputs = append(outputs, givenOutput{job: i, tokens: tallies[i].choices[g.from], opts: opts})
			groups = append(groups, g)
		}
	}
	branches := make([][]group, len(outputs))
	scored, err := r.score(ctx, s, outputs, func(output, at int, logProbs []float32) {
		if g := groups[output]; at >= g.shared && g.to-g.from > 1 {
			branches[output] = append(branches[output], tallies[outputs[output].job].branches(g, at, logProbs)...)
		}
	})
	if err != nil {
		return err
	}
	for i, h := range scored {
		tallies[outputs[i].job].record(groups[i], h, branches[i])
	}
	return nil
}
