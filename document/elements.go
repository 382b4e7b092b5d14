package document

import (
	"strings"

	"golang.org/x/net/html"
)

// A mode is how an element's content is taken.
type mode uint8

const (
	asProse mode = iota
	asKept
	asHidden
)

// An element is an open HTML element, or an open block, emphasis or link of Markdown.
type element struct {
	name   string // empty for Markdown's
	kind   Kind
	mode   mode
	linked bool

	block   int // the index of the innermost block, which may be this
	floor   int // the index of Markdown's innermost, which no end tag reaches past
	outer   int // the index of the next element of this name
	part    int // the index of its Open part
	flushes int // the builder's when it opened
}

// elements is the stack of what is open. Its first entry stands for the document.
type elements struct {
	stack     []element
	innermost map[string]int
	mail      bool // whether to mark the quotations and signatures of mail programs
}

func (s *elements) top() *element { return &s.stack[len(s.stack)-1] }

// child returns an element that inherits from the top one.
func (s *elements) child(name string) element {
	e := *s.top()
	e.name, e.outer = name, s.innermost[name]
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

// All headings go by the name h1, since the end tag of one closes any.
var (
	blocks = setOf(`address article aside blockquote body caption center col colgroup dd details dialog dir div dl dt
		fieldset figcaption figure footer form frame frameset h1 head header hgroup hr html legend li listing main menu
		nav ol optgroup option p plaintext pre search section select summary table tbody td tfoot th thead title tr ul xmp`)
	voids   = setOf("area base br col embed frame hr img input link meta param source track wbr")
	rawText = setOf("iframe noembed noframes noscript plaintext script style textarea title xmp")
	unseen  = setOf("iframe listing math noembed noframes noscript plaintext pre rp rt script style svg template textarea xmp")
	code    = setOf("code kbd samp tt var")

	kinds = map[string]Kind{
		"h1": Heading, "title": Heading, "summary": Heading, "legend": Heading,
		"li": Item, "dt": Item, "dd": Item, "td": Cell, "th": Cell, "caption": Caption, "figcaption": Caption,
		"nav": Navigation, "aside": Navigation, "footer": Navigation, "menu": Navigation, "select": Navigation,
	}
	navigationRoles = setOf("banner complementary contentinfo menu menubar navigation search")
	mailClasses     = map[string]Kind{
		"gmail_quote": Quoted, "yahoo_quoted": Quoted, "protonmail_quote": Quoted, "moz-cite-prefix": Quoted,
		"gmail_signature": Signature, "moz-signature": Signature, "protonmail_signature_block": Signature,
	}
)

// describe returns the element that a start tag opens, reading its attributes from z.
func (s *elements) describe(name string, z *html.Tokenizer, attributes bool) element {
	e := s.child(name)
	if blocks[name] {
		e.block = len(s.stack)
	}
	if kind, ok := kinds[name]; ok {
		e.become(kind)
	} else if name == "p" && e.kind == Cell { // a table that lays out a page
		e.kind = Paragraph
	} else if name == "blockquote" && s.mail {
		e.become(Quoted)
	}
	for attributes {
		var key, value []byte
		key, value, attributes = z.TagAttr()
		switch string(key) {
		case "translate":
			e.translate(strings.ToLower(string(value)))
		case "class":
			e.classify(string(value), s.mail)
		case "role":
			if navigationRoles[string(value)] {
				e.become(Navigation)
			}
		case "href":
			e.linked = e.linked || name == "a"
		}
	}
	switch {
	case unseen[name]:
		e.mode = asHidden
	case code[name]:
		e.mode = max(e.mode, asKept)
	}
	return e
}

// become sets the kind, unless the element is inside something that makes all its content an aside.
func (e *element) become(kind Kind) {
	if e.kind < Navigation {
		e.kind = kind
	}
}

func (e *element) translate(value string) {
	switch {
	case value == "no":
		e.mode = max(e.mode, asKept)
	case (value == "yes" || value == "") && e.mode == asKept && blocks[e.name]:
		e.mode = asProse
	}
}

func (e *element) classify(classes string, mail bool) {
	for class := range strings.FieldsSeq(classes) {
		if class == "notranslate" {
			e.translate("no")
		} else if kind, ok := mailClasses[class]; ok && mail {
			e.become(kind)
		} else if isCaptionClass(strings.ToLower(class)) {
			e.become(Caption)
		}
	}
}

// isCaptionClass tells "wp-caption-text" and "photo-credit" from "has-caption" and "credit-cards".
func isCaptionClass(class string) bool {
	for _, word := range []string{"has", "no-", "with", "tag-", "category-"} {
		if strings.Contains(class, word) {
			return false
		}
	}
	return strings.Contains(class, "caption") || strings.HasSuffix(class, "credit")
}
