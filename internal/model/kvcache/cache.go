// Package kvcache keeps the keys and values that a decoder has computed.
//
// Each prefix of each row is a node of a tree, whose number is the slot that
// holds its last token's keys and values. Hypotheses share the slots of the
// prefix that they share, so reordering a beam moves no keys, and a search that
// backtracks finds its prefixes still there.
package kvcache

import (
	"slices"

	"github.com/plumb/plumb/internal/compute/vec"
)

const (
	// SpareBytes is how much may be kept for a search that backtracks.
	SpareBytes = 128 << 20
	leastSlots = 64
)

// A Row asks for the token that follows Tokens, given source Input. Parent is
// the row of the previous call that it probably extends, or -1.
type Row struct {
	Input, Parent int
	Tokens        []int
	First         bool // whether it is the first of a new input, whose lack of a Parent is no backtracking
}

// A Cache serves one search at a time.
type Cache struct {
	Work []Token // what the last Plan found missing, each token after its ancestors

	shelf   *Shelf // or nil
	sharing Sharing
	prompts []int // the rows of the last Plan that have blocks for it

	tables   []vec.Matrix // by layer and head: a key and a value for each slot
	width    int          // of a key
	nodes    []node
	children map[edge]int32
	free     []int32
	call     int // counts calls to Plan, from 1

	// Once rows have come without a Parent, up to spare slots are kept for prefixes that may return.
	backtracks bool
	spare      int

	paths, previous [][]int32 // the slots of each row, in this call and the last
}

// New returns an empty cache, with a table for each head of each layer. The shelf may be nil.
func New(tables, width int, shelf *Shelf) *Cache {
	return &Cache{
		shelf:    shelf,
		tables:   make([]vec.Matrix, tables),
		width:    width,
		children: map[edge]int32{},
		spare:    SpareBytes / 8 / tables / width,
	}
}

// Reset empties the cache.
func (c *Cache) Reset() {
	empty := New(len(c.tables), c.width, c.shelf)
	empty.sharing = c.sharing
	*c = *empty
}

// Share says what c may take from its shelf, and put there. Until then that is nothing.
func (c *Cache) Share(sharing Sharing) { c.sharing = sharing }

// A Token is one whose keys and values are to be computed.
type Token struct {
	Input, ID int
	Path      []int32 // the slots of its prefix, and then its own
	Cache     *Cache
}

// Position returns the number of tokens before t.
func (t *Token) Position() int { return len(t.Path) - 1 }

// Table returns a row for each slot of one table.
func (c *Cache) Table(i int) (keys, values vec.Matrix) {
	return c.tables[i].ColRange(0, c.width), c.tables[i].ColRange(c.width, 2*c.width)
}

