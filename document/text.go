package document

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/text/sentence"
)

// readText adds the runs of plain text. Lines quoted to one depth are read together, without their marks.
func (b *builder) readText(source string, start int) {
	var lines []span
	depth := 0
	for line := range strings.Lines(source[start:]) {
		marks := quoteMarks(line)
		if d := strings.Count(marks, ">"); d != depth {
			b.readLines(source, lines, depth > 0)
			lines, depth = lines[:0], d
		}
		if n := len(lines); n > 0 && marks == "" {
			lines[n-1].end += len(line)
		} else {
			lines = append(lines, span{start + len(marks), start + len(line)})
		}
		start += len(line)
	}
	b.readLines(source, lines, depth > 0)
}

// quoteMarks returns the '>' marks that begin a line, with the space after them.
func quoteMarks(line string) string {
	if !strings.HasPrefix(line, ">") || strings.HasPrefix(line, ">From ") { // as a mailbox file escapes it
		return ""
	}
	return line[:len(line)-len(strings.TrimLeft(line, "> "))]
}

var underline = regexp.MustCompile(`^[ \t]*\r?\n[ \t]*(={3,}|-{3,}|~{3,})[ \t]*(\r?\n|$)`)

func (b *builder) readLines(source string, lines []span, quoted bool) {
	if len(lines) == 0 {
		return
	}
	b.view, b.place = joinedView(source, lines), inText
	text := b.view.text
	paragraphs := sentence.Paragraphs(text)
	for i, p := range paragraphs {
		kind := Paragraph
		switch {
		case quoted:
			kind = Quoted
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
