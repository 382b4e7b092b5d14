package document

import (
	"strings"

	"github.com/plumb/plumb/internal/text/sentence"
)

// A line is a line of plain text after its quotation marks, or a run of a mail in HTML.
type line struct {
	span
	text  string // without the space around it
	depth int    // of quotation
	kind  Kind
}

func (b *builder) linesOf(source string, start int) []line {
	lines := make([]line, 0, strings.Count(source[start:], "\n")+1)
	for text := range strings.Lines(source[start:]) {
		b.checkDeadline()
		marks := sentence.QuoteMarks(text)
		l := line{
			span:  span{start + len(marks), start + len(text)},
			text:  strings.TrimSpace(text[len(marks):]),
			depth: strings.Count(marks, ">"),
		}
		if l.depth > 0 {
			l.kind = Quoted
		}
		lines = append(lines, l)
		start = l.end
	}
	return lines
}

// readText adds the runs of plain text. Lines of one kind and depth are read together.
func (b *builder) readText(source string, lines []line) {
	var spans []span
	for i, l := range lines {
		if n := len(spans); n > 0 && spans[n-1].end == l.start {
			spans[n-1].end = l.end
		} else {
			spans = append(spans, l.span)
		}
		if i+1 == len(lines) || lines[i+1].depth != l.depth || lines[i+1].kind != l.kind {
			b.readParagraphs(joinedView(source, spans), l.kind)
			spans = spans[:0]
		}
	}
}
