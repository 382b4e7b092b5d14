package beam

// Diverse beam search: Vijayakumar et al., "Diverse Beam Search: Decoding
// Diverse Solutions from Neural Sequence Models" (2016), with Hamming diversity.
// A hypothesis carries its penalties for as long as it lives, but its LogProb
// and Score leave them out.

// groups are beams that choose in turn, each with a pool of its own.
type groups struct {
	groups     []group
	penalty    map[int]float64 // by token, from the groups that have chosen in this step
	debts, due []float64       // the penalties so far of task.live and of task.next
}

type group struct {
	from, to int // its rows; all groups share the first step's
	pool     pool
}

func newGroups(t *task) *groups {
	g := &groups{groups: make([]group, t.Groups), penalty: make(map[int]float64), debts: []float64{0}}
	for i := range g.groups {
		g.groups[i].to = 1
		g.groups[i].pool.size = t.poolSize(t.Width / t.Groups)
	}
	return g
}

func (g *groups) choose(t *task) (reason Reason) {
	clear(g.penalty)
	g.due = g.due[:0]
	for i := range g.groups {
		if own := &g.groups[i]; own.from < own.to {
			reason = g.chooseFor(t, own)
		}
	}
	g.debts, g.due = g.due, g.debts
	if len(t.next) > 0 {
		return 0
	}
	return reason
}

func (g *groups) chooseFor(t *task, own *group) Reason {
	t.merger.reset(t, g.penalty)
	for row := own.from; row < own.to; row++ {
		b := t.live[row]
		if b.length() == 0 { // another group may have drawn on this row
			b.scores.Reset(b.scores.reply)
			b.rank()
		}
		t.merger.add(row, b.total()-g.debts[row])
	}
	width := t.Width / t.Groups
	from := len(t.next)
	firstNode := len(t.nodes)
	t.fill(&own.pool, width, t.merger.next)
	for _, e := range own.pool.entries {
		if e.node >= firstNode {
			t.offerNew(&t.pool, e.node)
		}
	}

	reason := t.verdict(&own.pool, width, t.next[from:])
	if reason != 0 {
		t.next = t.next[:from]
	}
	own.from, own.to = from, len(t.next)
	for _, s := range t.next[from:] {
		g.due = append(g.due, g.debts[s.row]+g.penalty[t.nodes[s.node].token])
	}
	if !t.live[0].forced() {
		for _, n := range t.nodes[firstNode:] {
			g.penalty[n.token] += t.Diversity
		}
	}
	return reason
}
