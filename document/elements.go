package document

import "strings"

// A mode is how an element's content is taken.
type mode uint8

const (
	asProse mode = iota
	asKept
	asHidden
)

// An element is an open HTML element, or an open block, emphasis or link of Markdown.
type element struct {
	name string // empty for Markdown's

	// These are handed down to what the element holds.
	kind   Kind
	mode   mode
	linked bool
	struck bool
	main   bool  // in a page's main or article element
	whole  bool  // in emphasis, a link or a cell of Markdown, which a run cannot end within
	level  uint8 // of the heading
	depth  uint8 // in blocks
	row    int
	block  int // the index of the innermost block, which may be this
	floor  int // the index of Markdown's innermost, which no end tag reaches past

	reading reading
	content int // the offset in the view after its start tag
	outer   int // the index of the next element of this name
	part    int // the index of its Open part
	flushes int // the builder's when it opened
}

// A reading is what is made, at its end tag, of an element whose content was passed over.
type reading uint8

const (
	unread      reading = iota
	readAsInset         // hidden text
	readAsMath
	readAsIndex // a superscript or subscript
	readAsCode
)

// elements is the stack of what is open. Its first entry stands for the document.
type elements struct {
	stack     []element
	innermost map[string]int
	rows      int  // of tables so far
	mail      bool // whether to mark the quotations and signatures of mail programs
}

func newElements() elements { return elements{stack: []element{{}}, innermost: map[string]int{}} }

func (s *elements) top() *element { return &s.stack[len(s.stack)-1] }

// child returns an element that inherits from the top one.
func (s *elements) child(name string) element {
	e := *s.top()
	e.name = name
	e.outer = s.innermost[name]
	e.reading = unread
	if name == "" {
		e.floor = len(s.stack)
	}
	return e
}

func (s *elements) push(e element) {
	s.innermost[e.name] = len(s.stack)
	s.stack = append(s.stack, e)
}

// popTo closes the element at index i, and all inside it.
func (s *elements) popTo(i int) {
	for len(s.stack) > i {
		s.innermost[s.top().name] = s.top().outer
		s.stack = s.stack[:len(s.stack)-1]
	}
}

// closeImplied closes the blocks whose end tags may be left out before the block name.
func (s *elements) closeImplied(name string) {
	for {
		i := s.top().block
		if i <= s.top().floor || !endsBefore(s.stack[i].name, name) {
			return
		}
		s.popTo(i)
	}
}

func endsBefore(open, next string) bool {
	switch open {
	case "p", "head":
		return open == "p" || next == "body"
	case "li", "option", "tr", "h1":
		return next == open
	case "dt", "dd":
		return next == "dt" || next == "dd"
	case "td", "th", "caption":
		return next == "td" || next == "th" || next == "tr"
	}
	return false
}

func setOf(list string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(list) {
		set[name] = true
	}
	return set
}
