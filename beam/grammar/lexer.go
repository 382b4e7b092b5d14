package grammar

import (
	"container/heap"
	"sync/atomic"

	"github.com/plumb/plumb/beam/grammar/internal/refusal"
	"github.com/plumb/plumb/beam/grammar/internal/regular"
	"github.com/plumb/plumb/beam/grammar/internal/schema"
)

// A lexer is a deterministic automaton over bytes: of a pattern, a string or a
// number. It leaves lengths to a counter, so that they add no states and no masks.
type lexer struct {
	lexerKey
	start   int32
	edges   [][]byteEdge // by state
	accepts []bool
	counts  []int32 // by state: 1 if a counted character ends there

	// The same edges as a table of states by classes of bytes, with -1 for none.
	class   [256]uint8
	classes int
	table   []int32

	shortest []ending // by state
	scans    []atomic.Pointer[scan]
}

// A lexerKey is all that a lexer depends on, but for the vocabulary.
type lexerKey struct {
	dfa       *regular.DFA
	quoted    bool // a JSON string, whose opening quote counts as a character
	anyEscape bool // only for regular.Any
	counted   bool
}

// An ending is the best way from a state to the end of a text: that with the
// fewest counted characters, and among those the cheapest.
type ending struct {
	cost  cost
	chars int32
	first byte
}

var noEnding = ending{cost: never, chars: schema.Unbounded}

func (e ending) before(f ending) bool {
	return e.chars < f.chars || e.chars == f.chars && e.cost < f.cost
}

func (v *Vocabulary) newLexer(b *refusal.Budget, key lexerKey) *lexer {
	l := &lexer{lexerKey: key}
	l.edges, l.start = encode(b, key)
	l.accepts, l.counts = make([]bool, len(l.edges)), make([]int32, len(l.edges))
	l.accepts[len(key.dfa.States)] = key.quoted
	for i, s := range key.dfa.States {
		l.accepts[i] = s.Accept && !key.quoted
		if key.counted {
			l.counts[i] = 1
		}
	}
	var starts [257]bool
	for _, edges := range l.edges {
		for _, e := range edges {
			starts[e.lo], starts[int(e.hi)+1] = true, true
		}
	}
	for c := 1; c < 256; c++ {
		l.class[c] = l.class[c-1]
		if starts[c] {
			l.class[c]++
		}
	}
	l.classes = int(l.class[255]) + 1
	if !b.SpendEach(len(l.edges), 64+2*l.classes) {
		return nil
	}
	l.table = make([]int32, len(l.edges)*l.classes)
	for i := range l.table {
		l.table[i] = -1
	}
	for s, edges := range l.edges {
		for _, e := range edges {
			for c := int(l.class[e.lo]); c <= int(l.class[e.hi]); c++ {
				l.table[s*l.classes+c] = e.to
			}
		}
	}
	l.shortest, l.scans = v.shortestEndings(l), make([]atomic.Pointer[scan], len(l.edges))
	return l
}

func (l *lexer) next(state int32, b byte) int32 {
	return l.table[int(state)*l.classes+int(l.class[b])]
}

// through returns the ending that takes an edge and goes on with rest.
func (v *Vocabulary) through(l *lexer, e byteEdge, rest ending) ending {
	if rest.cost >= never {
		return noEnding
	}
	// Printable bytes make the better filling, and the better example in a message.
	best := e.lo
	for b := int(e.lo); b <= int(e.hi) && (v.weight[best] > 1 || best < ' '); b++ {
		if v.weight[b] <= v.weight[best] {
			best = byte(b)
		}
	}
	return ending{rest.cost + v.weight[best], rest.chars + l.counts[e.to], best}
}

// shortestEndings runs Dijkstra's algorithm back from the accepting states.
func (v *Vocabulary) shortestEndings(l *lexer) []ending {
	endings := make([]ending, len(l.edges))
	sources := make([][]byteEdge, len(l.edges)) // edges turned round
	var queue endingHeap
	for s, edges := range l.edges {
		for _, e := range edges {
			sources[e.to] = append(sources[e.to], byteEdge{e.lo, e.hi, int32(s)})
		}
		if l.accepts[s] {
			queue = append(queue, stateEnding{state: int32(s)})
		} else {
			endings[s] = noEnding
		}
	}
	for len(queue) > 0 {
		top := heap.Pop(&queue).(stateEnding)
		if top.ending != endings[top.state] {
			continue
		}
		for _, back := range sources[top.state] {
			if e := v.through(l, byteEdge{back.lo, back.hi, top.state}, top.ending); e.before(endings[back.to]) {
				endings[back.to] = e
				heap.Push(&queue, stateEnding{e, back.to})
			}
		}
	}
	return endings
}

type stateEnding struct {
	ending
	state int32
}

type endingHeap []stateEnding

func (h endingHeap) Len() int           { return len(h) }
func (h endingHeap) Less(i, j int) bool { return h[i].before(h[j].ending) }
func (h endingHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *endingHeap) Push(x any)        { *h = append(*h, x.(stateEnding)) }

func (h *endingHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// A text is a lexer with bounds on its counter.
type text struct {
	*lexer
	min, max int32
	endings  [][]ending // by the characters that are still needed, and by state
}

// A cursor is a place in a text.
type cursor struct{ state, count int32 }

func (v *Vocabulary) newText(b *refusal.Budget, l *lexer, least, most int) *text {
	if !b.SpendEach(least, 8*len(l.edges)) {
		return nil
	}
	t := &text{lexer: l, min: int32(least), max: int32(most), endings: [][]ending{l.shortest}}
	if l.quoted && l.counted {
		t.min, t.max = t.min+1, min(t.max, schema.Unbounded-1)+1
	}
	for need := 1; need <= int(t.min); need++ {
		t.endings = append(t.endings, make([]ending, len(l.edges)))
		// The states inside a character go first, since they lead to earlier ones in the same row.
		for i := range l.edges {
			s, best := (i+len(l.dfa.States))%len(l.edges), noEnding
			for _, edge := range l.edges[s] {
				if e := v.through(l, edge, t.endings[need-int(l.counts[edge.to])][edge.to]); e.before(best) {
					best = e
				}
			}
			t.endings[need][s] = best
			b.Spend(len(l.edges[s]))
		}
	}
	return t
}

func (t *text) ending(c cursor) ending {
	if e := t.endings[max(0, t.min-c.count)][c.state]; e.chars <= t.max-c.count {
		return e
	}
	return noEnding
}

// advance returns the cursor in a state some characters later, and whether the text can end from there.
func (t *text) advance(c cursor, state, chars int32) (cursor, bool) {
	c = (cursor{state, c.count + chars})
	if t.max == schema.Unbounded {
		c.count = min(c.count, t.min)
	}
	return c, t.ending(c).cost < never
}

func (t *text) step(c cursor, b byte) (cursor, bool) {
	state := t.next(c.state, b)
	if state < 0 {
		return c, false
	}
	return t.advance(c, state, t.counts[state])
}

func (t *text) complete(c cursor) bool { return t.accepts[c.state] && c.count >= t.min }

// appendEnding appends the best ending, which must exist.
func (t *text) appendEnding(dst []byte, c cursor) []byte {
	for !t.complete(c) {
		b := t.ending(c).first
		dst = append(dst, b)
		c, _ = t.step(c, b)
	}
	return dst
}
