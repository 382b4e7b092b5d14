package ranker

import (
	"math"
	"slices"
)

// grow extends the ranker's best set to n sentences, each time by the one that
// adds most to the ROUGE that the set can expect.
func (r *Reading) grow(best []int, n int) []int {
	const (
		choices        = 3   // candidates for each place
		referenceShare = 0.5 // a reference's length over that of as many whole sentences
	)
	candidates := r.distinct(choices * n)
	n = min(n, len(candidates))
	// Who asks for more sentences has a longer summary in mind than the one forecast.
	asked := r.forecast.overlap(&r.article, candidates[:n]).length
	stretch := float64(max(1, referenceShare*asked/r.forecast.length))
	candidates = slices.DeleteFunc(candidates, func(s int) bool { return slices.Contains(best, s) })

	// F is hits over words, so a sentence raises it if its own hits over words are higher.
	// The first round finds that price of a word, and the second pays it.
	var set []int
	price := 0.25
	for range 2 {
		c := cover{r, stretch, make([]int, len(r.terms)), make([]bool, len(r.pairs))}
		hits, words, left := 0.0, stretch*float64(r.forecast.length), slices.Clone(candidates)
		for _, s := range best {
			hits, words = hits+c.hits(s, true), words+float64(r.length(s))
		}
		for set = slices.Clone(best); len(set) < n; {
			next, most := 0, math.Inf(-1)
			for i, s := range left {
				if gain := c.hits(s, false) - price*float64(r.length(s)); gain > most {
					next, most = i, gain
				}
			}
			s := left[next]
			hits, words = hits+c.hits(s, true), words+float64(r.length(s))
			set, left = append(set, s), slices.Delete(left, next, next+1)
		}
		price = hits / words
	}
	return set
}

// A cover counts what a set has used of a reference that is stretch times as long
// as the forecast one. That reference's uses of a term follow Poisson's law.
type cover struct {
	*Reading
	stretch float64
	uses    []int  // by term
	used    []bool // by pair
}

// hits returns how many the sentence is expected to add, with a pair at half the
// worth of a term, as in the mean of ROUGE-1, 2 and L. With take, it joins the set.
func (c cover) hits(sentence int, take bool) (hits float64) {
	from, to := c.span(sentence)
	for _, term := range c.term[from:to] {
		var rate float64
		for _, chance := range c.forecast.terms[term].chances {
			rate += c.stretch * float64(chance)
		}
		hits += poissonAbove(c.uses[term], rate)
		c.uses[term]++
	}
	for _, pair := range c.pair[from+1 : to] {
		if !c.used[pair] {
			hits += poissonAbove(0, c.stretch*float64(c.forecast.pairs[pair].chance)) / 2
		}
		c.used[pair] = c.used[pair] || take
	}
	if !take {
		for _, term := range c.term[from:to] {
			c.uses[term]--
		}
	}
	return hits
}

// poissonAbove returns the chance of more than k events.
func poissonAbove(k int, rate float64) float64 {
	exactly := math.Exp(-rate)
	above := 1 - exactly
	for j := 1; j <= k && above > 1e-6 && exactly > 0; j++ {
		exactly *= rate / float64(j)
		above -= exactly
	}
	return above
}
