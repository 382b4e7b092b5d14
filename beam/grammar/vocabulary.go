package grammar

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// VocabularyOptions say how a model's tokens become text.
type VocabularyOptions struct {
	// EOS lists the tokens that end the output. There must be one.
	EOS []int
	// StripsSpace says that decoding drops one space from the start of the
	// text, as SentencePiece does.
	StripsSpace bool
}

// A Vocabulary holds a model's tokens in a trie, and up to 64 MiB of masks that
// its grammars have computed. Build one for each model. Goroutines may share it.
type Vocabulary struct {
	tokens      [][]byte
	eos         []int
	stripsSpace bool
	longest     int
	weight      [256]cost

	// The trie. Node 0 is its root, and a node's children lie together, in order.
	nodes  []trieNode
	labels []byte  // by node: the byte that leads to it
	sorted []int32 // the tokens that write something, in order of their bytes

	builtin sync.Map // lexerKey to *lexer, for the automata that all schemas share
	scans   scanCache
}

// A trieNode stands for the bytes that lead to it.
type trieNode struct {
	child, childEnd int32 // its children, in nodes
	token, tokenEnd int32 // the tokens that are these bytes, in sorted; if none, where the longer ones start
	depth           int32
}

// NewVocabulary returns the vocabulary in which token t writes tokens[t]. A token
// may end inside a character. One with no bytes is special, and is never allowed
// unless it is an end token. The bytes are copied.
func NewVocabulary(tokens [][]byte, opts VocabularyOptions) (*Vocabulary, error) {
	if len(opts.EOS) == 0 {
		return nil, errors.New("grammar: a vocabulary needs an end token")
	}
	v := &Vocabulary{tokens: make([][]byte, len(tokens)), eos: slices.Clone(opts.EOS), stripsSpace: opts.StripsSpace}
	v.scans.limit = maxScanBytes
	text := bytes.Join(tokens, nil)
	for t, token := range tokens {
		v.tokens[t], text = text[:len(token)], text[len(token):]
	}
	for _, t := range v.eos {
		if t < 0 || t >= len(tokens) {
			return nil, fmt.Errorf("grammar: the end token %d is not among the %d tokens", t, len(tokens))
		}
		v.tokens[t] = nil
	}
	for b := range v.weight {
		v.weight[b] = 1 + awkward
	}
	for t, token := range v.tokens {
		if len(token) > 0 {
			v.sorted, v.longest = append(v.sorted, int32(t)), max(v.longest, len(token))
		}
		if len(token) == 1 {
			v.weight[token[0]] = 1
		}
	}
	slices.SortFunc(v.sorted, func(a, b int32) int { return bytes.Compare(v.tokens[a], v.tokens[b]) })
	v.nodes, v.labels = []trieNode{{}}, []byte{0}
	v.grow(0, int32(len(v.sorted)))
	return v, nil
}

// grow builds the trie below a node, whose tokens go up to end in sorted.
func (v *Vocabulary) grow(node, end int32) {
	n := v.nodes[node]
	for n.tokenEnd = n.token; n.tokenEnd < end && len(v.tokens[v.sorted[n.tokenEnd]]) == int(n.depth); {
		n.tokenEnd++
	}
	n.child = int32(len(v.nodes))
	for i := n.tokenEnd; i < end; i++ {
		if b := v.tokens[v.sorted[i]][n.depth]; i == n.tokenEnd || b != v.labels[len(v.labels)-1] {
			v.nodes, v.labels = append(v.nodes, trieNode{token: i, depth: n.depth + 1}), append(v.labels, b)
		}
	}
	n.childEnd = int32(len(v.nodes))
	v.nodes[node] = n
	for child := n.child; child < n.childEnd; child++ {
		if child+1 < n.childEnd {
			v.grow(child, v.nodes[child+1].token)
		} else {
			v.grow(child, end)
		}
	}
}

// words returns the length of a mask.
func (v *Vocabulary) words() int { return (len(v.tokens) + 63) / 64 }

// child returns the node after b, or 0.
func (v *Vocabulary) child(node int32, b byte) int32 {
	n := &v.nodes[node]
	if i := bytes.IndexByte(v.labels[n.child:n.childEnd], b); i >= 0 {
		return n.child + int32(i)
	}
	return 0
}

// tokensAt returns the tokens that write just the bytes of a node.
func (v *Vocabulary) tokensAt(node int32) []int32 {
	return v.sorted[v.nodes[node].token:v.nodes[node].tokenEnd]
}

// bytesAt returns the bytes of a node other than the root.
func (v *Vocabulary) bytesAt(node int32) []byte {
	return v.tokens[v.sorted[v.nodes[node].token]][:v.nodes[node].depth]
}

// spell returns the fewest tokens that write text. If none do, it returns
// tooMany, and the length of the longest start of text that some write.
func (v *Vocabulary) spell(text []byte, scratch *[]int32) (tokens, reached int) {
	fewest := slices.Grow((*scratch)[:0], len(text)+1)[:len(text)+1]
	*scratch = fewest
	for i := range fewest {
		fewest[i] = tooMany
	}
	fewest[0] = 0
	for i, before := range fewest {
		if before == tooMany {
			continue
		}
		reached = i
		var node int32
		for j := i; j < len(text); j++ {
			node = v.child(node, text[j])
			if node == 0 {
				break
			}
			if n := &v.nodes[node]; n.token < n.tokenEnd {
				fewest[j+1] = min(fewest[j+1], before+1)
			}
		}
	}
	return int(fewest[len(text)]), reached
}

// A cost measures text. Its low bits count the bytes, and its high bits those of
// them that are not tokens by themselves. So a cost below awkward is also a number
// of tokens that suffice.
type cost int64

const (
	awkward cost = 1 << 30
	never   cost = 1 << 60 // there is no such text; a few of these may be added up

	tooMany = 1 << 29 // tokens; more than any room
)

func (c cost) bytes() int { return int(c % awkward) }

func (c cost) plus(d cost) cost { return min(c+d, never) }

func (v *Vocabulary) costOf(text string) (c cost) {
	for i := range len(text) {
		c += v.weight[text[i]]
	}
	return c
}

// A tokenSet is a list of tokens, or a mask where that is smaller.
type tokenSet struct {
	list []int32
	mask []uint64
}

func (s tokenSet) addTo(mask []uint64) {
	for _, t := range s.list {
		mask[t>>6] |= 1 << (t & 63)
	}
	mask = mask[:len(s.mask)]
	for i, word := range s.mask {
		mask[i] |= word
	}
}

// without returns the tokens of s that are not in mask, and whether there are any.
func (s tokenSet) without(mask []uint64) (tokenSet, bool) {
	masked := func(t int32) bool { return mask[t>>6]>>(t&63)&1 != 0 }
	if s.mask == nil {
		if slices.ContainsFunc(s.list, masked) {
			s.list = slices.DeleteFunc(slices.Clone(s.list), masked)
		}
		return s, len(s.list) > 0
	}
	rest := make([]uint64, len(s.mask))
	var union uint64
	for i, word := range s.mask {
		rest[i] = word &^ mask[i]
		union |= rest[i]
	}
	return tokenSet{mask: rest}, union != 0
}
