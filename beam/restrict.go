package beam

import "slices"

// Restrict lets a Scorer rule out the tokens that are not in mask, a bit set like a
// [Constraint]'s. Unlike -Inf in its reply, that leaves the other tokens their
// probabilities, as the search's own bans do. It may be called during the call that
// gave r, by one goroutine at a time. Forced tokens override it.
func (r Row) Restrict(mask []uint64) {
	b := r.branch
	if b == nil || b.forced() {
		return
	}
	if b.masked {
		mask = mask[:min(len(mask), len(b.mask))]
	}
	// The mask so far may be the Constraint's own storage, or already lie in this space.
	b.maskSpace = slices.Grow(b.maskSpace, len(mask))
	both := b.maskSpace[:len(mask)]
	for i, word := range mask {
		if b.masked {
			word &= b.mask[i]
		}
		both[i] = word
	}
	b.mask = both
	b.masked = true
}

// Extend returns a Row whose output is r's and one token more, for a Scorer that
// looks ahead through another. The caller owns it, and no constraint binds it.
func (r Row) Extend(token int) Row {
	tokens := append(slices.Clip(r.Tokens), token)
	return Row{Input: r.Input, Parent: -1, Tokens: tokens, generated: len(r.Output()) + 1}
}
