package news

import (
	"math"

	"github.com/plumb/plumb/internal/scratch"
	"github.com/plumb/plumb/internal/vec"
)

// A forecast is the network's guess at the reference summary. It gives the
// ROUGE that a set of sentences can expect, with repetition counted as ROUGE does.
type forecast struct {
	terms  []float32 // at term*termLevels+k: the chance that the reference has it more than k times
	pairs  []float32 // the chance that the reference has it
	length float32   // in words

	termUses, pairUses []int32 // zero between calls
}

func (f *forecast) set(r *reading) {
	f.terms = scratch.Sized(f.terms, len(r.termLogits.Data))
	f.pairs = scratch.Sized(f.pairs, len(r.pairLogits.Data))
	vec.Sigmoid(f.terms, r.termLogits.Data)
	vec.Sigmoid(f.pairs, r.pairLogits.Data)
	f.length = typicalReference * float32(math.Exp(float64(min(max(r.logLength.Data[0], -3), 3))))
	f.termUses = scratch.Zeroed(f.termUses, len(r.terms))
	f.pairUses = scratch.Zeroed(f.pairUses, len(r.pairs))
}

// An overlap is what a set of sentences is expected to share with the reference.
type overlap struct {
	length        float32 // in words
	terms, pairs  float32 // hits
	rareTerms     float32 // hits, weighted by rarity
	lostTerms     float32 // hits that the sentences would have apart, and lose by repeating each other
	lostPairs     float32
	repeatedTerms float32 // tokens, weighted by rarity
	repeatedPairs float32
}

func (f *forecast) overlap(a *article, set []int) (o overlap) {
	for _, s := range set {
		from, to := a.span(s)
		o.length += float32(to - from)
		for i := from; i < to; i++ {
			term := a.term[i]
			chances, uses, rarity := f.terms[term*termLevels:][:termLevels], f.termUses[term], a.terms[term].rarity
			f.termUses[term]++
			var hit float32
			if uses < termLevels {
				hit = chances[uses]
			}
			o.terms += hit
			o.rareTerms += hit * rarity
			o.lostTerms += chances[0] - hit
			o.repeatedTerms += flag(uses > 0) * rarity

			if pair := a.pair[i]; pair >= 0 {
				repeated := flag(f.pairUses[pair] > 0)
				f.pairUses[pair]++
				o.pairs += (1 - repeated) * f.pairs[pair]
				o.lostPairs += repeated * f.pairs[pair]
				o.repeatedPairs += repeated
			}
		}
	}
	for _, s := range set {
		from, to := a.span(s)
		for i := from; i < to; i++ {
			f.termUses[a.term[i]] = 0
			if pair := a.pair[i]; pair >= 0 {
				f.pairUses[pair] = 0
			}
		}
	}
	return o
}

// reward returns the expected mean of ROUGE-1, 2 and L, taking L to be 1.
func (o overlap) reward(reference float32) float32 {
	return 2 * (2*o.terms + o.pairs) / 3 / (o.length + reference)
}

const overlapFeatures = 12

func (o overlap) describe(dst []float32, reference float32) {
	both, length := o.length+reference, o.length+1
	*(*[overlapFeatures]float32)(dst) = [...]float32{
		20*o.terms/both - 3,
		20*o.pairs/both - 1,
		5 * o.rareTerms / both,
		5*o.terms/length - 2,
		5 * o.pairs / length,
		5*o.terms/reference - 2,
		5 * o.pairs / reference,
		10 * o.lostTerms / both,
		30 * o.lostPairs / both,
		5 * o.repeatedTerms / both,
		20 * o.repeatedPairs / both,
		4*o.length/both - 2,
	}
}
