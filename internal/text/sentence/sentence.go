// Package sentence finds where sentences end, for summarizing, translating and scoring.
package sentence

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Span is a sentence's place in a text, in bytes.
type Span struct{ Start, End int }

// Split cuts text into sentences, in time linear in its length. Every character
// but the space between sentences is in exactly one of them.
func Split(text string) []Span {
	s := splitter{text: text, cased: strings.IndexFunc(text, unicode.IsUpper) >= 0}
	for _, p := range paragraphs(text, s.cased) {
		s.splitParagraph(p.Start, p.Body, p.End)
	}
	return s.found
}

type splitter struct {
	text  string
	cased bool // whether a small letter is evidence that a sentence goes on
	found []Span
	// bare is whether the last sentence has no word yet, and so takes in the next.
	bare bool
}

func (s *splitter) splitParagraph(start, body, end int) {
	for i := body; i < end; {
		r, size := rune(s.text[i]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(s.text[i:end])
		}
		if !isStop(r) {
			i += size
			continue
		}
		stopsEnd := end - len(strings.TrimLeftFunc(s.text[i:end], isStop))
		closed := stopsEnd + closersLen(s.text[stopsEnd:end], r)
		if s.endsSentence(s.text[start:i], s.text[i:stopsEnd], s.text[stopsEnd:closed], s.text[closed:end]) {
			s.emit(start, closed)
			start = closed
		}
		i = closed
	}
	s.emit(start, end)
}

// emit adds a sentence. Pieces without a word, such as a rule under a heading, join a neighbour.
func (s *splitter) emit(start, end int) {
	piece := s.text[start:end]
	if strings.TrimFunc(piece, isBlank) == "" {
		return
	}
	bare := strings.IndexFunc(piece, isWordRune) < 0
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
	rest := strings.TrimLeftFunc(after, isBlank)
	if len(rest) == len(after) {
		// No space follows: a number, an address, or ASCII stops among ideographs.
		r, _ := utf8.DecodeRuneInString(rest)
		return last != '.' && closers == "" && unicode.Is(unicode.Han, r)
	}
	next := firstWord(rest)
	if next == "" || strings.IndexByte(".,;:)]", rest[0]) >= 0 {
		return false
	}
	if s.cased && next == strings.ToLower(next) && startsWith(next, unicode.IsLower) {
		return false
	}
	switch {
	case stops == ".":
		return dotEndsSentence(before, closers, next)
	case strings.Trim(stops, ".…") == "":
		return s.cased && startsWith(next, unicode.IsUpper)
	}
	return true
}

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

// dotEndsSentence decides on a single dot between before and the word next.
func dotEndsSentence(before, closers, next string) bool {
	word := lastWord(before)
	if len(before) < 16 && isItemNumber(strings.TrimLeft(before, " \t\r\n#")) {
		return false
	}
	switch abbreviationOf(word) {
	case prefixed:
		return closers != ""
	case numbered:
		return !startsWith(next, unicode.IsDigit)
	case ambiguous:
		return opensSentences(next) || closers != "" && startsWith(next, unicode.IsUpper)
	default:
		return true
	}
}

// maxWord bounds how far the splitter looks around a stop, in bytes.
const maxWord = 48

// lastWord returns the letters, digits, dots and apostrophes that end text.
func lastWord(text string) string {
	text = text[max(0, len(text)-maxWord):]
	rest := strings.TrimRightFunc(text, func(r rune) bool { return isWordRune(r) || strings.ContainsRune(".'’", r) })
	return strings.TrimLeft(text[len(rest):], ".'’")
}

// firstWord returns the first letters and digits near the start of text, with the dot of an initial.
func firstWord(text string) string {
	text = strings.TrimLeftFunc(text[:min(len(text), maxWord)], func(r rune) bool { return !isWordRune(r) })
	n := len(text) - len(strings.TrimLeftFunc(text, isWordRune))
	if n == 1 && strings.HasPrefix(text[n:], ".") {
		n++
	}
	return text[:n]
}

// closersLen measures the closing quotes, brackets and footnote marks that begin text, after a stop.
func closersLen(text string, stop rune) int {
	n := 0
	for n < len(text) {
		rest := text[n:]
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case strings.ContainsRune(`"'*_`, r) || unicode.In(r, unicode.Pe, unicode.Pf):
			n += size
		case unicode.Is(unicode.Pi, r) && !isWide(stop): // German closes with “ and «
			n += size
		case strings.HasPrefix(rest, " ''") || strings.HasPrefix(rest, " » "): // Treebank and French quotes
			n += len(" ''")
		case r == '[':
			number, _, closed := strings.Cut(rest[1:min(len(rest), 6)], "]")
			if !closed || !isItemNumber(number) {
				return n
			}
			n += len(number) + len("[]")
		default:
			return n
		}
	}
	return n
}

func isStop(r rune) bool {
	if r < utf8.RuneSelf {
		return r == '.' || r == '!' || r == '?'
	}
	return r == '…' || unicode.Is(unicode.Sentence_Terminal, r)
}

// isWide reports whether a stop is of a script that puts no space after it.
func isWide(stop rune) bool { return strings.ContainsRune("。！？．｡", stop) }

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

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
	rest := strings.TrimLeftFunc(text[start:end], isBlank)
	start = end - len(rest)
	return Span{start, start + len(strings.TrimRightFunc(rest, isBlank))}
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' }