// Store sets t's key and value in one table.
func (t *Token) Store(table int, key, value []float32) {
	slot := t.Cache.tables[table].Row(int(t.Path[t.Position()]))
	copy(slot[copy(slot, key):], value)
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

// Plan finds each row's path, and lists in Work the tokens that the cache lacks.
// A row's last token is always listed, since its logits are not kept.
func (c *Cache) Plan(rows []Row) {
	c.call++
	c.paths, c.previous = c.previous[:cap(c.previous)], c.paths
	for len(c.paths) < len(rows) {
		c.paths = append(c.paths, nil)
	}
	c.paths, c.Work, c.prompts = c.paths[:len(rows)], c.Work[:0], c.prompts[:0]

	missing := 0
	for i, row := range rows {
		c.paths[i] = c.follow(c.paths[i][:0], row)
		missing += len(row.Tokens) - len(c.paths[i])
	}
	c.reserve(missing)
	for i, row := range rows {
		path := slices.Grow(c.paths[i], len(row.Tokens)-len(c.paths[i]))
		if c.shelf != nil && len(row.Tokens)-len(path) >= blockLen {
			path = c.restore(path, row)
			c.prompts = append(c.prompts, i)
		}
		for len(path) < len(row.Tokens) {
			path = append(path, c.insert(nextEdge(path, row)))
			c.schedule(path)
		}
		c.schedule(path)
		c.paths[i] = path
	}
}

// restore extends a row's path by what the shelf has of it.
func (c *Cache) restore(path []int32, row Row) []int32 {
	blocks := c.shelf.find(row.Tokens, c.sharing)
	for len(path) < len(blocks)*blockLen {
		depth := len(path)
		path = append(path, c.insert(nextEdge(path, row)))
		blocks[depth/blockLen].restore(c, depth%blockLen, path[depth])
	}
	return path
}

// Shelve offers other searches the prompts among the rows of the last Plan, once its Work is done.
func (c *Cache) Shelve(rows []Row) {
	for _, i := range c.prompts {
		c.shelf.keep(c, rows[i].Tokens, c.paths[i])
	}
}

// Bytes bounds the size of a cache whose rows have so many distinct prefixes, if they do not backtrack.
func Bytes(tables, width int, prefixes int64) int64 {
	const index = 128 // a node, its edge and its place in a path or two
	return max(prefixes*7/4, leastSlots) * (8*int64(tables)*int64(width) + index)
}

// Last returns the place in Work of a row's last token.
func (c *Cache) Last(row int) int {
	path := c.paths[row]
	return c.nodes[path[len(path)-1]].work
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
func (c *Cache) follow(path []int32, row Row) []int32 {
	var hint []int32
	if row.Parent >= 0 && row.Parent < len(c.previous) {
		hint = c.previous[row.Parent]
	} else if c.call > 1 && !row.First {
		c.backtracks = true
	}
	for depth := range row.Tokens {
		e := nextEdge(path, row)
		var slot int32
		if depth < len(hint) && c.nodes[hint[depth]].edge == e {
			slot = hint[depth]
		} else if child, ok := c.children[e]; ok {
			slot = child
		} else {
			break
		}
		c.nodes[slot].used = c.call
		path = append(path, slot)
	}
	return path
}

// insert returns the node at an edge. An earlier row of this call may have made it.
func (c *Cache) insert(e edge) int32 {
	slot, ok := c.children[e]
	if !ok {
		slot, c.free = c.free[len(c.free)-1], c.free[:len(c.free)-1]
		c.nodes[slot], c.children[e] = node{edge: e, used: c.call}, slot
	}
	return slot
}

func (c *Cache) schedule(path []int32) {
	if n := &c.nodes[path[len(path)-1]]; n.planned != c.call {
		n.planned, n.work = c.call, len(c.Work)
		c.Work = append(c.Work, Token{int(n.input), int(n.token), path, c})
	}
}

// reserve makes n slots free, by dropping old nodes or else by growing.
func (c *Cache) reserve(n int) {
	if len(c.free) >= n {
		return
	}
	switch {
	case !c.backtracks:
		c.dropBefore(c.call)
	case len(c.nodes) >= c.spare:
		c.dropBefore(c.medianUse())
		if len(c.free) < n {
			c.dropBefore(c.call)
		}
	}
	// Some slack, so that the next call need not sweep again.
	if size := len(c.nodes); len(c.free) < n+size/8 {
		grown := max((size-len(c.free)+n)*9/8, size*3/2, leastSlots)
		c.nodes = append(c.nodes, make([]node, grown-size)...)
		for slot := grown - 1; slot >= size; slot-- {
			c.free = append(c.free, int32(slot))
		}
		for i, old := range c.tables {
			c.tables[i].Resize(grown, 2*c.width)
			copy(c.tables[i].Data, old.Data)
		}
	}
}

// dropBefore frees the nodes last used before a call. No node was used more
// recently than its parent, so none is left without one.
func (c *Cache) dropBefore(call int) {
	for slot, n := range c.nodes {
		if n.used > 0 && n.used < call {
			delete(c.children, n.edge)
			c.nodes[slot].used = 0
			c.free = append(c.free, int32(slot))
		}
	}
}

// medianUse returns a call, up to this one, before which at least half of the slots were last used.
func (c *Cache) medianUse() int {
	uses := make([]int, len(c.nodes))
	for i, n := range c.nodes {
		uses[i] = n.used
	}
	slices.Sort(uses)
	return min(uses[len(uses)/2]+1, c.call)
}
