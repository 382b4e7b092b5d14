package intern

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

// Text is scanned eight bytes at a time and without branching on its content:
// the lengths of words are unpredictable, and a wrong guess costs more than a word.
const (
	blockBytes = 64
	lowBits    = 0x0101010101010101 // of each byte
	highBits   = lowBits << 7
	spaces     = lowBits * ' '

	sixteenSpaces = "                "
)

// Padding must end the text given to AppendFields, which reads ahead.
const Padding = sixteenSpaces + sixteenSpaces + sixteenSpaces + sixteenSpaces

// AppendFields appends to dst the id of each run of bytes other than the space
// in text. It panics unless text ends with Padding.
func (t *Map[V]) AppendFields(dst []int32, text []byte) []int32 {
	if !bytes.HasSuffix(text, []byte(Padding)) {
		panic("intern: text is not padded")
	}
	var before uint64 // 1 if the block before ended within a word
	for block := 0; block < len(text)-len(Padding); block += blockBytes {
		letters := nonSpaces((*[blockBytes]byte)(text[block:]))
		batch := t.batch
		starts := letters &^ (letters<<1 | before) // a bit for each word's first byte
		for ; starts != 0; starts &= starts - 1 {
			start := block + bits.TrailingZeros64(starts)
			k := keyOf((*[keyBytes]byte)(text[start:]))
			batch = append(batch, field{k, k.hash(), start})
		}
		before = letters >> (blockBytes - 1)
		t.batch = batch
		if len(batch) >= batchWords {
			dst = t.appendBatch(dst, text)
		}
	}
	return t.appendBatch(dst, text)
}

// A field is a word of a text that is waiting to be looked up.
type field struct {
	key   key
	hash  uint64
	start int
}

const batchWords = 128

// appendBatch appends the ids of t.batch, and empties it. Each step of the look-up
// has a short loop of its own, so that the cache misses of many words overlap.
func (t *Map[V]) appendBatch(dst []int32, text []byte) []int32 {
	t.reserve()
	batch, slots := t.batch, t.slots
	first := len(dst)
	dst = slices.Grow(dst, len(batch))[:first+len(batch)]
	ids := dst[first:][:len(batch)]
	// Guess that each word is in its first slot, and then correct the guesses.
	for i := range batch {
		ids[i] = slots[batch[i].hash&uint64(len(slots)-1)] - 1
	}
	for i, guess := range ids {
		f := &batch[i]
		switch {
		case f.key.isLong():
			word := text[f.start:]
			ids[i] = t.longID(word[:bytes.IndexByte(word, ' ')])
		case guess < 0 || t.items[guess].key != f.key:
			ids[i] = t.inlineID(f.key)
		}
	}
	t.batch = batch[:0]
	return dst
}

// nonSpaces returns a bit for each byte of block, set unless it is a space.
func nonSpaces(block *[blockBytes]byte) (set uint64) {
	const gather = 0x0002040810204081 // multiplying by it collects the high bits in the top byte
	for i := 0; i < blockBytes; i += 8 {
		x := binary.LittleEndian.Uint64(block[i:]) ^ spaces
		nonZero := ((x&^highBits + ^uint64(highBits)) | x) & highBits
		set |= nonZero * gather >> 56 << i
	}
	return set
}

// keyOf returns the key of the word that starts window and ends at its first
// space. If it has no space, the key only says that the word is long.
func keyOf(window *[keyBytes]byte) key {
	lo := binary.LittleEndian.Uint64(window[:]) ^ spaces
	hi := binary.LittleEndian.Uint64(window[8:]) ^ spaces
	mask := beforeZero(lo)
	goesOn := -(mask >> 63) // all ones if the first eight bytes have no space, and otherwise 0
	return key{lo & mask, hi & beforeZero(hi) & goesOn}
}

// beforeZero returns a mask of the bytes of x below its lowest zero byte.
func beforeZero(x uint64) uint64 {
	zeros := (x - lowBits) &^ x & highBits
	return (zeros&-zeros)>>7 - 1
}
