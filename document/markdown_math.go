package document

import (
	"regexp"
	"strings"

	"github.com/plumb/plumb/internal/text/script"
)

// dollarMathEnd returns the end of the formula that begins at an offset, or that offset.
// Single dollars go by Pandoc's rule, which tells them from prices.
func (s *embedScanner) dollarMathEnd(at int) int {
	text := s.text
	if strings.HasPrefix(text[at:], "$$") {
		end := s.find(at+2, "$$")
		if end <= at+2 || hasBlankLine(text[at:end]) && !endsLine(text, at+2) {
			return at
		}
		return end + 2
	}
	end := at + 1 + strings.IndexAny(text[at+1:], "$`")
	if end == at || text[end] != '$' || at > 0 && (isAlphanumeric(text[at-1]) || text[at-1] == '$') {
		return at
	}
	tight := !isSpace(text[at+1]) && !isSpace(text[end-1]) && text[end-1] != '\\'
	isPrice := end+1 < len(text) && isDigit(text[end+1])
	if !tight || isPrice || strings.Contains(text[at:end], "](") {
		return at
	}
	return end + 1
}

// texMathEnd is like dollarMathEnd for \(x\), \[x\] on lines of its own, and \begin{name}.
// Around mere words, the first two are escaped brackets.
func (s *embedScanner) texMathEnd(at int) int {
	rest := s.text[at:]
	if name := environment.FindStringSubmatch(head(rest)); name != nil {
		closer := `\end` + name[1]
		if end := s.find(at, closer); end >= 0 {
			return end + len(closer)
		}
		return at
	}
	for _, pair := range [][2]string{{`\(`, `\)`}, {`\\(`, `\\)`}, {`\[`, `\]`}, {`\\[`, `\\]`}} {
		opener, closer := pair[0], pair[1]
		display := strings.HasSuffix(opener, "[")
		if !strings.HasPrefix(rest, opener) || display && !beginsLine(s.text, at) {
			continue
		}
		body := rest[len(opener):]
		if next := strings.Index(body, opener); next >= 0 {
			body = body[:next]
		}
		formula, _, closed := strings.Cut(body, closer)
		end := at + len(opener) + len(formula) + len(closer)
		if closed && isFormula(formula) && (!display || endsLine(s.text, end)) {
			return end
		}
	}
	return at
}

func isFormula(text string) bool {
	const longestSymbol = 2
	isSymbol := len(strings.Trim(text, spaces)) <= longestSymbol
	return script.HasWord(text) && (isSymbol || strings.ContainsAny(text, `\^_=+<>{`)) && !hasBlankLine(text)
}

var blankLine = regexp.MustCompile(`\n[ \t\r]*\n`)

func hasBlankLine(text string) bool { return blankLine.MatchString(text) }
