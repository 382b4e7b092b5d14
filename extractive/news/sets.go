package news

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/plumb/plumb/internal/train/nn"
)

const (
	candidateCount = 10 // sets are made of this many sentences, those of highest affinity
	maxSet         = 4  // the largest set that the ranker judges
	setFeatures    = overlapFeatures + maxSet + 4
)

// rank returns a score for each set, whose members are in ascending order. Within
// a document, a difference of scores forecasts rewardScale times that of rewards.
func (r *reading) rank(sets [][]int) nn.Node {
	t, n := &r.tape, layers
	input := nn.Node{Matrix: t.Zeros(len(sets), setFeatures)}
	for i, set := range sets {
		row := input.Row(i)
		r.forecast.overlap(&r.article, set).describe(row, r.forecast.length)
		row[overlapFeatures+len(set)-1] = 1
		neighbours := 0
		for k := 1; k < len(set); k++ {
			if set[k] == set[k-1]+1 {
				neighbours++
			}
		}
		first, last := set[0], set[len(set)-1]
		copy(row[overlapFeatures+maxSet:], []float32{float32(neighbours), logCount(first), logCount(last) - 1, logCount(last-first) - 1})
	}

	hidden := t.Linear(n.set, input)
	for k := range maxSet {
		kth := make([]int32, len(sets))
		for i, set := range sets {
			kth[i] = -1
			if k < len(set) {
				kth[i] = int32(set[k])
			}
		}
		hidden = t.Spread(hidden, r.members, kth)
	}
	return t.Linear(n.score, t.ReLU(t.Linear(n.setHidden, t.ReLU(hidden))))
}

// distinct returns up to limit sentences by falling affinity, without those that
// have no words or the very terms of one before them in that order.
func (r *reading) distinct(limit int) []int {
	logits := r.affinityLogits.Data
	order := make([]int, len(logits))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(logits[j], logits[i]), i-j) })

	kept := order[:0]
	seen := map[string]bool{"": true}
	var key []byte
	for _, s := range order {
		if len(kept) == limit {
			break
		}
		key = r.appendWording(key[:0], s)
		if !seen[string(key)] {
			seen[string(key)], kept = true, append(kept, s)
		}
	}
	return kept
}

func (a *article) appendWording(dst []byte, sentence int) []byte {
	from, to := a.span(sentence)
	for _, term := range a.term[from:to] {
		dst = append(dst, byte(term), byte(term>>8), byte(term>>16))
	}
	return dst
}

// subsets returns the subsets of the given size, each in the order of candidates.
func subsets(candidates []int, size int) [][]int {
	sets := make([][]int, combin.Binomial(len(candidates), size))
	members := make([]int, size*len(sets))
	generator := combin.NewCombinationGenerator(len(candidates), size)
	for i := 0; generator.Next(); i++ {
		sets[i] = generator.Combination(members[i*size:][:size:size])
		for k, c := range sets[i] {
			sets[i][k] = candidates[c]
		}
	}
	return sets
}

// A ranking is every set of one size that the candidates make, with its score.
type ranking struct {
	sets   [][]int
	scores []float32
	best   int // the first of the highest
}

// rankAll ranks the sets of n sentences, or of all the candidates if they are
// fewer. It remembers its answers until the next document. n is from 1 to maxSet.
func (r *reading) rankAll(n int) *ranking {
	all := &r.rankings[n]
	if all.sets == nil {
		candidates := r.distinct(candidateCount)
		slices.Sort(candidates)
		all.sets = subsets(candidates, min(n, len(candidates)))
		all.scores = r.rank(all.sets).Data
		for i, score := range all.scores {
			if score > all.scores[all.best] {
				all.best = i
			}
		}
	}
	return all
}

// best returns the set of n sentences that the ranker prefers, or with n of 0
// the set of any size. n is at most maxSet.
func (r *reading) best(n int) []int {
	winner := r.rankAll(max(n, 1))
	for size := 2; n == 0 && size <= maxSet; size++ {
		if all := r.rankAll(size); all.scores[all.best] > winner.scores[winner.best] {
			winner = all
		}
	}
	return slices.Clone(winner.sets[winner.best])
}

// choose is best for any n. Beyond maxSet it goes on by falling affinity, and
// leaves for last the sentences that mostly repeat those already taken.
func (r *reading) choose(n int) []int {
	set := r.best(min(n, maxSet))
	if n <= maxSet {
		return set
	}
	covered, wordings := make([]bool, len(r.terms)), map[string]bool{}
	cover := func(s int) {
		from, to := r.span(s)
		for _, term := range r.term[from:to] {
			covered[term] = true
		}
	}
	for _, s := range set {
		cover(s)
		wordings[string(r.appendWording(nil, s))] = true
	}
	var stale []int
	for _, s := range r.distinct(len(r.ends)) {
		var all, fresh float32
		from, to := r.span(s)
		for _, term := range r.term[from:to] {
			all += r.terms[term].rarity
			fresh += r.terms[term].rarity * flag(!covered[term])
		}
		switch {
		case wordings[string(r.appendWording(nil, s))]:
		case 2*fresh < all:
			stale = append(stale, s)
		default:
			cover(s)
			set = append(set, s)
		}
	}
	set = append(set, stale...)
	set = set[:min(n, len(set))]
	slices.Sort(set)
	return set
}
