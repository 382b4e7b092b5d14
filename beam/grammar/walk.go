package grammar

import (
	"slices"
	"strings"
	"sync"
)

// A walker finds the tokens that a thread can read. It serves one call.
type walker struct {
	*Grammar
	// visit receives tokens, and a thread that they lead to, which it may only read during the call.
	visit func(t *thread, tokens tokenSet)
	work  int // about a unit for each step of a thread

	stack   []thread
	moved   thread
	marks   []uint64
	closing []byte
	fewest  []int32
}

var walkers = sync.Pool{New: func() any { return new(walker) }}

func (g *Grammar) walker() *walker {
	w := walkers.Get().(*walker)
	w.Grammar, w.work = g, 0
	return w
}

func (w *walker) release() {
	w.Grammar, w.visit = nil, nil
	walkers.Put(w)
}

// successors visits every token that t can read.
func (w *walker) successors(t thread) {
	if t.mode != inText && t.mode != inOtherKey {
		w.descend(t, 0)
		return
	}
	s := w.scan(t.text.lexer, t.state, w.json)
	w.work += len(s.groups) + len(s.exits) + s.nodes/64
	marked := t.mode == inOtherKey && w.visitNearTaken(t)
	for i := range s.groups {
		g := &s.groups[i]
		at, ok := t.text.advance(t.cursor, g.state, g.chars)
		tokens := g.tokens
		if ok && marked {
			tokens, ok = tokens.without(w.marks)
		}
		if ok {
			w.moved = t.movedTo(at)
			if t.mode == inOtherKey {
				w.moved.key = anyKey
			}
			w.visit(&w.moved, tokens)
		}
	}
	for _, e := range s.exits {
		if at, ok := t.text.advance(t.cursor, e.state, e.chars); ok && t.text.complete(at) {
			w.exit(t.movedTo(at), e.node)
		}
	}
}

// exit visits the tokens at and below a node of the trie, at which t has ended its text.
func (w *walker) exit(t thread, node int32) {
	if t.mode == inText {
		w.descend(thread{mode: afterValue, up: t.up}, node)
		return
	}
	if node == 0 {
		w.descend(t, node)
		return
	}
	tokens := w.tokensAt(node)
	if t.mode == inOtherKey {
		if len(tokens) == 0 && w.child(node, ':') == 0 {
			return
		}
		t.key = extendKey(t.key, w.bytesAt(node))
	}
	w.moved = t
	if len(tokens) > 0 {
		w.visit(&w.moved, tokenSet{list: tokens})
	}
	w.descend(t, node)
}

// descend visits the tokens below a node of the trie, whose bytes t has read.
func (w *walker) descend(t thread, node int32) {
	n := &w.nodes[node]
	if n.child == n.childEnd {
		return
	}
	expected, base := w.expects(&t), len(w.stack)
	for i, b := range w.labels[n.child:n.childEnd] {
		if !expected.has(b) {
			continue
		}
		w.work++
		child := n.child + int32(i)
		w.stack = w.step(w.stack[:base], t, b)
		for j, end := base, len(w.stack); j < end; j++ {
			if tokens := w.tokensAt(child); len(tokens) > 0 {
				w.visit(&w.stack[j], tokenSet{list: tokens})
			}
			w.descend(w.stack[j], child)
		}
	}
	w.stack = w.stack[:base]
}

// visitNearTaken visits, one by one, the tokens after which another key may
// still become one that it must not be, or that a closing would use. It marks
// them in w.marks, and reports whether there are any.
func (w *walker) visitNearTaken(t thread) (marked bool) {
	follow := func(key string) {
		rest, ok := strings.CutPrefix(key, t.key)
		at, node := t.cursor, int32(0)
		for i := 0; ok && i < len(rest)-1; i++ {
			w.work++
			at, ok = t.text.step(at, rest[i])
			node = w.child(node, rest[i])
			if !ok || node == 0 {
				return
			}
			tokens := tokenSet{list: w.tokensAt(node)}
			if len(tokens.list) == 0 {
				continue
			}
			if !marked {
				w.marks, marked = slices.Grow(w.marks[:0], w.words())[:w.words()], true
				clear(w.marks)
			}
			if id := tokens.list[0]; w.marks[id>>6]>>(id&63)&1 == 0 {
				tokens.addTo(w.marks)
				w.moved = t.movedTo(at)
				w.moved.key = key[:len(t.key)+i+1]
				w.visit(&w.moved, tokens)
			}
		}
	}
	keys := t.up.object.keys
	for i, _ := slices.BinarySearch(keys, t.key); i < len(keys) && strings.HasPrefix(keys[i], t.key); i++ {
		follow(keys[i])
	}
	for k := t.up.others; k != nil; k = k.next {
		follow(k.key)
	}
	for _, m := range w.fillers(t.up) {
		follow(m.key)
	}
	return marked
}
