package tokenizer

import "iter"

// A trie maps non-empty strings to non-negative values, and finds those that
// begin a text. The zero value is empty.
type trie struct {
	opens    [256]bool        // the first bytes of keys, which spares most searches the map
	children map[uint64]int32 // by edge; the root is node 0
	values   []int32          // by node; -1 where no string ends
}

func edge(node int32, b byte) uint64 { return uint64(node)<<8 | uint64(b) }

func (t *trie) put(key string, value int) {
	if key == "" {
		return
	}
	t.opens[key[0]] = true
	if t.children == nil {
		t.children, t.values = map[uint64]int32{}, []int32{-1}
	}
	var node int32
	for i := range len(key) {
		child, ok := t.children[edge(node, key[i])]
		if !ok {
			child = int32(len(t.values))
			t.children[edge(node, key[i])] = child
			t.values = append(t.values, -1)
		}
		node = child
	}
	t.values[node] = int32(value)
}

// prefixes yields the length and value of each key that begins text, shortest first.
func (t *trie) prefixes(text string) iter.Seq2[int, int] {
	return func(yield func(length, value int) bool) {
		if text == "" || !t.opens[text[0]] {
			return
		}
		var node int32
		for i := range len(text) {
			node = t.children[edge(node, text[i])]
			if node == 0 {
				return
			}
			if v := t.values[node]; v >= 0 && !yield(i+1, int(v)) {
				return
			}
		}
	}
}

// longest returns the last of prefixes, or a length of 0.
func (t *trie) longest(text string) (length, value int) {
	for n, v := range t.prefixes(text) {
		length, value = n, v
	}
	return length, value
}
