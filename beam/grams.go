package beam

import (
	"math/bits"
	"slices"
)

// A gramIndex finds the n-grams of a text that grows and shrinks at its end, in
// time that does not depend on the text's length. It chains together the
// n-grams of equal hash, newest first, so removing the newest is one assignment.
// An n-gram is known by its end: the length of the text up to and including it.
type gramIndex struct {
	n     int     // 0 turns the index off
	heads []int32 // by hash, the newest n-gram, or 0
	links []int32 // by end, the n-gram before it in its chain, 0, or unlinked
}

// unlinked marks a repeat, which would only lengthen its chain, and an end too early for an n-gram.
const unlinked = -1

// newGramIndex indexes the n-grams of text, with room for it to reach some length.
func newGramIndex(n int, text []int, room int) gramIndex {
	if n == 0 {
		return gramIndex{}
	}
	g := gramIndex{n, make([]int32, 1<<bits.Len(uint(room))), make([]int32, 1, 1+room)}
	for end := range text {
		g.push(text[:end+1])
	}
	return g
}

func (g *gramIndex) head(context []int, token int) *int32 {
	const golden = 0x9e3779b97f4a7c15
	hash := uint64(token) * golden
	for _, t := range context {
		hash = (hash ^ hash>>32 + uint64(t)) * golden
	}
	return &g.heads[int(hash>>33)&(len(g.heads)-1)]
}

// push follows the text as it gains a token.
func (g *gramIndex) push(text []int) {
	last := len(text) - 1
	switch {
	case g.n == 0:
	case len(text) > len(g.heads):
		*g = newGramIndex(g.n, text, 2*len(text))
	case len(text) < g.n || g.completes(text, text[:last], text[last]):
		g.links = append(g.links, unlinked)
	default:
		head := g.head(text[len(text)-g.n:last], text[last])
		g.links = append(g.links, *head)
		*head = int32(len(text))
	}
}

// pop follows the text as it is about to lose its last token.
func (g *gramIndex) pop(text []int) {
	if g.n == 0 {
		return
	}
	if link, last := g.links[len(text)], len(text)-1; link != unlinked {
		*g.head(text[len(text)-g.n:last], text[last]) = link
	}
	g.links = g.links[:len(text)]
}

// completes reports whether token, coming after before, ends an n-gram of the indexed text.
func (g *gramIndex) completes(text, before []int, token int) bool {
	if len(before) < g.n-1 {
		return false
	}
	context := before[len(before)-(g.n-1):]
	for end := int(*g.head(context, token)); end > 0; end = int(g.links[end]) {
		if text[end-1] == token && slices.Equal(text[end-g.n:end-1], context) {
			return true
		}
	}
	return false
}
