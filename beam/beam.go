package beam

import "math"

// beamStrategy returns the strategy that the Options of a plain Search ask for.
func (t *task) beamStrategy() strategy {
	plain := plainBeam{width: t.Width, floor: noFloor}
	switch {
	case t.Sampling != nil:
		return newSampler(t)
	case t.Groups > 1:
		return newGroups(t)
	case t.phrases != nil:
		return new(allocator)
	case t.gainsFromProbe():
		return &probedBeam{plainBeam: plain}
	}
	return plain
}

var noFloor = math.Inf(-1)

// plainBeam keeps the best candidates of each step, but for those that cannot win.
//
// What cannot win ranks below all that can, and so do its continuations. Leaving
// it out therefore saves rows, and changes the place of no other hypothesis.
type plainBeam struct {
	width int
	floor float64 // a Score below which nothing is wanted
}

func (p plainBeam) choose(t *task) Reason {
	t.mergeLive()
	length := t.live[0].length() + 1
	t.fill(&t.pool, p.width, func() (candidate, bool) {
		c, ok := t.merger.next()
		return c, ok && (p.floor == noFloor || t.bound(c.key, length) >= p.floor)
	})
	if reason := t.verdict(&t.pool, p.width, t.next); reason != 0 {
		return reason
	}
	if t.Stop != StopSafe {
		// The other rules count all that ends, so their beam has to stay whole.
		if t.decided() {
			return Settled
		}
		return 0
	}
	for !t.canEnter(&t.pool, t.next[len(t.next)-1].node) {
		t.next = t.next[:len(t.next)-1]
	}
	return 0
}

// decided reports whether no hypothesis of t.next can enter the NBest of a pool that holds more.
func (t *task) decided() bool {
	if len(t.pool.entries) < t.NBest {
		return false
	}
	leader := t.nodes[t.next[0].node]
	return t.bound(leader.logProb, leader.length) < t.pool.entries[t.NBest-1].key
}

// mergeLive starts t.merger on all live hypotheses, by their log-probability.
func (t *task) mergeLive() {
	t.merger.reset(t, nil)
	for row, b := range t.live {
		t.merger.add(row, b.total())
	}
}

// fill takes candidates, best first, until width of them go on. One that ends
// counts only if it is among the first width.
func (t *task) fill(p *pool, width int, next func() (candidate, bool)) {
	last := t.live[0].last()
	for rank, kept := 0, 0; kept < width && (rank < width || !last); {
		c, ok := next()
		if !ok {
			return
		}
		b := t.live[c.row]
		finished := b.finishes(c.token)
		if finished && rank >= width {
			continue
		}
		switch id := t.grow(b.node(), c.token, c.logProb, finished); {
		case id == deadEnd:
			continue
		case finished || last:
			t.offer(p, id)
			p.leaderEnded = p.leaderEnded || rank == 0
		default:
			t.next = append(t.next, successor{id, c.row})
			kept++
		}
		rank++
	}
}

// canEnter reports whether a node or a continuation of it could enter p.
func (t *task) canEnter(p *pool, id int) bool {
	return t.bound(t.nodes[id].logProb, t.nodes[id].length) > p.bar()
}

// verdict returns the reason for a beam to stop after a step, or 0.
func (t *task) verdict(p *pool, width int, next []successor) Reason {
	if t.live[0].last() {
		return ReachedMaxLen
	}
	if len(next) == 0 {
		return Exhausted
	}
	best := next[0].node
	for _, s := range next {
		if t.nodes[s.node].logProb > t.nodes[best].logProb {
			best = s.node
		}
	}
	if t.settled(p, width, best) {
		return Settled
	}
	return 0
}

// settled applies the stopping rule, given the likeliest live node.
func (t *task) settled(p *pool, width, best int) bool {
	switch {
	case t.Stop == StopSafe:
		return !t.canEnter(p, best)
	case width == 1:
		return p.offered > 0
	case t.Stop == StopNever:
		return !t.canEnter(p, best)
	case t.Stop == StopHeuristic:
		return t.score(t.nodes[best].logProb, t.nodes[best].length) <= p.bar()
	case t.Stop == StopCTranslate2 && t.LengthPenalty == 0 && t.GNMTPenalty == 0 && t.WordReward == 0:
		return p.leaderEnded && p.offered >= min(t.NBest, width)
	}
	return float64(p.offered) >= max(1, math.Round(float64(width)*t.Patience))
}
