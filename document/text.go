package document

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/text/sentence"
)

// A line is a line of plain text after its quotation marks, or a run of a mail in HTML.
type line struct {
	span
	text  string // without the space around it
	depth int    // of quotation
	kind  Kind
}

func linesOf(source string, start int) []line {
	lines := make([]line, 0, strings.Count(source, "\n")+1)
	for text := range strings.Lines(source[start:]) {
		marks := quoteMarks(text)
		l := line{span{start + len(marks), start + len(text)}, strings.TrimSpace(text[len(marks):]), strings.Count(marks, ">"), Paragraph}
		if l.depth > 0 {
			l.kind = Quoted
		}
		lines, start = append(lines, l), l.end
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

// quoteMarks returns the '>' marks that begin a line, with the space after them.
func quoteMarks(line string) string {
	if !strings.HasPrefix(line, ">") || strings.HasPrefix(line, ">From ") { // as a mailbox file escapes it
		return ""
	}
	return line[:len(line)-len(strings.TrimLeft(line, "> "))]
}

var underline = regexp.MustCompile(`^[ \t]*\r?\n[ \t]*(={3,}|-{3,}|~{3,})[ \t]*(\r?\n|$)`)

func (b *builder) readParagraphs(v view, of Kind) {
	b.view, b.place = v, inText
	text := b.view.text
	paragraphs := sentence.Paragraphs(text)
	for i, p := range paragraphs {
		kind := of
		switch {
		case of != Paragraph:
		case strings.HasPrefix(p.Marker, "#"):
			kind = Heading
		case p.Marker != "":
			kind = Item
		case p.Speaker == "" && standsAsHeading(text, paragraphs, i):
			kind = Heading
		}
		b.open.top().kind, b.run.Speaker = kind, p.Speaker
		b.prose(p.Body, p.End, noEscapes)
		b.flush()
	}
}

// standsAsHeading reports whether paragraph i is a short unpunctuated line that is
// underlined, or stands between blank lines above a whole sentence.
func standsAsHeading(text string, paragraphs []sentence.Paragraph, i int) bool {
	const widest = 72
	p := paragraphs[i]
	line := text[p.Body:p.End]
	last, _ := utf8.DecodeLastRuneInString(line)
	if i+1 == len(paragraphs) || sentence.Columns(line) > widest || strings.ContainsAny(line, "\r\n") || unicode.IsPunct(last) {
		return false
	}
	if i > 0 && strings.Count(text[paragraphs[i-1].End:p.Start], "\n") < 2 {
		return false
	}
	next := paragraphs[i+1]
	last, _ = utf8.DecodeLastRuneInString(text[:next.End])
	return underline.MatchString(text[p.End:min(len(text), next.End+2)]) ||
		strings.Count(text[p.End:next.Start], "\n") >= 2 && unicode.IsPunct(last) && next.End-next.Start > 2*len(line)
}
