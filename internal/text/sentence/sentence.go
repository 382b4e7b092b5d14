// Package sentence finds where sentences end, for summarizing, translating and scoring.
package sentence

import (
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/text/script"
)

// A Span is a sentence's place in a text, in bytes.
type Span struct{ Start, End int }

// Split cuts text into sentences, in time linear in its length. Every character
// but the space between sentences is in exactly one of them.
func Split(text string) []Span { return Splitter{}.Split(text) }

// A Splitter cuts text by the rules of a language. The zero Splitter applies those
// rules of every language that do no harm to the others. Goroutines may share one.
type Splitter struct {
	abbreviations map[string]abbreviation
	ordinals      bool            // whether any small number with a dot may be an ordinal
	ctx           context.Context // or nil
}

// Until returns a Splitter that gives up once ctx is done. What it then finds is of no use, so check ctx afterwards.
func (sp Splitter) Until(ctx context.Context) Splitter {
	sp.ctx = ctx
	return sp
}

func (sp Splitter) hasGivenUp() bool { return sp.ctx != nil && sp.ctx.Err() != nil }

// Split is like the function [Split].
func (sp Splitter) Split(text string) []Span {
	if sp.abbreviations == nil {
		sp.abbreviations = anyLanguage
	}
	s := splitter{Splitter: sp, text: text, cased: strings.ContainsFunc(text, unicode.IsUpper)}
	for p := range sp.paragraphs(text, s.cased) {
		s.splitParagraph(p)
	}
	return s.found
}

type splitter struct {
	Splitter
	text  string
	cased bool // whether a small letter is evidence that a sentence goes on
	found []Span
	// bare is whether the last sentence has no word yet, and so takes in the next.
	bare bool
}

func (s *splitter) splitParagraph(p Paragraph) {
	start, end := p.Start, p.End
	for i := p.Body; i < end; {
		i += inertLen(s.text[i:end])
		if i == end {
			break
		}
		r, size := rune(s.text[i]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(s.text[i:end])
		}
		if !isStop(r) && (r != ';' && r != ':' || !standsForStop(s.text[start:i], r)) {
			i += size
			continue
		}
		if s.hasGivenUp() {
			return
		}
		before := s.text[start:i]
		stopsEnd := end - len(strings.TrimLeftFunc(s.text[i+size:end], isStop))
		closed := stopsEnd + closersLen(s.text[stopsEnd:end], r)
		if n := raisedNumbersLen(s.text[closed:end]); n > 0 && s.endsInPlainWord(before) {
			closed += n
		}
		if s.endsSentence(before, s.text[i:stopsEnd], s.text[stopsEnd:closed], s.text[closed:end]) {
			s.emit(start, closed)
			start = closed
		}
		i = closed
	}
	s.emit(start, end)
}

// inertLen measures the start of text that is ASCII with nothing that might be a stop.
func inertLen(text string) int {
	for i := range len(text) {
		if mayStop[text[i]] {
			return i
		}
	}
	return len(text)
}

var mayStop = func() (may [256]bool) {
	for b := range may {
		may[b] = b >= utf8.RuneSelf || isStop(rune(b)) || b == ';' || b == ':'
	}
	return may
}()

// standsForStop reports whether an ASCII mark is the Greek question mark or the Armenian full stop, as they are
// usually typed.
func standsForStop(before string, mark rune) bool {
	r, _ := utf8.DecodeLastRuneInString(strings.TrimSuffix(before, "»"))
	if mark == ':' {
		return unicode.Is(unicode.Armenian, r)
	}
	// English has Greek letters too, one at a time.
	return unicode.Is(unicode.Greek, r) &&
		!strings.ContainsFunc(lastWord(before), func(r rune) bool { return r < utf8.RuneSelf }) &&
		utf8.RuneCountInString(lastWord(before)) != 1
}

// emit adds a sentence. Pieces without a word, such as a rule under a heading, join a neighbour.
func (s *splitter) emit(start, end int) {
	piece := s.text[start:end]
	if strings.TrimFunc(piece, script.Space) == "" {
		return
	}
	bare := strings.IndexFunc(piece, script.InWord) < 0
	if last := len(s.found) - 1; last >= 0 && (bare || s.bare) {
		start, bare = s.found[last].Start, bare && s.bare
		s.found = s.found[:last]
	}
	s.found = append(s.found, Trim(s.text, start, end))
	s.bare = bare
}

