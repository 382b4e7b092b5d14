package grammar

import (
	"bytes"
	"slices"
	"sync"
	"sync/atomic"
)

// A scan is what one walk of the trie finds from a state of a lexer. It holds
// for any count and whatever surrounds the text, so it is kept.
type scan struct {
	groups []group
	exits  []exit
	nodes  int // visited
	bytes  int // held
}

// A group holds the tokens that stay within the text, and move its cursor alike.
type group struct {
	state, chars int32
	tokens       tokenSet
}

// An exit is a node of the trie at which the text may end. What follows depends
// on the context. A string's closing quote is in no group.
type exit struct{ node, state, chars int32 }

// scan returns the scan from a state. That of a pattern has no exits, since nothing follows.
func (v *Vocabulary) scan(l *lexer, state int32, exits bool) *scan {
	slot := &l.scans[state]
	if s := slot.Load(); s != nil {
		return s
	}
	w := scanner{v: v, l: l, wantExits: exits, rows: map[int32]*[]int32{}, lastState: -1}
	w.walk(0, state, 0)
	s := &scan{groups: w.groups, exits: w.exits, nodes: w.nodes, bytes: 128 + 64*cap(w.groups) + 12*cap(w.exits)}
	for _, g := range s.groups {
		s.bytes += 4*cap(g.tokens.list) + 8*len(g.tokens.mask)
	}
	v.scans.keep(slot, s)
	return s
}

type scanner struct {
	scan
	v         *Vocabulary
	l         *lexer
	wantExits bool

	// For each state, and by characters, the index of a group plus one.
	rows      map[int32]*[]int32
	lastState int32
	lastRow   *[]int32
}

func (w *scanner) walk(node, state, chars int32) {
	v, l := w.v, w.l
	n := &v.nodes[node]
	if w.wantExits && l.accepts[state] &&
		(l.quoted && n.token < n.tokenEnd || bytes.ContainsAny(v.labels[n.child:n.childEnd], afterText)) {
		w.exits = append(w.exits, exit{node, state, chars})
	}
	w.nodes += int(n.childEnd - n.child)
	row := l.table[int(state)*l.classes:]
	for child := n.child; child < n.childEnd; child++ {
		to := row[l.class[v.labels[child]]]
		if to < 0 {
			continue
		}
		c, count := &v.nodes[child], chars+l.counts[to]
		closes := l.quoted && l.accepts[to]
		if c.token < c.tokenEnd && !closes {
			w.add(to, count, v.sorted[c.token:c.tokenEnd])
		}
		if c.child < c.childEnd || closes {
			w.walk(child, to, count)
		}
	}
}

func (w *scanner) add(state, chars int32, tokens []int32) {
	if state != w.lastState {
		w.lastState, w.lastRow = state, w.rows[state]
		if w.lastRow == nil {
			w.lastRow = new([]int32)
			w.rows[state] = w.lastRow
		}
	}
	if int(chars) >= len(*w.lastRow) {
		*w.lastRow = append(*w.lastRow, slices.Repeat([]int32{0}, int(chars)+1)...)
	}
	index := &(*w.lastRow)[chars]
	if *index == 0 {
		w.groups = append(w.groups, group{state: state, chars: chars})
		*index = int32(len(w.groups))
	}
	set := &w.groups[*index-1].tokens
	if set.mask == nil {
		set.list = append(set.list, tokens...)
		if len(set.list) <= max(16, w.v.words()/2) {
			return
		}
		tokens, *set = set.list, tokenSet{mask: make([]uint64, w.v.words())}
	}
	for _, t := range tokens {
		set.mask[t>>6] |= 1 << (t & 63)
	}
}

const maxScanBytes = 64 << 20

// A scanCache bounds the scans that lexers hold, by taking the oldest from them.
type scanCache struct {
	mu           sync.Mutex
	slots        []*atomic.Pointer[scan]
	bytes, limit int
}

func (c *scanCache) keep(slot *atomic.Pointer[scan], s *scan) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slot.CompareAndSwap(nil, s) {
		return
	}
	c.slots, c.bytes = append(c.slots, slot), c.bytes+s.bytes
	for c.bytes > c.limit {
		c.bytes -= c.slots[0].Swap(nil).bytes
		c.slots[0], c.slots = nil, c.slots[1:]
	}
}
