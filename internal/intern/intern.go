// Package intern numbers the distinct words of a text, so that metrics can
// compare and count small integers instead of strings.
package intern

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"math/rand/v2"

	"github.com/plumb/plumb/internal/scratch"
)

const (
	maxInline = 15  // the longest word that fits in a key
	keyBytes  = 16  // the size of a key
	minSlots  = 256 // a power of two
	isLong    = 0xff << 56
)

// A key holds a word's bytes, little-endian, with the length in the top byte of
// hi. For a longer word, hi is isLong and lo indexes Table.longWords.
type key struct{ lo, hi uint64 }

// seed keeps anyone from crafting words that collide. No id depends on it.
var seed = key{rand.Uint64(), rand.Uint64()}

func (k key) hash() uint64 {
	hi, lo := bits.Mul64(k.lo^seed.lo, k.hi^seed.hi)
	return (hi ^ lo) * 0x9e3779b97f4a7c15 >> 32
}

// A Table gives words the ids 0, 1, 2, ... in order of first appearance.
// The zero value is empty and ready to use.
type Table struct {
	slots     []int32 // open addressing; id+1, or 0 if free
	keys      []key   // by id
	longIDs   map[string]int32
	longWords []string
	longBytes int
}

// Len returns the number of distinct words.
func (t *Table) Len() int { return len(t.keys) }

// Size returns roughly how many bytes the words take.
func (t *Table) Size() int { return keyBytes*len(t.keys) + t.longBytes }

// Reset forgets every word, in time proportional to their number.
func (t *Table) Reset() {
	t.slots = t.slots[:min(len(t.slots), minSlots)]
	clear(t.slots)
	t.keys = t.keys[:0]
	if len(t.longWords) > 0 {
		clear(t.longIDs)
		clear(t.longWords)
		t.longWords, t.longBytes = t.longWords[:0], 0
	}
}

// ID returns the id of word.
func (t *Table) ID(word string) int32 {
	if len(word) > maxInline {
		return t.longID([]byte(word))
	}
	var b [keyBytes]byte
	copy(b[:], word)
	b[maxInline] = byte(len(word))
	return t.inlineID(key{binary.LittleEndian.Uint64(b[:]), binary.LittleEndian.Uint64(b[8:])})
}

// Word returns the word that has the given id.
func (t *Table) Word(id int) string {
	k := t.keys[id]
	if k.hi == isLong {
		return t.longWords[k.lo]
	}
	var b [keyBytes]byte
	binary.LittleEndian.PutUint64(b[:], k.lo)
	binary.LittleEndian.PutUint64(b[8:], k.hi)
	return string(b[:b[maxInline]])
}

// Padding must end the text given to AppendFields, which reads ahead.
const Padding = "                "

// AppendFields appends to dst the id of each run of bytes other than the space
// in text. It panics unless text ends with Padding.
func (t *Table) AppendFields(dst []int32, text []byte) []int32 {
	end := len(text) - len(Padding)
	if string(text[end:]) != Padding {
		panic("intern: text is not padded")
	}
	for i := 0; i < end; {
		if text[i] == ' ' {
			i++
			continue
		}
		window := text[i : i+keyBytes]
		k := key{lo: binary.LittleEndian.Uint64(window)}
		n := firstSpace(k.lo)
		if n < 8 {
			k.lo &= 1<<(8*n&63) - 1
		} else {
			k.hi = binary.LittleEndian.Uint64(window[8:])
			more := firstSpace(k.hi)
			k.hi &= 1<<(8*more&63) - 1
			n += more
		}
		if n <= maxInline {
			k.hi |= uint64(n) << 56
			dst = append(dst, t.inlineID(k))
		} else {
			n = bytes.IndexByte(text[i:], ' ')
			dst = append(dst, t.longID(text[i:i+n]))
		}
		i += n + 1
	}
	return dst
}

// firstSpace returns the index of the lowest byte of x that is a space, or 8.
func firstSpace(x uint64) int {
	const ones = 0x0101010101010101
	x ^= ones * ' '
	return bits.TrailingZeros64((x-ones)&^x&(ones<<7)) / 8
}

func (t *Table) inlineID(k key) int32 {
	if 4*len(t.keys) >= len(t.slots) {
		t.grow()
	}
	mask := uint64(len(t.slots) - 1)
	for i := k.hash() & mask; ; i = (i + 1) & mask {
		id := t.slots[i] - 1
		if id < 0 {
			t.keys = append(t.keys, k)
			t.slots[i] = int32(len(t.keys))
			return int32(len(t.keys) - 1)
		}
		if t.keys[id] == k {
			return id
		}
	}
}

func (t *Table) longID(word []byte) int32 {
	if id, ok := t.longIDs[string(word)]; ok {
		return id
	}
	if t.longIDs == nil {
		t.longIDs = make(map[string]int32)
	}
	id, owned := int32(len(t.keys)), string(word)
	t.longIDs[owned] = id
	t.keys = append(t.keys, key{uint64(len(t.longWords)), isLong})
	t.longWords = append(t.longWords, owned)
	t.longBytes += len(owned)
	return id
}

// grow leaves fewer than a quarter of the slots taken.
func (t *Table) grow() {
	n := max(minSlots, 4<<bits.Len(uint(len(t.keys))))
	t.slots = scratch.Zeroed(t.slots, n)
	mask := uint64(n - 1)
	for id, k := range t.keys {
		if k.hi == isLong {
			continue
		}
		i := k.hash() & mask
		for t.slots[i] != 0 {
			i = (i + 1) & mask
		}
		t.slots[i] = int32(id + 1)
	}
}
