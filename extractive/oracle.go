package extractive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/text/words"
	"github.com/plumb/plumb/rouge"
)

// tripleLimit is how many of a document's sentences the triples are drawn from, as in the paper.
const tripleLimit = 100

// An Oracle is the Selector that may read the reference summary, and so shows
// how well extraction could do. Its measure is the papers' reward: the mean F
// of ROUGE-1, ROUGE-2 and summary-level ROUGE-L.
type Oracle struct {
	// Reference has a sentence a line. If it is empty, [Evaluate] and [Audit] supply each sample's own.
	Reference string
	// Unicode scores with ROUGE's Unicode profile, for text that is not English.
	// The default is the Perl profile with stemming, which reads only ASCII.
	Unicode bool
}

// Role returns [Ceiling].
func (Oracle) Role() Role { return Ceiling }

func (o Oracle) prepare(doc Document) (*rouge.Document, error) {
	if strings.TrimSpace(o.Reference) == "" {
		return nil, errors.New("extractive: the oracle needs a reference summary")
	}
	return prepareWith(scorerFor(o.Unicode), Sample{Document: doc, Reference: o.Reference}), nil
}

// Affinities returns the reward of each sentence alone.
func (o Oracle) Affinities(_ context.Context, doc Document) ([]float32, error) {
	scored, err := o.prepare(doc)
	if err != nil {
		return nil, err
	}
	affinities := make([]float32, scored.Len())
	for i := range affinities {
		affinities[i] = float32(scored.MeanF(i))
	}
	return affinities, nil
}

// Select returns the best of all triples of the first 100 sentences if n is 3,
// the earliest of equals. For any other n it adds, n times, the sentence of the
// whole document that raises the reward most; with n of 0, until none raises it.
//
// That search scores every sentence for each that it adds. Select refuses one in
// which the sentences, the picks and the words of a summary and the reference
// would multiply to more than 10^9, as 4,000 sentences do with a reference of 1,600 words.
func (o Oracle) Select(ctx context.Context, doc Document, n int) ([]int, error) {
	if n < 0 {
		return nil, fmt.Errorf("extractive: cannot select %d sentences", n)
	}
	scored, err := o.prepare(doc)
	if err != nil {
		return nil, err
	}
	switch {
	case n >= scored.Len():
		return upTo(scored.Len()), nil
	case n == 3:
		return o.bestTriple(ctx, doc, scored)
	}
	most, err := o.mostPicks(doc, n)
	if err != nil {
		return nil, err
	}
	set, err := greedySet(ctx, scored, scored.Len(), n, most+1)
	if len(set) > most {
		return nil, o.tooCostly(doc, most)
	}
	return set, err
}

// Pack takes the set of highest reward that fits, however short it is. It grows the best 64 sets of
// each size by every sentence, or fewer sets where that would be slow. So it tries every set of a
// short document, and of a long one may miss the very best. Its limit is that of [Oracle.Select].
func (o Oracle) Pack(ctx context.Context, doc Document, draft *Draft) error {
	const widest, patience = 64, 3 // sets, and sizes that bring no gain
	scored, err := o.prepare(doc)
	if err != nil {
		return err
	}
	most, err := o.mostPicks(doc, 1)
	if err != nil {
		return err
	}
	// The work of one set grows with the square of its picks, and a sentence has some 20 words.
	spare := most / (10 * (1 + min(draft.Words(), 2*words.Length(o.Reference))/20))
	width := max(1, min(spare*spare, widest))

	best := scoredSet{reward: -1}
	for level := []scoredSet{{}}; len(level) > 0 && len(level[0].set) < len(best.set)+patience; {
		if err := ctx.Err(); err != nil {
			return err
		}
		if len(level[0].set) > most {
			return o.tooCostly(doc, most)
		}
		level = grownSets(level, scored, draft, width)
		if len(level) > 0 && level[0].reward > best.reward {
			best = level[0]
		}
	}
	for _, i := range best.set {
		draft.Take(i)
	}
	return nil
}

type scoredSet struct {
	set    []int // ascending
	reward float64
}

