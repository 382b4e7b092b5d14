package extractive

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/text/script"
	"github.com/plumb/plumb/internal/text/words"
)

// prose tells a document's sentences from its scraps. It goes by the habits of the
// whole document, which it works out when first asked.
type prose struct {
	doc      Document
	style    func() style
	language func() words.Language
	// answersQuestions reports whether the document is an interview or a list of common questions.
	answersQuestions func() bool
	leadIns          func() map[int]int
}

func newProse(doc Document) *prose {
	return &prose{
		doc:              doc,
		style:            lazily(doc, styleOf),
		language:         lazily(doc, languageOf),
		answersQuestions: lazily(doc, answersQuestions),
		leadIns:          lazily(doc, leadInsOf),
	}
}

func lazily[T any](doc Document, find func(Document) T) func() T {
	var found *T
	return func() T {
		if found == nil {
			found = new(find(doc))
		}
		return *found
	}
}

type style struct {
	typicalLength int     // in words, of the sentence that a word is in on average
	stopped       float64 // the share of the words that are in sentences with a stop
}

func styleOf(doc Document) style {
	var total, squares, stopped float64
	for _, s := range doc.Sentences {
		n := float64(words.Length(s.Text))
		total += n
		squares += n * n
		if hasStop(s.Text) {
			stopped += n
		}
	}
	return style{int(squares / max(total, 1)), stopped / max(total, 1)}
}

func languageOf(doc Document) words.Language {
	return words.LanguageOf(func(yield func(string) bool) {
		for _, s := range doc.Sentences {
			if !yield(s.speech()) {
				return
			}
		}
	})
}

func answersQuestions(doc Document) bool {
	const fewestQuestions, shortestAnswer = 4, 2 // sentences
	answered := 0
	statements := shortestAnswer // since the last question
	for _, s := range doc.Sentences {
		statements++
		if isQuestion(s.Text) {
			statements = 0
		} else if statements == shortestAnswer {
			answered++
		}
	}
	return answered >= fewestQuestions
}

// isScrap reports whether sentence i is something other than a statement of the text.
func (p *prose) isScrap(i int) bool {
	text := p.doc.Sentences[i].speech()
	return p.saysNothing(text) || p.isTiny(text) || p.isLabel(i) || p.isStrayLine(i) || isAppeal(text)
}

// hasProse reports whether any sentence is not a scrap.
func (p *prose) hasProse() bool {
	for i := range p.doc.Sentences {
		if !p.isScrap(i) {
			return true
		}
	}
	return false
}

// saysNothing reports whether text has only function words, as "Yeah, okay." has, or no letter.
func (p *prose) saysNothing(text string) bool {
	for word := range p.language().Content(text) {
		if !words.IsNumber(word) {
			return false
		}
	}
	return true
}

// isTiny reports whether text is a few words among far longer sentences, as "Advertisement" is.
func (p *prose) isTiny(text string) bool {
	const tiny = 3
	n := words.Length(text)
	return n <= tiny && 4*n <= p.style().typicalLength
}

// isLabel reports whether sentence i only introduces what follows it: a title, a line that
// ends in a colon, or a question that the text goes on to answer. In a mail, which answers
// few of its questions, a question is often the very point.
func (p *prose) isLabel(i int) bool {
	s := p.doc.Sentences[i]
	switch {
	case p.doc.Unordered || i+1 == len(p.doc.Sentences) || s.In().Kind == Code || s.In().Kind == Row:
		return false
	case strings.HasSuffix(s.Text, ":") || endsInColon(s.Text) && p.doc.Sentences[i+1].In().Kind == Item:
		return true
	case isQuestion(s.Text):
		return p.answersQuestions()
	}
	return p.isTitle(i)
}

// isTitle reports whether sentence i is a few words in title case that open a block, as
// "Return of the Deposit." opens a clause. A list item that is only such words is a name.
func (p *prose) isTitle(i int) bool {
	const longest = 6 // words
	s, next := p.doc.Sentences[i], p.doc.Sentences[i+1]
	opensBlock := i == 0 || p.doc.Sentences[i-1].Block != s.Block
	if s.Block == nil {
		opensBlock = !hasStop(s.Text) || unicode.IsDigit(script.First(s.Text)) // as a heading or a numbered clause does
	}
	isWholeItem := s.In().Kind == Item && next.Block != s.Block
	if !opensBlock || isWholeItem || s.In().Speaker != "" || words.Length(s.Text) > longest {
		return false
	}
	capitals := 0
	endsInCapital := false
	for start, end := range script.Words(s.Text) {
		word := s.Text[start:end]
		isFunction := p.language().IsFunction(strings.ToLower(word))
		endsInCapital = unicode.IsUpper(script.First(word))
		switch {
		case isFunction && capitals == 0:
			return false // "He is the CEO."
		case endsInCapital:
			capitals++
		case !isFunction && (capitals > 0 || !words.IsNumber(word)):
			return false
		}
	}
	return endsInCapital
}

// isStrayLine reports whether sentence i has no stop in a text whose sentences have one, as a
// headline, a caption or a date has none. But a text may open on a line that says what it
// is, unless that ends in a number as a date does, and its last stop is often left off.
func (p *prose) isStrayLine(i int) bool {
	const short, shortOpening = 8, 5 // words
	text := p.doc.Sentences[i].speech()
	if hasStop(text) {
		return false
	}
	first := i == 0 && !p.doc.Unordered
	last := i == len(p.doc.Sentences)-1 && !p.doc.Unordered
	switch n := words.Length(text); {
	case strings.HasSuffix(text, ":"): // what it introduces has not been read
		return true
	case n < shortOpening || n < short && !first:
		return p.style().stopped >= 0.3
	case last || first && !unicode.IsDigit(script.Last(text)):
		return false
	}
	return p.style().stopped >= 0.75
}

// isQuestion reports whether text ends in a question mark, but for quotes and brackets.
func isQuestion(text string) bool {
	if text == "" || text[len(text)-1] == '.' {
		return false // as for most
	}
	closes := func(r rune) bool { return unicode.In(r, unicode.Pe, unicode.Quotation_Mark, unicode.White_Space) }
	return strings.ContainsRune("?？؟\u037E", script.Last(strings.TrimRightFunc(text, closes)))
}

// hasStop reports whether text ends in a stop, but for quotes, brackets and footnote marks.
func hasStop(text string) bool {
	const longestNote = 24
	for text != "" {
		r, size := utf8.DecodeLastRuneInString(text)
		tail := text[max(0, len(text)-longestNote):]
		switch {
		case r == '…' || r == ';' || r == '\u037E' || unicode.Is(unicode.Sentence_Terminal, r):
			return true
		case r == ']' && strings.Contains(tail, "["):
			size = len(tail) - strings.LastIndexByte(tail, '[')
		case r == '-' && (strings.HasSuffix(text, "-rrb-") || strings.HasSuffix(text, "-RRB-")):
			size = len("-rrb-")
		case r == ':' || unicode.IsLetter(r):
			return false
		}
		text = text[:len(text)-size]
	}
	return false
}

// appeals open what a page says about itself, where no markup sets that apart.
var appeals = phrasesOf("click here, follow us, subscribe to our, to unsubscribe, all rights reserved, we use cookies")

func isAppeal(text string) bool {
	_, found := appeals.open(text)
	return found
}
