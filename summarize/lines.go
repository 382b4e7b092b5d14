package summarize

import (
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/extractive/news"
	"github.com/plumb/plumb/internal/text/script"
	"github.com/plumb/plumb/internal/text/sentence"
	"github.com/plumb/plumb/internal/text/words"
)

// linesOf returns the stretches of a run's Text that no sentence runs out of.
func (w *walker) linesOf(r int) []sentence.Span {
	text := w.parsed.Runs[r].Text
	var lines []sentence.Span
	start := 0
	if w.byLine {
		for _, end := range wrapsOf(w.parsed, r) {
			lines = append(lines, sentence.Span{Start: start, End: end})
			start = end
		}
	}
	for line := range strings.Lines(text[start:]) {
		lines = append(lines, sentence.Span{Start: start, End: start + len(line)})
		start += len(line)
	}
	return lines
}

// wrapsOf returns the places in the Text of a run of plain text at which a new line of the source begins.
func wrapsOf(parsed *document.Document, r int) []int {
	run := &parsed.Runs[r]
	var wraps []int
	for at := run.Start; at < run.End; at++ {
		if c := parsed.Source[at]; c != '\n' && c != '\r' {
			continue
		}
		wraps = append(wraps, sort.Search(len(run.Text), func(i int) bool {
			start, _ := parsed.Span(r, i, i)
			return start > at
		}))
	}
	return slices.Compact(wraps)
}

// isWrapped reports whether many lines are of a page's width and end on a word. Their order does not count.
func isWrapped(text string) bool {
	const narrowest, widest = 55, 100
	lines, cut := 0, 0
	for line := range strings.Lines(text) {
		line = strings.TrimRightFunc(line, unicode.IsSpace)
		if line == "" {
			continue
		}
		lines++
		width := sentence.Columns(line)
		if narrowest <= width && width <= widest && !unicode.Is(unicode.Sentence_Terminal, script.Last(line)) {
			cut++
		}
	}
	return 5*cut >= 2*lines
}

// dropped stands for a byte that a reader does not see, so that offsets stay as they are.
const dropped = "\x00"

// withoutHyphenation mends the words of plain text that a hyphen breaks at the end of a line, as in
// text from a PDF. It returns the text of a run with those hyphens and line breaks [dropped].
func (w *walker) withoutHyphenation(r int, text string) string {
	if w.format != document.Text || w.byLine || !strings.Contains(text, "- ") {
		return text
	}
	mended := []byte(text)
	for _, at := range wrapsOf(w.parsed, r) {
		before, broken := strings.CutSuffix(text[:at], "- ")
		head := before[len(strings.TrimRightFunc(before, unicode.IsLetter)):]
		tail := text[at : len(text)-len(strings.TrimLeftFunc(text[at:], script.InWord))]
		if !broken || head == "" || tail == "" {
			continue
		}
		if w.spelling == nil {
			w.spelling = spellingOf(w.parsed.Source)
		}
		inCompound := strings.HasSuffix(before[:len(before)-len(head)], "-")
		copy(mended[len(before):], w.spelling.joint(head, tail, inCompound))
	}
	return string(mended)
}

// A spelling is how a text writes its words.
type spelling struct {
	words     map[string]bool // in small letters, with their inner hyphens
	isEnglish bool
}

func spellingOf(text string) *spelling {
	s := &spelling{words: map[string]bool{}, isEnglish: words.LanguageOf(strings.Lines(text)) == words.English}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !script.InWord(r) && r != '-' }) {
		s.words[strings.ToLower(word)] = true
	}
	return s
}

// joint returns what stands for the "- " between two halves. The text's own spelling
// elsewhere decides, and in English the built-in model's vocabulary is the dictionary.
func (s *spelling) joint(head, tail string, inCompound bool) string {
	const closed, hyphenated, open = dropped + dropped, "-" + dropped, "- "
	knows := func(word string) bool { return s.isEnglish && news.Default().Knows(word) }
	switch {
	case s.words[strings.ToLower(head+tail)]:
		return closed
	case s.words[strings.ToLower(head+"-"+tail)] || inCompound:
		return hyphenated
	case knows(head + tail):
		return closed
	case tail == "and" || tail == "or" || tail == "und" || tail == "oder": // "pre- and post-war"
		return open
	case !unicode.IsLower(script.First(tail)) || knows(head) && knows(tail):
		return hyphenated
	}
	return closed
}
