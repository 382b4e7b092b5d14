package ranker

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/plumb/plumb/internal/train/nn"
)

// MaxSet is the largest set that the ranker judges.
const MaxSet = 4

const (
	candidateCount = 10 // sets are made of this many sentences, those of highest affinity
	setFeatures    = overlapFeatures + MaxSet + 4
)

// rank returns a score for each set, whose members are in ascending order. Within
// a document, a difference of scores forecasts rewardScale times that of rewards.
func (r *Reading) rank(sets [][]int) nn.Node {
	t, n := &r.tape, r.model.Network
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
		copy(row[overlapFeatures+MaxSet:],
			[]float32{float32(neighbours), logCount(first), logCount(last) - 1, logCount(last-first) - 1})
	}
	r.hidePlaces(input.Matrix, setPlaces)

	hidden := t.Linear(n.set, input)
	for k := range MaxSet {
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

func upTo(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}

// falling returns the indices of the values from the highest down, the first of equals first.
func falling(values []float32) []int {
	order := upTo(len(values))
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(values[j], values[i]), i-j) })
	return order
}

// distinct returns up to limit sentences by falling affinity, without those that
// have no words or the very terms of one before them in that order.
func (r *Reading) distinct(limit int) []int {
	order := falling(r.affinityLogits.Data)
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

// A ranking is some sets of one size, with their scores.
type ranking struct {
	sets   [][]int
	scores []float32
	best   int // the first of the highest
	// The first so many are all that the candidates make, and the rest each hold a reserve.
	ofCandidates int
}

func (all *ranking) add(sets [][]int, scores []float32) {
	all.sets, all.scores = append(all.sets, sets...), append(all.scores, scores...)
	for i, score := range all.scores {
		if score > all.scores[all.best] {
			all.best = i
		}
	}
}

// rankAll ranks the sets of n sentences, or of all the candidates if they are
// fewer. It remembers its answers until the next document. n is from 1 to MaxSet.
func (r *Reading) rankAll(n int) *ranking {
	all := &r.rankings[n]
	if all.sets != nil {
		return all
	}
	best := r.distinct(candidateCount + r.model.Reserves)
	candidates := best[:min(candidateCount, len(best))]
	slices.Sort(candidates)
	sets := subsets(candidates, min(n, len(candidates)))
	all.add(sets, r.rank(sets).Data)
	all.ofCandidates = len(sets)
	sets = withReserves(all.sets[all.best], best[len(candidates):])
	if len(sets) > 0 {
		all.add(sets, r.rank(sets).Data)
	}
	return all
}

// withReserves returns the sets that differ from best by one of the reserves. A sentence
// that is weak alone may be the very one that the others lack.
func withReserves(best, reserves []int) (sets [][]int) {
	for k := range best {
		for _, s := range reserves {
			set := slices.Clone(best)
			set[k] = s
			slices.Sort(set)
			sets = append(sets, set)
		}
	}
	return sets
}

// best returns the set of n sentences that the ranker prefers, or with n of 0
// the set of any size. n is at most MaxSet.
func (r *Reading) best(n int) []int {
	winner := r.rankAll(max(n, 1))
	for size := 2; n == 0 && size <= MaxSet; size++ {
		if all := r.rankAll(size); all.scores[all.best] > winner.scores[winner.best] {
			winner = all
		}
	}
	return slices.Clone(winner.sets[winner.best])
}

// ranked returns the sets that best chooses among, best first.
func (r *Reading) ranked(n int) [][]int {
	var sets [][]int
	var scores []float32
	for size := 1; size <= MaxSet; size++ {
		if size != n && n != 0 {
			continue
		}
		// A size above the number of candidates gives the sets of the size before.
		if all := r.rankAll(size); n != 0 || len(all.sets[0]) == size {
			sets, scores = append(sets, all.sets...), append(scores, all.scores...)
		}
	}
	ranked := make([][]int, len(sets))
	for place, i := range falling(scores) {
		ranked[place] = sets[i]
	}
	return ranked
}

// choose is best for any n. Beyond the sets that are grown it goes on by falling affinity, and
// leaves for last the sentences that mostly repeat those already taken.
func (r *Reading) choose(n int) []int {
	set := r.best(min(n, MaxSet))
	if n <= MaxSet {
		return set
	}
	if grown := r.model.Network.sizes.Grown; grown > MaxSet {
		set = r.grow(set, min(n, grown))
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
			fresh += r.terms[term].rarity * indicator(!covered[term])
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
