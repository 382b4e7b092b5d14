package beam

import (
	"math"
	"slices"
	"sort"
)

// A pool keeps the best hypotheses that have ended. Of two equals it prefers the earlier.
type pool struct {
	entries []entry // best first
	size    int

	// For the stopping rules.
	offered     int  // the hypotheses that have ended, kept or not
	leaderEnded bool // whether one was the best candidate of its step
}

type entry struct {
	node int
	key  float64
}

// poolSize returns how many ended hypotheses a beam of some width keeps.
func (r *rules) poolSize(width int) int {
	if r.Stop == StopSafe {
		return min(r.NBest, width)
	}
	return width
}

// bar returns the key that a hypothesis must exceed to enter.
func (p *pool) bar() float64 {
	if len(p.entries) < p.size {
		return math.Inf(-1)
	}
	return p.entries[p.size-1].key
}

// above returns the number of entries that a hypothesis with key would come after.
func (p *pool) above(key float64) int {
	return sort.Search(len(p.entries), func(i int) bool { return p.entries[i].key < key })
}

func (p *pool) add(id int, key float64) {
	p.offered++
	if place := p.above(key); place < p.size {
		p.entries = slices.Insert(p.entries[:min(len(p.entries), p.size-1)], place, entry{id, key})
	}
}

// offer adds a node to p by its Score, if it has every required phrase.
func (t *task) offer(p *pool, id int) {
	if n := &t.nodes[id]; t.missingPhrase(id) == nil {
		p.add(id, t.score(n.logProb, n.length))
	}
}

// offerNew is offer for searches that can reach the same tokens twice.
func (t *task) offerNew(p *pool, id int) {
	if n := &t.nodes[id]; t.score(n.logProb, n.length) <= p.bar() || !t.holds(p, id) {
		t.offer(p, id)
	}
}

// holds reports whether p has a hypothesis with the tokens of a node.
func (t *task) holds(p *pool, id int) bool {
	return slices.ContainsFunc(p.entries, func(e entry) bool {
		a, b := e.node, id
		for a != b && t.nodes[a].length == t.nodes[b].length && t.nodes[a].token == t.nodes[b].token {
			a, b = t.nodes[a].parent, t.nodes[b].parent
		}
		return a == b
	})
}
