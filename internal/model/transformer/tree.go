package transformer

import "slices"

// prefixTree is the index of the key-value cache. Each prefix of each row is a
// node, whose number is the slot that holds its last token's keys and values.
// Hypotheses share the slots of the prefix that they share, so reordering a beam
// moves no keys, and a search that backtracks finds its prefixes still there.
type prefixTree struct {
	nodes    []node
	children map[edge]int32
	free     []int32
	call     int // counts calls to plan, from 1

	// Once rows have come without a Parent, up to spare slots are kept for prefixes that may return.
	backtracks bool
	spare      int

	paths, previous [][]int32 // the slots of each row, in this call and the last
	work            [][]int32 // the paths of the tokens to compute, each after its ancestors
}

// edge names a node by its parent, which is noSlot for a first token.
type edge struct {
	input, parent, token int32
}

const noSlot = -1

type node struct {
	edge
	used    int // the last call whose rows passed through it; 0 if it is free
	planned int // the last call that computed it
	work    int // its place in that call's work
}

// plan finds each row's path, and lists in work the tokens that the cache lacks.
// A row's last token is always listed, since its logits are not kept.
func (t *prefixTree) plan(rows []Row) {
	t.call++
	t.paths, t.previous = t.previous[:cap(t.previous)], t.paths
	for len(t.paths) < len(rows) {
		t.paths = append(t.paths, nil)
	}
	t.paths, t.work = t.paths[:len(rows)], t.work[:0]

	missing := 0
	for i, row := range rows {
		t.paths[i] = t.follow(t.paths[i][:0], row)
		missing += len(row.Tokens) - len(t.paths[i])
	}
	t.reserve(missing)
	for i, row := range rows {
		path := slices.Grow(t.paths[i], len(row.Tokens)-len(t.paths[i]))
		for len(path) < len(row.Tokens) {
			path = append(path, t.insert(nextEdge(path, row)))
			t.schedule(path)
		}
		t.schedule(path)
		t.paths[i] = path
	}
}

// lastToken returns the place in work of a row's last token.
func (t *prefixTree) lastToken(row int) int {
	path := t.paths[row]
	return t.nodes[path[len(path)-1]].work
}

func nextEdge(path []int32, row Row) edge {
	e := edge{input: int32(row.Input), parent: noSlot, token: int32(row.Tokens[len(path)])}
	if len(path) > 0 {
		e.parent = path[len(path)-1]
	}
	return e
}

// follow appends the slots of the row's longest cached prefix, and marks them
// as in use. The parent's path saves looking them up, for as long as it is right.
func (t *prefixTree) follow(path []int32, row Row) []int32 {
	var hint []int32
	if row.Parent >= 0 && row.Parent < len(t.previous) {
		hint = t.previous[row.Parent]
	} else if t.call > 1 {
		t.backtracks = true
	}
	for depth := range row.Tokens {
		e := nextEdge(path, row)
		var slot int32
		if depth < len(hint) && t.nodes[hint[depth]].edge == e {
			slot = hint[depth]
		} else if child, ok := t.children[e]; ok {
			slot = child
		} else {
			break
		}
		t.nodes[slot].used = t.call
		path = append(path, slot)
	}
	return path
}

// insert returns the node at an edge. An earlier row of this call may have made it.
func (t *prefixTree) insert(e edge) int32 {
	slot, ok := t.children[e]
	if !ok {
		slot, t.free = t.free[len(t.free)-1], t.free[:len(t.free)-1]
		t.nodes[slot], t.children[e] = node{edge: e, used: t.call}, slot
	}
	return slot
}

func (t *prefixTree) schedule(path []int32) {
	if n := &t.nodes[path[len(path)-1]]; n.planned != t.call {
		n.planned, n.work = t.call, len(t.work)
		t.work = append(t.work, path)
	}
}

// reserve makes n slots free, by dropping old nodes or else by growing.
func (t *prefixTree) reserve(n int) {
	if len(t.free) >= n {
		return
	}
	switch {
	case !t.backtracks:
		t.dropBefore(t.call)
	case len(t.nodes) >= t.spare:
		t.dropBefore(t.medianUse())
		if len(t.free) < n {
			t.dropBefore(t.call)
		}
	}
	// Some slack, so that the next call need not sweep again.
	const least = 64
	if size := len(t.nodes); len(t.free) < n+size/8 {
		grown := max(size+n, size*3/2, least)
		t.nodes = append(t.nodes, make([]node, grown-size)...)
		for slot := grown - 1; slot >= size; slot-- {
			t.free = append(t.free, int32(slot))
		}
	}
	if t.children == nil {
		t.children = make(map[edge]int32)
	}
}

// dropBefore frees the nodes last used before a call. No node was used more
// recently than its parent, so none is left without one.
func (t *prefixTree) dropBefore(call int) {
	for slot, n := range t.nodes {
		if n.used > 0 && n.used < call {
			delete(t.children, n.edge)
			t.nodes[slot].used = 0
			t.free = append(t.free, int32(slot))
		}
	}
}

// medianUse returns a call, up to this one, before which at least half of the slots were last used.
func (t *prefixTree) medianUse() int {
	uses := make([]int, len(t.nodes))
	for i, n := range t.nodes {
		uses[i] = n.used
	}
	slices.Sort(uses)
	return min(uses[len(uses)/2]+1, t.call)
}
