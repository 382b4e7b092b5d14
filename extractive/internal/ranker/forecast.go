package ranker

import "math"

// A forecast is the network's guess at the reference summary. It gives the
// ROUGE that a set of sentences can expect, with repetition counted as ROUGE does.
type forecast struct {
	terms  []termForecast
	pairs  []pairForecast
	length float32 // in words
	stamp  int32   // marks what the set in hand has used
}

type termForecast struct {
	chances     [termLevels + 1]float32 // that the reference has it more than 0, 1, ... times; the last is 0
	rarity      float32
	stamp, uses int32
}

type pairForecast struct {
	chance float32 // that the reference has it
	stamp  int32
}

// set takes termLevels chances for each term of a, and one for each pair.
func (f *forecast) set(a *article, terms, pairs []float32, logLength float32) {
	f.terms, f.pairs, f.stamp = f.terms[:0], f.pairs[:0], 0
	for i, t := range a.terms {
		f.terms = append(f.terms, termForecast{rarity: t.rarity})
		*(*[termLevels]float32)(f.terms[i].chances[:]) = [termLevels]float32(terms[i*termLevels:])
	}
	for _, chance := range pairs {
		f.pairs = append(f.pairs, pairForecast{chance: chance})
	}
	f.length = typicalReference * float32(math.Exp(float64(min(max(logLength, -3), 3))))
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

func (f *forecast) overlap(a *article, set []int) overlap {
	// Locals, unlike the fields of so large a struct, stay in registers. The loops
	// avoid branches, since no processor can guess which words repeat.
	var length, terms, pairs, rareTerms, lostTerms, lostPairs, repeatedTerms, repeatedPairs float32
	f.stamp++
	stamp := f.stamp
	for _, s := range set {
		from, to := a.span(s)
		length += float32(to - from)
		for _, term := range a.term[from:to] {
			t := &f.terms[term]
			uses := t.uses
			if t.stamp != stamp {
				uses = 0
			}
			t.stamp, t.uses = stamp, uses+1
			hit := t.chances[min(uses, termLevels)]
			terms += hit
			rareTerms += hit * t.rarity
			lostTerms += t.chances[0] - hit
			repeatedTerms += t.rarity * indicator(uses > 0)
		}
		for _, pair := range a.pair[min(from+1, to):to] {
			p := &f.pairs[pair]
			again := indicator(p.stamp == stamp)
			p.stamp = stamp
			pairs += p.chance * (1 - again)
			lostPairs += p.chance * again
			repeatedPairs += again
		}
	}
	return overlap{length, terms, pairs, rareTerms, lostTerms, lostPairs, repeatedTerms, repeatedPairs}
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
