package extractive

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/text/words"
)

// prose judges the sentences of a document by the habits of the whole, which it
// works out when first asked.
type prose struct {
	doc     Document
	habits  *style
	tongue  *words.Language
	answers *bool // whether it answers its questions
}

type style struct {
	typicalLength int     // in words, of the sentence that a word is in on average
	stopped       float64 // the share of the words that are in sentences with a stop
}

func (p *prose) style() *style {
	if p.habits == nil {
		var total, squares, stopped float64
		for _, s := range p.doc.Sentences {
			n := float64(words.Length(s.Text))
			if total, squares = total+n, squares+n*n; hasStop(s.Text) {
				stopped += n
			}
		}
		p.habits = &style{int(squares / max(total, 1)), stopped / max(total, 1)}
	}
	return p.habits
}

func (p *prose) language() words.Language {
	if p.tongue == nil {
		p.tongue = new(words.LanguageOf(func(yield func(string) bool) {
			for _, s := range p.doc.Sentences {
				if !yield(s.Text) {
					return
				}
			}
		}))
	}
	return *p.tongue
}

// isScrap reports whether sentence i is something other than a sentence of the
// text: a label, a heading, a caption, or a page's talk about itself.
func (p *prose) isScrap(i int) bool {
	const tiny, short = 3, 8
	text := p.doc.Sentences[i].Text
	n := words.Length(text)
	switch {
	case !strings.ContainsFunc(text, unicode.IsLetter) || isFurniture(text):
		return true
	case n <= tiny && 4*n <= p.style().typicalLength:
		return true
	case hasStop(text):
		return false
	}
	// Where sentences have stops, a line without one is not a sentence. But a text
	// may open on a line that says what it is, and its last stop is often left off.
	first, last := i == 0 && !p.doc.Unordered, i == len(p.doc.Sentences)-1 && !p.doc.Unordered
	switch {
	case strings.HasSuffix(text, ":") || isDateline(text):
		return true
	case n < short && (!first || n <= tiny+1):
		return p.style().stopped >= 0.3
	case first || last:
		return false
	}
	return p.style().stopped >= 0.75
}

// isDateline reports whether text has three numbers, and they are a third of its words, as in "Posted: 6:45 PM, 16 Feb 2018".
func isDateline(text string) bool {
	all := words.Split(text)
	numbers := len(all) - len(slices.DeleteFunc(all, words.IsNumber))
	return numbers >= 3 && 3*numbers >= len(all)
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

// A phrases holds runs of up to four words, joined by spaces.
type phrases map[string]bool

func phrasesOf(list string) phrases {
	set := phrases{}
	for phrase := range strings.SplitSeq(list, ",") {
		set[strings.Join(words.Split(phrase), " ")] = true
	}
	return set
}

// open reports whether text begins with one of the phrases, and returns what follows it.
func (set phrases) open(text string) (rest string, found bool) {
	const longest = 4
	var s words.Scanner
	phrase := make([]byte, 0, 64)
	s.Reset(text)
	for n := 0; n < longest && s.Next(); n++ {
		if phrase = append(phrase, s.Bytes()...); set[string(phrase)] {
			_, end := s.Span()
			return text[end:], true
		}
		phrase = append(phrase, ' ')
	}
	return "", false
}

var (
	// labels are furniture when a colon or a bar follows.
	labels = phrasesOf(`photo, photos, photograph, image, picture, video, watch, read, read more, related, see also,
		content type, message id, also read, credit, source, caption, foto, bild, quelle, lesen sie auch, lire aussi, à lire aussi, фото`)
	appeals = phrasesOf(`click here, follow us, like us on, sign up for, sign up to, subscribe to our, to subscribe or, to unsubscribe, share this,
		scroll down for, image copyright, image caption, media caption, media playback is, all rights reserved,
		story continues below, article continues below, this site uses cookies, this website uses cookies, we use cookies`)
	credits = []string{
		" ©", "contributed to this report", "contributed to this story", "Getty Images", "(AP Photo", "(Photo", "(Image", "pic.twitter.com",
		" file photo", "This copy is for your personal",
	}
)

// isFurniture reports whether text is a credit, or an appeal to the reader of a page.
func isFurniture(text string) bool {
	if _, found := appeals.open(text); found || strings.HasPrefix(text, "©") {
		return true
	}
	if rest, found := labels.open(text); found {
		if rest = strings.TrimLeft(rest, " "); strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, "|") {
			return true
		}
	}
	for _, credit := range credits {
		if strings.Contains(text, credit) && (credit != "Getty Images" || !hasStop(text)) {
			return true
		}
	}
	return false
}

var (
	// leaners refer back, or go on from what was said. A word that opens sentences
	// in another sense in one of the languages is left out.
	leaners = phrasesOf(`but, and, or, nor, yet, so, however, also, instead, still, then, thus, hence, therefore,
		meanwhile, moreover, furthermore, nevertheless, nonetheless, besides, otherwise, likewise, similarly,
		additionally, consequently, in addition, in contrast, by contrast, as a result, even so, for example, for instance,
		in fact, in other words, on the other hand, at the same time, since then, after that, despite this, the latter, the former is,
		the other, as mentioned, as noted, as described above, as shown above,
		that, this, these, those, such, he, she, they, it, his, her, their, its, another, others,
		aber, doch, jedoch, und, denn, auch, außerdem, zudem, dabei, daher, deshalb, damit, dafür, danach, dann, dennoch, trotzdem,
		er, ihr, ihre, dies, diese, dieser, dieses,
		mais, et, cependant, pourtant, toutefois, néanmoins, ainsi, donc, ensuite, en revanche, par ailleurs, en effet,
		elle, elles, ils, cela, celui, celle, ces,
		pero, y, sin embargo, además, no obstante, así, también, por eso, por lo tanto, ella, ellos, esto, eso, ese, esa,
		però, tuttavia, inoltre, invece, quindi, porém, contudo, no entanto, além disso, isso, ele, ela, eles,
		maar, echter, daarom, bovendien, hij, zij,
		но, и, а, однако, также, поэтому, кроме того, при этом, он, она, они, это, этот, эта, эти,
		但, 然而, 而且, 此外, 不过, 不過, 因此, 所以, 他, 她, しかし, また, そして, لكن, ولكن, وأضاف, وأضافت`)
	// standers begin as leaners do, and need nothing before them.
	standers = phrasesOf(`this week, this month, this year, this morning, this evening, this weekend, this summer, this winter,
		this paper, this article, this work, this study, this report, this document, this guide, this book, this post, this page,
		this library, this package, this module, this project, this repository, this repo, this crate, this tool, this program,
		this is a, this is an, this is the, these days, those who, so far, his holiness, her majesty, his majesty`)
	// emptyIts stand for a clause, if one follows: "It is hard to say".
	emptyIts = phrasesOf(`it's, it is, it was, it has been, it may, it might, it seems, it took, it takes`)
)

// opensLeaning reports whether text begins with a word that points back.
func opensLeaning(text string) bool {
	rest, leans := leaners.open(text)
	if !leans || strings.HasPrefix(text, "IT ") || strings.HasPrefix(rest, "-") {
		return false
	}
	if rest, found := emptyIts.open(text); found {
		return !slices.ContainsFunc([]string{" that ", " to ", " how ", " whether ", " when ", " since "}, func(w string) bool { return strings.Contains(rest, w) })
	}
	_, stands := standers.open(text)
	return !stands
}
