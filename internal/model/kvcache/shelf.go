package kvcache

import (
	"container/list"
	"slices"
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
	owner  string // a Sharing's Key, or "" for everyone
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

// Sharing says which of a search's prompts other searches may reuse. Reuse shows in
// how soon an answer comes, so it tells one caller what another has asked. The
// zero value shares nothing.
type Sharing struct {
	// Common is known to every caller. Any search may reuse what a prompt starts with of it.
	Common []int
	// Key, if not empty, shares the rest of a prompt among the searches that give the same one.
	Key string
}

// owners returns the owner of each block of a prompt that may be shared: "" for everyone, or the key.
func (sh Sharing) owners(prompt []int) []string {
	common := 0
	for common < min(len(prompt), len(sh.Common)) && prompt[common] == sh.Common[common] {
		common++
	}
	owners := slices.Repeat([]string{""}, common/blockLen)
	for sh.Key != "" && len(owners) < len(prompt)/blockLen {
		owners = append(owners, sh.Key)
	}
	return owners
}

// find returns the blocks that a prompt starts with, of those that it may reuse.
func (s *Shelf) find(prompt []int, sharing Sharing) []*block {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.chain(prompt, sharing.owners(prompt))
}

// chain is find under the lock. It marks the blocks as just used.
func (s *Shelf) chain(prompt []int, owners []string) []*block {
	var chain []*block
	var parent *block
	for i, owner := range owners {
		b := s.blocks[blockKey{parent, owner, [blockLen]int(prompt[i*blockLen:])}]
		if b == nil {
			break
		}
		if parent == nil {
			s.recent.MoveToFront(b.place)
		} else {
			s.recent.MoveAfter(b.place, parent.place)
		}
		chain = append(chain, b)
		parent = b
	}
	return chain
}

// keep copies the blocks of a prompt that may be shared out of c, as many as the
// budget holds, and drops the oldest for them. Path has the prompt's slots.
func (s *Shelf) keep(c *Cache, prompt []int, path []int32) {
	size := len(c.tables) * blockLen * 2 * c.width
	room := s.budget / 4 / int64(size)
	owners := c.sharing.owners(prompt)
	s.mu.Lock()
	defer s.mu.Unlock()
	chain := s.chain(prompt, owners)
	for int64(len(chain)) < min(room, int64(len(owners))) {
		if int64(len(s.blocks)) >= room {
			oldest := s.recent.Remove(s.recent.Back()).(*block)
			delete(s.blocks, oldest.blockKey)
		}
		from := len(chain) * blockLen
		b := &block{values: make([]float32, 0, size)}
		b.owner = owners[len(chain)]
		b.tokens = [blockLen]int(prompt[from:])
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
		s.blocks[b.blockKey] = b
		chain = append(chain, b)
	}
}

// restore copies the keys and values of b's token i into a slot of c.
func (b *block) restore(c *Cache, i int, slot int32) {
	for t, table := range c.tables {
		copy(table.Row(int(slot)), b.values[(t*blockLen+i)*table.Cols:])
	}
}
