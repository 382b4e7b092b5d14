package beam

import (
	"cmp"
	"math"
	"slices"

	"github.com/plumb/plumb/internal/compute/logits"
)

// A Need says how long a list a [Partial] Scorer should give for a row.
type Need struct {
	// Tokens is how many of the likeliest to list. At 0 the list is not read.
	Tokens int
	// Floor is a rectifier's delta, or 0. The row is rectified exactly once its
	// list has a token that is at most this likely.
	Floor float64
}

const (
	someTokens = 64 // asked for at first where the number needed is not known
	// unlistedShare is how much of a draw's chance the unlisted tokens may have.
	unlistedShare = 0.01
	// noMass is what float32's rounding can leave of a list that sums to 1.
	noMass = 1e-6
)

// firstNeed returns the length of list that will most likely do for a row.
func (s *sparse) firstNeed(row Row, call *logits.Call) Need {
	b := row.branch
	tokens := someTokens
	switch {
	case call.Whole:
		return Need{Tokens: s.vocab}
	case b == nil: // the row is not a search's
	case b.forced():
		return Need{}
	case b.task.Sampling != nil:
		tokens = cmp.Or(min(b.task.Sampling.TopK, s.vocab), someTokens) + len(b.task.EOS)
	default:
		tokens = b.task.Width + len(b.task.EOS)
	}
	if b != nil && b.picky() {
		tokens += max(tokens, someTokens/4)
	}
	if delta := call.Cut.Delta; delta > 0 {
		// At most 1/delta tokens can be above delta, so one more is sure to reach it.
		toFloor := min(float64(max(someTokens, s.depth)), 1/delta+1)
		tokens = max(tokens, int(toFloor))
	}
	return Need{min(tokens, s.vocab), call.Cut.Delta}
}

// picky reports whether a row's likeliest tokens may well be ruled out or put down.
func (b *branch) picky() bool {
	t := b.task
	return b.listed || b.masked || t.banned != nil || t.biases != nil || t.NoRepeat > 0 || t.NoCopy > 0 ||
		t.RepetitionPenalty != 1 || t.Done != nil || b.length() == len(t.Prefix) && t.BannedFirst != nil
}

// review raises the Need of a row whose list is too short and could be longer, and sets that of any other to 0.
func (s *sparse) review(i int, row Row, call *logits.Call) {
	l, b := &s.lists[i], row.branch
	asked := s.needs[i].Tokens
	s.needs[i].Tokens = 0
	if l.tail.Count == 0 || b != nil && b.forced() {
		return
	}
	starved := b != nil && s.starves(b, l, &call.Cut)
	shallow := call.Cut.Delta > 0 && l.tail.Top > call.Cut.Delta // the rectifier would keep unlisted tokens
	if s.asks && len(l.tokens) >= asked && (starved || shallow) {
		s.needs[i].Tokens = min(growth*len(l.tokens), s.vocab)
	} else if starved {
		listener{}.Unscored(row)
	}
}

// above counts the listed tokens that a positive delta leaves.
func (l *list) above(delta float64) (count int) {
	for _, logProb := range l.values {
		if delta > 0 && float64(logProb) > math.Log(delta) {
			count++
		}
	}
	return count
}

// starves reports whether the search might take a token that l lacks.
func (s *sparse) starves(b *branch, l *list, cut *logits.Cut) bool {
	t := b.task
	unlisted := func(token int) bool { return !inSorted(l.tokens, token) }
	lacks := func(token int) bool { return unlisted(token) && b.allows(token) }

	// The rectifier leaves the tokens that it spares, however unlikely they are.
	if cut.Sparing {
		s.wanted = b.appendSpared(s.wanted[:0])
		if slices.ContainsFunc(s.wanted, unlisted) {
			return true
		}
	}
	if l.tail.Top <= cut.Delta && l.keepsAny(b, cut) {
		return false // it removes every other unlisted token
	}
	if f, ok := t.strategy.(*follower); ok {
		return lacks(f.output[b.length()])
	}

	// These may be taken out of their order in the row.
	s.wanted = t.appendAdvancing(s.wanted[:0], b.node())
	s.wanted = append(s.wanted, t.boosted...)
	switch {
	case slices.ContainsFunc(s.wanted, lacks):
		return true
	case l.hasAllPermitted(b):
		return false
	case t.Sampling != nil:
		return !l.servesDraw(b)
	}
	return l.ahead(b, false) < t.Width
}

// hasAllPermitted reports whether no token that may follow b is missing from l.
func (l *list) hasAllPermitted(b *branch) bool {
	if !b.listed && !b.masked {
		return l.tail.Mass < noMass
	}
	lacks := func(token int) bool { return !inSorted(l.tokens, token) && b.allows(token) }
	return b.listed && !slices.ContainsFunc(b.allowed, lacks) || b.masked && l.covers(b.mask)
}

// keepsAny reports whether a rectifier leaves a permitted token of l.
func (l *list) keepsAny(b *branch, cut *logits.Cut) bool {
	for i, token := range l.tokens {
		if cut.Active() && math.Exp(float64(l.values[i])) > cut.Of(token)*(1+2*logits.Margin) && b.allows(token) {
			return true
		}
	}
	return false
}

// covers reports whether l has every token of a mask.
func (l *list) covers(mask []uint64) bool {
	left := logits.CountMask(mask)
	for _, token := range l.tokens {
		if logits.InMask(mask, token) {
			left--
		}
	}
	return left == 0
}

// ahead counts the permitted tokens that no unlisted one can overtake, with the end tokens or without.
func (l *list) ahead(b *branch, withEnds bool) (count int) {
	for i, token := range l.tokens {
		if !b.allows(token) || !withEnds && b.task.isEOS(token) {
			continue
		}
		logProb := float64(l.values[i])
		if b.penalize(token, logProb) >= min(logProb, math.Log(l.tail.Top)) {
			count++
		}
	}
	return count
}

// servesDraw reports whether sampling would leave out the unlisted tokens anyway, or all but never draw them.
func (l *list) servesDraw(b *branch) bool {
	s, tail := b.task.Sampling, l.tail
	if s.TopK > 0 && l.ahead(b, true) >= s.TopK {
		return true
	}
	power := 1 / cmp.Or(s.Temperature, 1)
	best := math.Inf(-1)
	for i, token := range l.tokens {
		if b.allows(token) {
			best = max(best, b.penalize(token, float64(l.values[i])))
		}
	}
	weigh := func(logProb float64) float64 { return math.Exp(power * (logProb - best)) }
	listed := 0.0
	for i, token := range l.tokens {
		if b.allows(token) {
			listed += weigh(b.penalize(token, float64(l.values[i])))
		}
	}
	if listed == 0 || tail.Mass == 0 {
		return listed > 0
	}
	// The unlisted tokens weigh most when heaped at a low temperature, and when spread at a high one.
	each := tail.Top
	if power < 1 {
		each = tail.Mass / float64(tail.Count)
	}
	unlisted := tail.Mass / each * weigh(math.Log(each))
	cutByMinP := weigh(math.Log(tail.Top)) < s.MinP
	cutByTopP := s.TopP > 0 && b.sharesWithTail() && listed >= s.TopP*(listed+unlisted)
	return cutByMinP || cutByTopP || unlisted <= unlistedShare*listed
}

// sharesWithTail reports whether the weight of the unlisted tokens in a draw is known, so that TopP can count it.
func (b *branch) sharesWithTail() bool {
	s := b.task.Sampling
	return s.TopK == 0 && cmp.Or(s.Temperature, 1) == 1 && !b.listed && !b.masked
}
