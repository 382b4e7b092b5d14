package tokenizer

import (
	"cmp"
	"container/heap"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A bpe is byte-pair encoding (Sennrich et al. 2016): a word starts as its
// characters, and neighbours are merged in the order in which merges were learned.
type bpe struct {
	ids      map[string]int
	latin    [0x180]int32 // the ids of the first characters, which spell all bytes; -1 for none
	merges   map[[2]int32]merge
	fallback encoder
	unknown  int
	special  map[int]bool
	whole    bool // a word in the vocabulary is its token, whatever the merges make of it
	verbatim trie // SentencePiece's user-defined pieces, which never merge
}

type merge struct{ rank, id int32 }

func newBPE(m *model, special map[int]bool) (*bpe, error) {
	b := &bpe{
		ids:      m.Vocab.ids,
		merges:   make(map[[2]int32]merge, len(m.Merges)),
		fallback: m.fallback(special),
		special:  special,
	}
	b.unknown, b.whole = m.unknown(), m.IgnoreMerges
	for rank, pair := range m.Merges {
		left, hasLeft := b.ids[pair[0]]
		right, hasRight := b.ids[pair[1]]
		both, hasBoth := b.ids[pair[0]+pair[1]]
		if !hasLeft || !hasRight || !hasBoth {
			return b, fmt.Errorf("merge %d, of %.40q and %.40q, needs a token that the vocabulary lacks",
				rank+1, pair[0], pair[1])
		}
		if !special[both] {
			b.merges[[2]int32{int32(left), int32(right)}] = merge{int32(rank), int32(both)}
		}
	}
	if m.sentencePiece {
		b.mergeByScore(m)
	}
	for r := range b.latin {
		b.latin[r] = b.lookUp(string(rune(r)))
	}
	return b, nil
}

// mergeByScore sets SentencePiece's merges: any two pieces that make a third, the best scored first.
func (b *bpe) mergeByScore(m *model) {
	pieces := slices.Clone(m.Vocab.pieces)
	slices.SortStableFunc(pieces, func(p, q piece) int { return cmp.Compare(q.score, p.score) })
	b.ids = make(map[string]int, len(pieces))
	for _, p := range pieces {
		id, numbered := m.Vocab.ids[p.text]
		switch {
		case numbered && b.special[id]:
		case p.kind == userPiece:
			b.verbatim.put(p.text, m.id(p.text))
		case p.kind == normalPiece && numbered:
			b.ids[p.text] = id
		case p.kind == normalPiece: // vocab.json lacks it, but may have a longer piece that it leads to
			b.ids[p.text] = maxTokens + len(b.ids)
		}
	}
	rank := 0
	for i, p := range pieces {
		if p.score != pieces[rank].score {
			rank = i
		}
		both := b.lookUp(p.text)
		for cut := range p.text {
			if left, right := b.lookUp(p.text[:cut]), b.lookUp(p.text[cut:]); min(left, right, both) >= 0 {
				b.merges[[2]int32{left, right}] = merge{int32(rank), both}
			}
		}
	}
}

func (b *bpe) lookUp(token string) int32 {
	if id, ok := b.ids[token]; ok {
		return int32(id)
	}
	return -1
}

func (b *bpe) encode(e *encoding, word string) {
	if b.whole {
		if id, ok := b.ids[word]; ok && !b.special[id] {
			e.ids = append(e.ids, id)
			return
		}
	}
	m := &e.merger
	m.merges = b.merges
	for word != "" {
		if length, id := b.verbatim.longest(word); length > 0 {
			b.flush(e)
			e.ids, word = append(e.ids, id), word[length:]
			continue
		}
		id, length := b.first(word)
		// Where a whole text is one word, few merges reach across the start of a real one.
		if n := len(m.symbols); n >= maxWordBytes || n >= maxWordBytes/2 && strings.HasPrefix(word, space) {
			b.flush(e)
		}
		if n := len(m.symbols); id >= 0 {
			m.symbols = append(m.symbols, symbol{id, n - 1, n + 1})
		} else if b.fallback != nil {
			b.flush(e)
			length = b.unknownRun(word)
			b.fallback(e, word[:length])
		}
		word = word[length:]
	}
	b.flush(e)
}

// first returns the id of the first character of text, or -1, and its length.
func (b *bpe) first(text string) (id int32, length int) {
	r, length := utf8.DecodeRuneInString(text)
	if int(r) < len(b.latin) {
		return b.latin[r], length
	}
	return b.lookUp(text[:length]), length
}

// unknownRun returns the length of the characters at the start of text that have no id.
func (b *bpe) unknownRun(text string) int {
	for i := range text {
		if id, _ := b.first(text[i:]); id >= 0 {
			return i
		}
	}
	return len(text)
}

// flush merges the symbols gathered so far, and appends their ids.
func (b *bpe) flush(e *encoding) {
	m := &e.merger
	m.mergeAll()
	for i := 0; i < len(m.symbols); i = m.symbols[i].next {
		if id := int(m.symbols[i].id); id < maxTokens {
			e.ids = append(e.ids, id)
		} else {
			e.ids = append(e.ids, b.unknown)
		}
	}
	m.symbols = m.symbols[:0]
}

// A merger holds the symbols of a word. Its heap keeps a very
// long word from taking quadratic time.
type merger struct {
	merges  map[[2]int32]merge
	symbols []symbol // a linked list
	queue   candidates
}

type symbol struct {
	id         int32 // -1 once merged into its left neighbour
	prev, next int
}

func (m *merger) mergeAll() {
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
		left.id = c.id
		left.next = right.next
		right.id = -1
		if left.next < len(m.symbols) {
			m.symbols[left.next].prev = c.left
		}
		m.propose(left.prev)
		m.propose(c.left)
	}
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
