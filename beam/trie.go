package beam

// A Trie limits a search to a fixed set of outputs, such as labels or names.
// It never changes, so goroutines may share it.
type Trie struct {
	children [][]int // by node, the tokens that may follow
	next     map[trieEdge]int
}

type trieEdge struct{ node, token int }

// NewTrie returns a Trie of some outputs. Each is given as it should stand in
// Hypothesis.Tokens: after the prompt, with any forced prefix and with its end token.
func NewTrie(outputs ...[]int) *Trie {
	t := &Trie{children: [][]int{nil}, next: make(map[trieEdge]int)}
	for _, output := range outputs {
		at := 0
		for _, token := range output {
			edge := trieEdge{at, token}
			if _, ok := t.next[edge]; !ok {
				t.next[edge] = len(t.children)
				t.children[at] = append(t.children[at], token)
				t.children = append(t.children, nil)
			}
			at = t.next[edge]
		}
	}
	return t
}

// Allow is for Options.Allow. It appends the tokens that continue what r has
// generated toward an output of t.
func (t *Trie) Allow(r Row, dst []int) []int {
	if t.children == nil {
		return dst
	}
	at := 0
	for _, token := range r.Output() {
		next, ok := t.next[trieEdge{at, token}]
		if !ok {
			return dst
		}
		at = next
	}
	return append(dst, t.children[at]...)
}
