package summarize

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/text/script"
	"github.com/plumb/plumb/internal/text/sentence"
)

// addItems adds plain text that has no order. A line then never goes on in the next, which
// may be another writer's, unless the text is hard-wrapped.
func (s *summarizing) addItems(text string) {
	if isWrapped(text) {
		s.addPlain(text)
		return
	}
	offset := 0
	for line := range strings.Lines(text) {
		for _, span := range s.splitter.Split(line) {
			s.sentences = append(s.sentences, extractive.Sentence{Text: line[span.Start:span.End], Start: offset + span.Start, End: offset + span.End})
		}
		offset += len(line)
	}
}

// isWrapped reports whether many lines are of a page's width and end on a word. Their order does not count.
func isWrapped(text string) bool {
	const narrowest, widest = 55, 100
	lines, cut := 0, 0
	for line := range strings.Lines(text) {
		if line = strings.TrimRightFunc(line, unicode.IsSpace); line == "" {
			continue
		}
		lines++
		if width := sentence.Columns(line); narrowest <= width && width <= widest && !unicode.Is(unicode.Sentence_Terminal, script.Last(line)) {
			cut++
		}
	}
	return 5*cut >= 2*lines
}

// addPlain adds every sentence of plain text, so that indices are those of [extractive.Split],
// and notes their speakers and which are headings or quoted. It finds what
// document.Parse would, without the hundreds of bytes that each of its runs takes.
func (s *summarizing) addPlain(text string) {
	spans, first := s.splitter.Split(text), len(s.sentences)
	s.sentences = slices.Grow(s.sentences, len(spans))
	for _, span := range spans {
		s.sentences = append(s.sentences, extractive.Sentence{Text: text[span.Start:span.End], Start: span.Start, End: span.End})
	}

	s.barred = lengthened(s.barred, len(s.sentences))
	i := first
	for p, quoted := range plainParagraphs(text) {
		// A sentence goes by the first paragraph whose words it reaches.
		for ; i < len(s.sentences) && s.sentences[i].Start < p.End; i++ {
			if start := s.sentences[i].Start; p.Body < s.sentences[i].End {
				s.setSpeaker(i, p.Speaker, start < p.Body && strings.Contains(text[start:p.Body], p.Speaker))
				s.barred[i] = quoted || p.Heading
			}
		}
	}
	if !slices.Contains(s.barred[first:], false) {
		clear(s.barred[first:])
	}
}

// plainParagraphs yields the paragraphs that have a word, and whether each is quoted.
func plainParagraphs(text string) iter.Seq2[sentence.Paragraph, bool] {
	return func(yield func(sentence.Paragraph, bool) bool) {
		for start := len(text) - len(strings.TrimPrefix(text, "\uFEFF")); start < len(text); {
			stretch, quoted := evenlyQuoted(text[start:])
			for p := range sentence.Paragraphs(stretch) {
				hasWord := script.HasWord(stretch[p.Body:p.End])
				if p.Start, p.Body, p.End = start+p.Start, start+p.Body, start+p.End; hasWord && !yield(p, quoted) {
					return
				}
			}
			start += len(stretch)
		}
	}
}

// evenlyQuoted returns the first lines of text that are quoted to one depth, with spaces for their marks.
func evenlyQuoted(text string) (stretch string, quoted bool) {
	var unmarked strings.Builder
	depth, size := strings.Count(sentence.QuoteMarks(text), ">"), 0
	for line := range strings.Lines(text) {
		marks := sentence.QuoteMarks(line)
		if strings.Count(marks, ">") != depth {
			break
		}
		if size += len(line); depth > 0 {
			unmarked.WriteString(strings.Repeat(" ", len(marks)))
			unmarked.WriteString(line[len(marks):])
		}
	}
	if depth > 0 {
		return unmarked.String(), true
	}
	return text[:size], false
}
