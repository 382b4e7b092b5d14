package ranker

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/rouge"
)

// The weights of the losses. Those on terms and pairs are sums over the document.
const (
	termWeight     = 0.05
	pairWeight     = 0.05
	affinityWeight = 1
	rankWeight     = 2
)

// rewardScale brings the differences between sets' rewards to about unit size.
const rewardScale = 10

// label fills terms and pairs as a forecast that knew the reference would, and
// returns the reference's length.
func (a *article) label(lexicon Lexicon, reference string, terms, pairs []float32) (length int) {
	clear(terms)
	clear(pairs)
	previous := int32(-1)
	for a.scanner.Reset(reference); a.scanner.Next(); length++ {
		term := a.stems.ID(lexicon.LookUp(&a.scanner).Stem)
		if int(term) < len(a.terms) {
			levels := terms[term*termLevels:][:termLevels]
			if k := slices.Index(levels, 0); k >= 0 {
				levels[k] = 1
			}
		}
		if place := *a.pairIDs.slot(a.pairs, phrase{previous, term}); place > 0 {
			pairs[place-1] = 1
		}
		previous = term
	}
	return length
}

// forecastLoss sets the gradient of the cross-entropy of the forecast against
// the reference, and of the squared error of its log length. It returns that length.
func (r *Reading) forecastLoss(reference string) (length int) {
	terms, pairs := r.termChances.Grad.Data, r.pairChances.Grad.Data
	length = r.label(r.model.Lexicon, reference, terms, pairs)
	vec.Sub(terms, r.termChances.Data, terms)
	vec.Sub(pairs, r.pairChances.Data, pairs)
	vec.Affine(terms, terms, termWeight, 0)
	vec.Affine(pairs, pairs, pairWeight, 0)
	r.logLength.Grad.Data[0] = r.logLength.Data[0] - (ln(max(length, 1)) - ln(typicalReference))
	return length
}

// affinityLoss adds the gradient of the lead-bias paper's KL loss. The target is
// in proportion to each sentence's squared reward, which stresses the best ones.
func (r *Reading) affinityLoss(rewards *rouge.Document) {
	target := r.tape.Matrix(1, len(r.ends)).Data
	for s := range target {
		reward := float32(rewards.MeanF(s))
		target[s] = reward * reward
	}
	total := vec.Sum(target)
	if total == 0 {
		return
	}
	gradient := r.affinityLogits.Grad.Data
	vec.Softmax(gradient, r.affinityLogits.Data)
	vec.Axpy(gradient, -1/total, target)
	vec.Affine(gradient, gradient, affinityWeight, 0)
}

// How many sets of each size a training step ranks.
var (
	usualSets  = [MaxSet + 1]int{1: 4, 2: 16, 3: 56, 4: 16}
	singleSets = [MaxSet + 1]int{1: 24, 2: 4, 3: 2, 4: 1}
)

// isOneSentence reports whether a reference of that length is one line, and not a paragraph.
func (a *article) isOneSentence(reference string, length int) bool {
	return !strings.Contains(strings.TrimSpace(reference), "\n") && 2*length*len(a.ends) < 5*len(a.word)
}

// rankLoss draws sets of the candidates, and adds the gradient of the squared
// error of their scores, after the document's mean error is taken out.
func (r *Reading) rankLoss(rewards *rouge.Document, setsBySize [MaxSet + 1]int, rng *rand.Rand) {
	candidates := r.distinct(candidateCount)
	var sets [][]int
	for size := 1; size <= min(MaxSet, len(candidates)); size++ {
		for range setsBySize[size] {
			for k := range size {
				other := k + rng.IntN(len(candidates)-k)
				candidates[k], candidates[other] = candidates[other], candidates[k]
			}
			set := slices.Clone(candidates[:size])
			slices.Sort(set)
			sets = append(sets, set)
		}
	}
	scores := r.rank(sets)
	truth := r.tape.Matrix(1, len(sets)).Data
	for i, set := range sets {
		truth[i] = rewardScale * float32(rewards.MeanF(set...))
	}
	errors, n := scores.Grad.Data, float32(len(sets))
	vec.Sub(errors, scores.Data, truth)
	vec.Affine(errors, errors, rankWeight/n, -rankWeight/n*vec.Sum(errors)/n)
}