// endsSentence decides on a run of stops, given the sentence before them, the
// quotes and brackets that close them, and the rest of the paragraph.
func (s *splitter) endsSentence(before, stops, closers, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(stops)
	if isWide(last) {
		return !continuesWide(before, last, closers, after)
	}
	rest := strings.TrimLeftFunc(after, script.Space)
	if len(rest) == len(after) {
		return s.endsWithNoSpace(before, last, closers, after)
	}
	next := firstWord(rest)
	if next == "" || strings.IndexByte(".,;:)]&", rest[0]) >= 0 {
		return false
	}
	if s.cased && next == strings.ToLower(next) && startsWith(next, unicode.IsLower) {
		return false
	}
	switch {
	case stops == ".":
		return s.dotEndsSentence(before, closers, next, rest)
	case strings.Trim(stops, ".…") == "":
		return s.cased && startsWith(next, unicode.IsUpper)
	}
	return true
}

// endsWithNoSpace decides on a stop that runs into the next word, as one also does in numbers, addresses and code.
func (s *splitter) endsWithNoSpace(before string, stop rune, closers, after string) bool {
	r, _ := utf8.DecodeRuneInString(after)
	switch {
	case stop == '…' || !unicode.IsLetter(r):
		return false
	case stop >= utf8.RuneSelf || stop == ':':
		return true
	case unicode.Is(unicode.Han, r):
		return stop != '.' && closers == ""
	case !unicode.IsUpper(r) || !s.endsInPlainWord(before):
		return false
	}
	word, next := lastWord(before), firstWord(after)
	head, tail := before[:len(before)-len(word)], after[len(next):]
	elided := strings.HasPrefix(tail, "'") || strings.HasPrefix(tail, "’")
	if !strings.HasSuffix(head, " ") || !elided && !strings.HasPrefix(tail, " ") && !strings.HasPrefix(tail, ",") {
		return false
	}
	if rest := next[utf8.RuneLen(r):]; rest != strings.ToLower(rest) || strings.HasSuffix(next, ".") {
		return false
	}
	return stop != '.' || closers != "" || elided || !isASCII(word) || !isASCII(next) ||
		opensSentences(next) && !identifiers[strings.ToLower(next)]
}

// endsInPlainWord reports whether text ends in a word of letters that is no abbreviation.
func (s *splitter) endsInPlainWord(text string) bool {
	word := lastWord(text)
	return len(word) > 1 && !strings.ContainsAny(word, ".0123456789") && s.abbreviationOf(word) == unabbreviated
}

func isASCII(s string) bool { return utf8.RuneCountInString(s) == len(s) }

// continuesWide reports whether a full-width stop is a decimal point, or ends a
// quotation that a Japanese particle or a comma ties to what follows.
func continuesWide(before string, stop rune, closers, after string) bool {
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	if stop == '．' && unicode.IsDigit(previous) && unicode.IsDigit(next) {
		return true
	}
	return closers != "" && strings.ContainsRune("とっ、，", next)
}

// maxWord bounds how far the splitter looks around a stop, in bytes.
const maxWord = 48

// lastWord returns the letters, digits, dots and apostrophes that end text.
func lastWord(text string) string {
	text = text[max(0, len(text)-maxWord):]
	rest := strings.TrimRightFunc(text, func(r rune) bool { return script.InWord(r) || isJoiner(r) })
	return strings.TrimLeftFunc(text[len(rest):], isJoiner)
}

func isJoiner(r rune) bool { return r == '.' || r == '\'' || r == '’' }

// firstWord returns the first letters and digits near the start of text, with the dot of an initial.
func firstWord(text string) string {
	text = strings.TrimLeftFunc(text[:min(len(text), maxWord)], func(r rune) bool { return !script.InWord(r) })
	n := len(text) - len(strings.TrimLeftFunc(text, script.InWord))
	if utf8.RuneCountInString(text[:n]) == 1 && strings.HasPrefix(text[n:], ".") {
		n++
	}
	return text[:n]
}

func isStop(r rune) bool {
	if r < utf8.RuneSelf {
		return r == '.' || r == '!' || r == '?'
	}
	const greekQuestionMark, burmeseComma = '\u037E', '\u104A'
	return r == '…' || r == greekQuestionMark || r != burmeseComma && unicode.Is(unicode.Sentence_Terminal, r)
}

// isWide reports whether a stop is of a script that puts no space after it.
func isWide(stop rune) bool {
	return stop >= utf8.RuneSelf && strings.ContainsRune("。！？．｡", stop)
}

// isItemNumber reports whether s is like "7" or "2.1".
func isItemNumber(s string) bool {
	for part := range strings.SplitSeq(s, ".") {
		if part == "" || len(part) > 3 || strings.Trim(part, "0123456789") != "" {
			return false
		}
	}
	return true
}

func startsWith(s string, is func(rune) bool) bool {
	r, size := utf8.DecodeRuneInString(s)
	return size > 0 && is(r)
}

// Trim returns the span of text[start:end] without the space around it.
func Trim(text string, start, end int) Span {
	rest := strings.TrimLeftFunc(text[start:end], script.Space)
	start = end - len(rest)
	return Span{start, start + len(strings.TrimRightFunc(rest, script.Space))}
}
