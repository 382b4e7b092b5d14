package extractive

import (
	"slices"
	"strings"
	"unicode"

	"github.com/plumb/plumb/internal/text/script"
)

// hasLooseEnd reports whether a sentence of an ascending set is tied to a neighbour
// that the set lacks: it points straight back at it, or shares a quotation with it.
func (e *editor) hasLooseEnd(set []int) bool {
	open := false // whether a quotation is
	for k, i := range set {
		text := e.doc.Sentences[i].Text
		if k > 0 && set[k-1] != i-1 && e.leans(i) {
			if _, found := farLeaners.open(text); !found {
				return true
			}
		}
		if open = open != isHalfQuoted(text); open && (e.doc.Unordered || !slices.Contains(set, i+1)) {
			return true
		}
	}
	return false
}

// farLeaners are the leaners that may as well go on from an earlier sentence of a
// summary: words for people, and those that only add or oppose.
var farLeaners = phrasesOf(`he, she, they, his, her, their, and, also, besides, meanwhile, moreover, furthermore, additionally,
	in addition, but, however, yet, still, er, ihr, ihre, und, auch, außerdem, zudem, aber, doch, jedoch,
	elle, elles, ils, et, par ailleurs, mais, cependant, pourtant, toutefois, ella, ellos, y, además, también, pero, sin embargo,
	inoltre, però, tuttavia, ele, ela, eles, além disso, porém, contudo, no entanto, hij, zij, bovendien, maar, echter,
	он, она, они, и, а, также, кроме того, но, однако, 他, 她, 而且, 此外, 但, 然而, 不过, 不過, また, そして, しかし, لكن, ولكن, وأضاف, وأضافت`)

// isQuestion reports whether text ends in a question mark, but for quotes and brackets.
func isQuestion(text string) bool {
	closes := func(r rune) bool { return unicode.In(r, unicode.Pe, unicode.Quotation_Mark, unicode.White_Space) }
	return strings.ContainsRune("?？؟\u037E", script.Last(strings.TrimRightFunc(text, closes)))
}

// awaitsAnswer reports whether sentence i is a question in a text that answers its questions,
// as an interview or a list of common ones does. In a mail, a question is often the very point.
func (p *prose) awaitsAnswer(i int) bool {
	const fewestQuestions, shortestAnswer = 4, 2 // sentences
	if p.doc.Unordered || i+1 == len(p.doc.Sentences) || !isQuestion(p.doc.Sentences[i].Text) {
		return false
	}
	if p.answers == nil {
		answered, since := 0, shortestAnswer // statements since the last question
		for _, s := range p.doc.Sentences {
			if since++; isQuestion(s.Text) {
				since = 0
			} else if since == shortestAnswer {
				answered++
			}
		}
		p.answers = new(answered >= fewestQuestions)
	}
	return *p.answers
}

// lacksAnswer reports whether a set has a question without the start of its answer.
func (e *editor) lacksAnswer(set []int) bool {
	return slices.ContainsFunc(set, func(i int) bool { return !slices.Contains(set, i+1) && e.awaitsAnswer(i) })
}
