// Package ban keeps whole words out of an output, and leaves longer words alone.
//
// It goes by the text that tokens write, so no way of spelling a word in tokens gets
// past it. The hard case is a token that ends just where a banned word does, such as
// " Auto", which may or may not go on to "Autobahn". To refuse it would damage the
// longer word. To allow it, and then demand more letters, would invent one. So the
// model is asked what it would write next, and the token is allowed if that goes on with the word.
package ban

import (
	"sync"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/text/script"
)

// A List is some banned texts, for one vocabulary. Goroutines may share it.
type List struct {
	pieces  []string // by token
	root    *node
	longest int // bytes in a text

	everyToken []uint64 // a mask
	extenders  []uint64 // the mask of the tokens that make a word longer

	// What tokens write by themselves, after the end of a word and within one.
	afterEdge, withinWord effect
}

// A node is a start of some of the texts.
type node struct {
	text     string
	banned   bool // it is the whole of one
	children map[byte]*node

	once   sync.Once
	effect effect // of the tokens that follow text
}

// An effect lists the tokens that would complete a banned text.
type effect struct {
	whole    []int // it would surely be a whole word
	doubtful []int // it ends with the token, so the next one decides
}

// New returns the List of some texts, given the bytes that each token writes.
func New(texts []string, pieces [][]byte) *List {
	l := &List{root: &node{}, pieces: make([]string, len(pieces))}
	for _, text := range texts {
		l.root.insert(text)
		l.longest = max(l.longest, len(text))
	}
	l.everyToken = make([]uint64, (len(pieces)+63)/64)
	l.extenders = make([]uint64, len(l.everyToken))
	for token, bytes := range pieces {
		piece := string(bytes)
		l.pieces[token] = piece
		l.everyToken[token/64] |= 1 << (token % 64)
		if extendsWord(piece) {
			l.extenders[token/64] |= 1 << (token % 64)
		}
		for start := range piece {
			if start == 0 || script.Edge(piece, start) {
				l.afterEdge.add(token, l.root, piece[start:])
			}
			if start == 0 && !extendsWord(piece) || start > 0 && script.Edge(piece, start) {
				l.withinWord.add(token, l.root, piece[start:])
			}
		}
	}
	return l
}

// extendsWord reports whether a piece that follows a letter belongs to the same word.
func extendsWord(piece string) bool { return !script.Edge("a"+piece, 1) }

// endsInWord reports whether a letter that follows text would belong to its last word.
func endsInWord(text string) bool {
	last := script.Last(text)
	return script.InWord(last) && !script.Unspaced(last)
}

func (n *node) insert(text string) {
	for i := range len(text) {
		if n.children == nil {
			n.children = map[byte]*node{}
		}
		if n.children[text[i]] == nil {
			n.children[text[i]] = &node{text: text[:i+1]}
		}
		n = n.children[text[i]]
	}
	n.banned = true
}

// find returns the node of n's text and some more, or nil.
func (n *node) find(more string) *node {
	for i := 0; i < len(more) && n != nil; i++ {
		n = n.children[more[i]]
	}
	return n
}

// add lists token if writing piece after n's text would complete a banned text.
func (e *effect) add(token int, n *node, piece string) {
	for i := range len(piece) {
		n = n.children[piece[i]]
		if n == nil {
			return
		}
		if !n.banned {
			continue
		}
		rest := piece[i+1:]
		switch {
		case !endsInWord(n.text) || rest != "" && !extendsWord(rest):
			e.whole = append(e.whole, token)
			return
		case rest == "":
			e.doubtful = append(e.doubtful, token)
		}
	}
}

// effectAfter finds the effect of every token after n's text, on first use.
func (l *List) effectAfter(n *node) effect {
	n.once.Do(func() {
		if len(n.children) == 0 {
			return
		}
		for token, piece := range l.pieces {
			n.effect.add(token, n, piece)
		}
	})
	return n.effect
}

// A position is what the end of an output means for the next token.
type position struct {
	effect
	atBanned bool // the output ends in a banned text, so the word must go on
	inWord   bool // the output ends in a letter or a digit
}

// after returns the position after some tokens.
func (l *List) after(output []int) position {
	// The tail is long enough to hold any text with the character before it.
	tail := ""
	for i := len(output) - 1; i >= 0 && len(tail) < l.longest+2*utf8.UTFMax; i-- {
		if output[i] < len(l.pieces) {
			tail = l.pieces[output[i]] + tail
		}
	}
	var p position
	include := func(e effect) {
		p.whole = append(p.whole, e.whole...)
		p.doubtful = append(p.doubtful, e.doubtful...)
	}
	p.inWord = endsInWord(tail)
	if p.inWord {
		include(l.withinWord)
	} else {
		include(l.afterEdge)
	}
	for start := max(0, len(tail)-l.longest); start < len(tail); start++ {
		if n := l.root.find(tail[start:]); n != nil && script.Edge(tail, start) {
			include(l.effectAfter(n))
			p.atBanned = p.atBanned || n.banned && endsInWord(n.text)
		}
	}
	return p
}
