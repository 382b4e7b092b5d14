package tokenizer

import (
	"container/heap"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
)

// A bpe is GPT-2's byte-level byte-pair encoding: each word starts as its
// bytes, and neighbours are merged in the order in which merges were learned.
type bpe struct {
	bytes        [256]int32 // the id of each, or -1 to drop it
	merges       map[[2]int32]merge
	leadingSpace bool
}

type merge struct{ rank, id int32 }

// The vocabulary spells each byte as a printable character: itself where it is
// one in Latin-1, and otherwise the next free one from U+0100.
var byteToRune, runeToByte = func() (runes [256]rune, bytes map[rune]byte) {
	bytes = map[rune]byte{}
	free := rune(0x100)
	for b := range rune(256) {
		r := b
		if b == ' ' || !unicode.IsPrint(b) {
			r = free
			free++
		}
		runes[b], bytes[r] = r, byte(b)
	}
	return runes, bytes
}()

func newBPE(vocab map[string]int, merges []mergePair) (*bpe, error) {
	b := &bpe{merges: make(map[[2]int32]merge, len(merges))}
	for i, r := range byteToRune {
		b.bytes[i] = -1
		if id, ok := vocab[string(r)]; ok {
			b.bytes[i] = int32(id)
		}
	}
	for rank, pair := range merges {
		left, hasLeft := vocab[pair[0]]
		right, hasRight := vocab[pair[1]]
		both, hasBoth := vocab[pair[0]+pair[1]]
		if !hasLeft || !hasRight || !hasBoth {
			return nil, fmt.Errorf("merge %d, of %.40q and %.40q, needs a token that the vocabulary lacks", rank+1, pair[0], pair[1])
		}
		b.merges[[2]int32{int32(left), int32(right)}] = merge{int32(rank), int32(both)}
	}
	return b, nil
}

func (b *bpe) encode(ids []int, text string, _ bool) []int {
	if b.leadingSpace && !strings.HasPrefix(text, " ") {
		text = " " + text
	}
	m := merger{bpe: b}
	for text != "" {
		n := wordLength(text[:min(len(text), maxWordBytes)])
		ids, text = m.encodeWord(ids, text[:n]), text[n:]
	}
	return ids
}

// wordLength returns the length of the first match in text, which is not empty, of
//
//	's|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+
func wordLength(text string) int {
	for _, contraction := range [...]string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"} {
		if strings.HasPrefix(text, contraction) {
			return len(contraction)
		}
	}
	body := text
	if len(text) > 1 && text[0] == ' ' {
		body = text[1:]
	}
	first, _ := utf8.DecodeRuneInString(body)
	class := classOf(first)
	rest := strings.TrimLeftFunc(body, func(r rune) bool { return classOf(r) == class })
	n := len(text) - len(rest)
	if _, last := utf8.DecodeLastRuneInString(text[:n]); class == whiteSpace && rest != "" && n > last {
		return n - last // the last space is left for the next word
	}
	return n
}

type runeClass int

const (
	letter runeClass = iota
	number
	whiteSpace
	other
)

func classOf(r rune) runeClass {
	switch {
	case unicode.IsLetter(r):
		return letter
	case unicode.IsNumber(r):
		return number
	case unicode.IsSpace(r):
		return whiteSpace
	}
	return other
}

// A merger holds the scratch space of one call of encode. Its heap keeps a very
// long word from taking quadratic time.
type merger struct {
	*bpe
	symbols []symbol // a linked list
	queue   candidates
}

type symbol struct {
	id         int32 // -1 once merged into its left neighbour
	prev, next int
}

func (m *merger) encodeWord(ids []int, word string) []int {
	m.symbols = m.symbols[:0]
	for i := range len(word) {
		if id, n := m.bytes[word[i]], len(m.symbols); id >= 0 {
			m.symbols = append(m.symbols, symbol{id, n - 1, n + 1})
		}
	}
	for i := range m.symbols {
		m.propose(i)
	}
	for len(m.queue) > 0 {
		c := m.queue[0]
		heap.Pop(&m.queue)
		if current, ok := m.mergeAt(c.left); !ok || current != c.merge {
			continue // an earlier merge took one of the two
		}
		left := &m.symbols[c.left]
		right := &m.symbols[left.next]
		left.id, left.next, right.id = c.id, right.next, -1
		if left.next < len(m.symbols) {
			m.symbols[left.next].prev = c.left
		}
		m.propose(left.prev)
		m.propose(c.left)
	}
	for i := 0; i < len(m.symbols); i = m.symbols[i].next {
		ids = append(ids, int(m.symbols[i].id))
	}
	return ids
}

// mergeAt returns the merge of a symbol with the next, if there is one.
func (m *merger) mergeAt(left int) (merge, bool) {
	if left < 0 || m.symbols[left].next == len(m.symbols) {
		return merge{}, false
	}
	s := m.symbols[left]
	found, ok := m.merges[[2]int32{s.id, m.symbols[s.next].id}]
	return found, ok
}

func (m *merger) propose(left int) {
	if found, ok := m.mergeAt(left); ok {
		m.queue = append(m.queue, candidate{found, left}) // heap.Push would allocate
		heap.Fix(&m.queue, len(m.queue)-1)
	}
}

type candidate struct {
	merge
	left int
}

// candidates is a heap with the earliest merge first, and of equals the leftmost.
type candidates []candidate

func (c candidates) Len() int      { return len(c) }
func (c candidates) Swap(i, j int) { c[i], c[j] = c[j], c[i] }
func (c candidates) Less(i, j int) bool {
	return c[i].rank < c[j].rank || c[i].rank == c[j].rank && c[i].left < c[j].left
}
func (c *candidates) Push(x any) { *c = append(*c, x.(candidate)) }
func (c *candidates) Pop() any   { *c = (*c)[:len(*c)-1]; return nil }

// joinBytes undoes the spelling of bytes. Ill-formed UTF-8 becomes U+FFFD.
func joinBytes(tokens []string) string {
	var text []byte
	for _, token := range tokens {
		text = appendUnspelled(text, token)
	}
	text, _ = encoding.UTF8.NewDecoder().Bytes(text) // it repairs, and never fails
	return string(text)
}

func appendUnspelled(text []byte, token string) []byte {
	start := len(text)
	for _, r := range token {
		b, ok := runeToByte[r]
		if !ok { // an added token, which is spelled as it reads
			return append(text[:start], token...)
		}
		text = append(text, b)
	}
	return text
}