// grownSets returns the best of the sets that fit and have one sentence more than one of level, best first.
func grownSets(level []scoredSet, scored *rouge.Document, draft *Draft, width int) []scoredSet {
	var grown []scoredSet
	for _, parent := range level {
		for i := range scored.Len() {
			at, has := slices.BinarySearch(parent.set, i)
			if has {
				continue
			}
			if set := slices.Insert(slices.Clone(parent.set), at, i); draft.Fits(set) {
				grown = append(grown, scoredSet{set, scored.MeanF(set...)})
			}
		}
	}
	slices.SortFunc(grown, func(a, b scoredSet) int {
		return cmp.Or(cmp.Compare(b.reward, a.reward), slices.Compare(a.set, b.set))
	})
	grown = slices.CompactFunc(grown, func(a, b scoredSet) bool { return slices.Equal(a.set, b.set) })
	return grown[:min(len(grown), width)]
}

// mostPicks returns how many picks the greedy search can afford. It fails if that
// is under n, or with n of 0 under what it takes to match the reference's length.
func (o Oracle) mostPicks(doc Document, n int) (int, error) {
	const maxWork = 1e9
	sentences, reference, length := float64(len(doc.Sentences)), float64(words.Length(o.Reference)), 1.0
	for _, s := range doc.Sentences {
		length += float64(words.Length(s.Text)) / sentences
	}
	// The root of sentences × picks × (picks × length + reference) = maxWork.
	most := max(1, int((math.Sqrt(reference*reference+4*length*maxWork/sentences)-reference)/(2*length)))
	if n > most || n == 0 && min(reference/length, sentences) > float64(most) {
		return 0, o.tooCostly(doc, most)
	}
	return most, nil
}

func (o Oracle) tooCostly(doc Document, most int) error {
	return fmt.Errorf("extractive: with %d sentences and a reference of %d words, the oracle's limit is %d picks; ask for no more sentences than that",
		len(doc.Sentences), words.Length(o.Reference), most)
}

// greedySet grows a set of n from the first limit sentences, and gives up at a size of most.
func greedySet(ctx context.Context, scored *rouge.Document, limit, n, most int) ([]int, error) {
	var set, trial []int
	reward := 0.0
	for len(set) < min(limit, most) && (n == 0 || len(set) < n) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		best, bestReward := 0, -1.0
		for i := range limit {
			if at, taken := slices.BinarySearch(set, i); !taken {
				trial = slices.Insert(append(trial[:0], set...), at, i)
				if r := scored.MeanF(trial...); r > bestReward {
					best, bestReward = i, r
				}
			}
		}
		if n == 0 && bestReward <= reward {
			break
		}
		set, reward = append(set, best), bestReward
		slices.Sort(set)
	}
	return set, nil
}

// bestTriple searches every triple, but scores only those that could match the best so far.
//
// An F score is twice the hits over the two lengths together. A set has no more
// hits than its sentences have apart, but for a bigram across each of the two
// joints, so the sentences' own hits and lengths bound the reward of a triple.
func (o Oracle) bestTriple(ctx context.Context, doc Document, scored *rouge.Document) ([]int, error) {
	n := min(scored.Len(), tripleLimit)
	best, err := greedySet(ctx, scored, n, 3, 3)
	if err != nil {
		return nil, err
	}
	bestReward := scored.MeanF(best...)

	type share struct{ hits, length float64 }
	shares := make([]share, n)
	scorer := scorerFor(o.Unicode)
	reference := len(scorer.Tokens(o.Reference))
	for i := range shares {
		s := scored.Score(i)
		hits := (s.Rouge1.Recall+s.RougeLsum.Recall)*float64(reference) + s.Rouge2.Recall*float64(reference-1)
		shares[i] = share{hits, float64(len(scorer.Tokens(doc.Sentences[i].oneLine())))}
	}
	const (
		joints = 2
		slack  = 1e-3 // covers the Perl profile's rounding to five places
	)
	for i := range n {
		for j := i + 1; j < n; j++ {
			hits := shares[i].hits + shares[j].hits + joints
			length := shares[i].length + shares[j].length + float64(reference-2) // in bigrams, the shorter measure
			for k := j + 1; k < n; k++ {
				if 2*(hits+shares[k].hits) < 3*(bestReward-slack)*(length+shares[k].length) {
					continue
				}
				triple := [3]int{i, j, k}
				if r := scored.MeanF(triple[:]...); r > bestReward || r == bestReward && slices.Compare(triple[:], best) < 0 {
					bestReward = r
					copy(best, triple[:])
				}
			}
		}
	}
	return best, nil
}

// upTo returns 0, 1, ..., n-1.
func upTo(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}
