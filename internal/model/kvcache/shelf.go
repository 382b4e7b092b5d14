package kvcache

import (
	"container/list"
	"sync"
)

// blockLen is the number of tokens that a Shelf keeps together.
const blockLen = 16

// A Shelf keeps the keys and values of the prompts read last, so that a search
// whose prompt starts as an earlier one did copies them into its Cache in place
// of computing them. It serves one model with no source. Goroutines may share it.
type Shelf struct {
	mu     sync.Mutex
	budget int64
	blocks map[blockKey]*block
	recent list.List // of *block, the last used first; a block comes before its children
}

type blockKey struct {
	parent *block
	tokens [blockLen]int
}

// A block's values never change, so they are read without the lock.
type block struct {
	blockKey
	values []float32 // by table, then token
	place  *list.Element
}

// NewShelf returns a Shelf that holds up to budget bytes of keys and values.
func NewShelf(budget int64) *Shelf { return &Shelf{budget: budget, blocks: map[blockKey]*block{}} }

// find returns the blocks that tokens start with.
func (s *Shelf) find(tokens []int) []*block {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.chain(tokens)
}

// chain is find under the lock. It marks the blocks as just used.
func (s *Shelf) chain(tokens []int) (chain []*block) {
	for parent := (*block)(nil); len(tokens) >= blockLen; tokens = tokens[blockLen:] {
		b := s.blocks[blockKey{parent, [blockLen]int(tokens)}]
		if b == nil {
			break
		}
		if parent == nil {
			s.recent.MoveToFront(b.place)
		} else {
			s.recent.MoveAfter(b.place, parent.place)
		}
		chain, parent = append(chain, b), b
	}
	return chain
}

// keep copies the first blocks of a path out of c, as many as the budget holds, and drops the oldest for them.
func (s *Shelf) keep(c *Cache, tokens []int, path []int32) {
	size := len(c.tables) * blockLen * 2 * c.width
	room := s.budget / 4 / int64(size)
	s.mu.Lock()
	defer s.mu.Unlock()
	for chain := s.chain(tokens); int64(len(chain)) < min(room, int64(len(tokens)/blockLen)); {
		if int64(len(s.blocks)) >= room {
			delete(s.blocks, s.recent.Remove(s.recent.Back()).(*block).blockKey)
		}
		from := len(chain) * blockLen
		b := &block{blockKey: blockKey{tokens: [blockLen]int(tokens[from:])}, values: make([]float32, 0, size)}
		for _, table := range c.tables {
			for _, slot := range path[from:][:blockLen] {
				b.values = append(b.values, table.Row(int(slot))...)
			}
		}
		if len(chain) == 0 {
			b.place = s.recent.PushFront(b)
		} else {
			b.parent = chain[len(chain)-1]
			b.place = s.recent.InsertAfter(b, b.parent.place)
		}
		s.blocks[b.blockKey], chain = b, append(chain, b)
	}
}

// restore copies the keys and values of b's token i into a slot of c.
func (b *block) restore(c *Cache, i int, slot int32) {
	for t, table := range c.tables {
		copy(table.Row(int(slot)), b.values[(t*blockLen+i)*table.Cols:])
	}
}
