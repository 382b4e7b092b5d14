package grammar

import "slices"

// Hint returns the longest token that the text forced by the grammar starts with, or
// -1 if none is forced. The mask allows every way to cut that text into tokens, but a
// model mostly takes this one, so a search can guess it: see [beam.Lookahead].
func (s *state) Hint() int {
	token, node := -1, int32(0)
	if len(s.silent) > 0 {
		return token
	}
	for threads := s.threads; len(threads) > 0; {
		var b byte
		b, threads = s.g.forcedByte(threads)
		node = s.g.child(node, b)
		if len(threads) == 0 || node == 0 {
			break
		}
		if tokens := s.g.tokensAt(node); len(tokens) > 0 {
			token = int(tokens[0])
		}
	}
	return token
}

// forcedByte returns the only byte that the threads can read, and what they become.
// If there is a choice it returns no threads. Where JSON may have white space, it
// supposes the usual layout: a space after a comma or a colon, and none elsewhere.
func (g *Grammar) forcedByte(threads []thread) (forced byte, next []thread) {
	first := &threads[0]
	if first.gap == 0 && first.up != nil && (first.mode == afterComma || first.mode == beforeValue) {
		return ' ', g.stepAll(threads, ' ')
	}
	between := []mode{beforeSpace, beforeValue, afterValue, afterOpen, afterComma}
	optionalSpace := g.json && slices.Contains(between, first.mode)
	var expected byteSet
	for i := range threads {
		expected = expected.or(g.expects(&threads[i]))
	}
	for i := range 256 {
		b := byte(i)
		if !expected.has(b) || optionalSpace && spaces.has(b) {
			continue
		}
		switch after := g.stepAll(threads, b); {
		case len(after) == 0:
		case next != nil:
			return 0, nil
		default:
			forced, next = b, after
		}
	}
	return forced, next
}

// stepAll returns the threads that can still end after they have read b.
func (g *Grammar) stepAll(threads []thread, b byte) (next []thread) {
	for _, t := range threads {
		next = g.step(next, t, b)
	}
	return slices.DeleteFunc(g.distinct(next), func(t thread) bool { return g.cost(&t) >= never })
}
