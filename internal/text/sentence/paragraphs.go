package sentence

import (
	"context"
	"iter"
	"regexp"
	"strings"
	"unicode"

	"github.com/plumb/plumb/internal/text/script"
)

// Paragraphs cuts plain text into paragraphs, in time linear in its length. It gives up once ctx is done.
func Paragraphs(ctx context.Context, text string) iter.Seq[Paragraph] {
	return func(yield func(Paragraph) bool) {
		var previous, p Paragraph // p waits for the next
		sp := Splitter{abbreviations: anyLanguage}.Until(ctx)
		for next := range sp.paragraphs(text, strings.ContainsFunc(text, unicode.IsUpper)) {
			if p.End > 0 {
				p.Heading = p.Heading || p.Marker == "" && p.Speaker == "" && standsAsHeading(text, previous, p, next)
				if !yield(p) {
					return
				}
			}
			previous, p = p, next
			p.Heading = strings.HasPrefix(p.Marker, "#")
		}
		if p.End > 0 {
			yield(p)
		}
	}
}

var underline = regexp.MustCompile(`^[ \t]*\r?\n[ \t]*(={3,}|-{3,}|~{3,})[ \t]*(\r?\n|$)`)

// standsAsHeading reports whether p is a short unpunctuated line that is underlined,
// or stands between blank lines above a whole sentence. If p is the first, previous is zero.
func standsAsHeading(text string, previous, p, next Paragraph) bool {
	const widest = 72
	line := text[p.Body:p.End]
	if unicode.IsPunct(script.Last(line)) || Columns(line) > widest || strings.ContainsAny(line, "\r\n") {
		return false
	}
	if previous.End > 0 && strings.Count(text[previous.End:p.Start], "\n") < 2 {
		return false
	}
	return underline.MatchString(text[p.End:min(len(text), next.End+2)]) ||
		strings.Count(text[p.End:next.Start], "\n") >= 2 && unicode.IsPunct(script.Last(text[:next.End])) &&
			next.End-next.Start > 2*len(line)
}

// QuoteMarks returns the '>' marks that begin a line, with the space after them.
func QuoteMarks(line string) string {
	if !strings.HasPrefix(line, ">") || strings.HasPrefix(line, ">From ") { // as a mailbox file escapes it
		return ""
	}
	return line[:len(line)-len(strings.TrimLeft(line, "> "))]
}
