// Package intern numbers the distinct words of a text, so that metrics can
// compare and count small integers instead of strings.
package intern

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/compute/scratch"
)

const (
	keyBytes = 16  // the size of a key
	minSlots = 256 // a power of two
)

// A key holds a word of under keyBytes bytes and no space. Its bytes are
// little-endian and XORed with a space, so that zeros end it. Any other word is
// long: the top byte of hi is set, and lo indexes Map.longWords.
type key struct{ lo, hi uint64 }

func (k key) isLong() bool { return k.hi>>56 != 0 }

// seed keeps anyone from crafting words that collide. No id depends on it.
var seed = key{rand.Uint64(), rand.Uint64()}

func (k key) hash() uint64 {
	hi, lo := bits.Mul64(k.lo^seed.lo, k.hi^seed.hi)
	return (hi ^ lo) * 0x9e3779b97f4a7c15 >> 32
}

// A Table is a Map without values.
type Table = Map[struct{}]

// A Map gives words the ids 0, 1, 2, ... in order of first appearance, and keeps
// a V for each. The zero value is empty and ready to use.
type Map[V any] struct {
	slots     []int32   // open addressing; id+1, or 0 if free
	items     []item[V] // by id
	longIDs   map[string]int32
	longWords []string
	longBytes int

	batch []field // empty between calls
}

// An item has a word's value beside its key, so that one cache miss fetches both.
type item[V any] struct {
	value V
	key   key
}

// Value returns the value of a word, which starts as zero. The pointer is valid
// until a word is added.
func (t *Map[V]) Value(id int32) *V { return &t.items[id].value }

// Len returns the number of distinct words.
func (t *Map[V]) Len() int { return len(t.items) }

// Size returns roughly how many bytes the words take, without their values.
func (t *Map[V]) Size() int { return keyBytes*len(t.items) + t.longBytes }

// Reset forgets every word, in time proportional to their number.
func (t *Map[V]) Reset() {
	t.slots = t.slots[:min(len(t.slots), minSlots)]
	clear(t.slots)
	t.items = t.items[:0]
	if len(t.longWords) > 0 {
		clear(t.longIDs)
		clear(t.longWords)
		t.longWords = t.longWords[:0]
		t.longBytes = 0
	}
}

// ID returns the id of word.
func (t *Map[V]) ID(word string) int32 {
	if len(word) >= keyBytes || strings.IndexByte(word, ' ') >= 0 {
		return t.longID([]byte(word))
	}
	var window [keyBytes]byte
	n := copy(window[:], word)
	window[n] = ' '
	return t.inlineID(keyOf(&window))
}

// Word returns the word that has the given id.
func (t *Map[V]) Word(id int) string {
	k := t.items[id].key
	if k.isLong() {
		return t.longWords[k.lo]
	}
	var window [keyBytes]byte
	binary.LittleEndian.PutUint64(window[:], k.lo^spaces)
	binary.LittleEndian.PutUint64(window[8:], k.hi^spaces)
	return string(window[:bytes.IndexByte(window[:], ' ')])
}

// inlineID returns the id of a word that its key holds, and adds the word if it is new.
func (t *Map[V]) inlineID(k key) int32 {
	t.reserve()
	mask := uint64(len(t.slots) - 1)
	for i := k.hash() & mask; ; i = (i + 1) & mask {
		id := t.slots[i] - 1
		if id < 0 {
			t.items = append(t.items, item[V]{key: k})
			t.slots[i] = int32(len(t.items))
			return int32(len(t.items) - 1)
		}
		if t.items[id].key == k {
			return id
		}
	}
}

// longID does the same for a long word.
func (t *Map[V]) longID(word []byte) int32 {
	if id, ok := t.longIDs[string(word)]; ok {
		return id
	}
	if t.longIDs == nil {
		t.longIDs = make(map[string]int32)
	}
	id := int32(len(t.items))
	owned := string(word)
	t.longIDs[owned] = id
	t.items = append(t.items, item[V]{key: key{uint64(len(t.longWords)), math.MaxUint64}})
	t.longWords = append(t.longWords, owned)
	t.longBytes += len(owned)
	return id
}

// reserve makes room for one more word.
func (t *Map[V]) reserve() {
	if 4*len(t.items) >= len(t.slots) {
		t.grow()
	}
}

// grow leaves fewer than a quarter of the slots taken.
func (t *Map[V]) grow() {
	n := max(minSlots, 4<<bits.Len(uint(len(t.items))))
	t.slots = scratch.Zeroed(t.slots, n)
	t.items = slices.Grow(t.items, n/4-len(t.items))
	mask := uint64(n - 1)
	for id := range t.items {
		k := t.items[id].key
		if k.isLong() {
			continue
		}
		i := k.hash() & mask
		for t.slots[i] != 0 {
			i = (i + 1) & mask
		}
		t.slots[i] = int32(id + 1)
	}
}
