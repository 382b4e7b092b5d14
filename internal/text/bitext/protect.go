// Package bitext holds what translating needs to know of plain text: what must
// not be translated, where to cut a long sentence, whether a translation looks
// sound, and where in it a phrase of the source went.
package bitext

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/text/script"
)

// A Span is a stretch of a text, in bytes.
type Span struct{ Start, End int }

const (
	urlPattern  = `(?:(?i:[a-z][a-z0-9+.-]{1,15}://|www\.|mailto:))[^\s\x{A0}<>"“”„«»\x{3000}-\x{303F}\x{FF00}-\x{FF65}]+`
	verbPattern = `%(?:\([\w.]+\)|\d+\$|\[\d+\])?[-+#0]*\d*(?:\.\d+)?(?:l{0,2}[a-zA-Z]\b|@)`
)

var literal = regexp.MustCompile(strings.Join([]string{
	urlPattern,
	`[\p{Latin}\d][\p{Latin}\d._%+-]*@[\w-]+(?:\.[\w-]+)+`, // a mail address
	"`[^`]{1,200}`",
	`\{\{[^{}]{0,200}\}\}+|\{%[^{}]{0,200}%\}|[$%#]?\{[^{}\s]{0,80}\}`,
	`\{\s*\w+\s*,\s*(?:plural|select|number|date|time)(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}`, // an argument of an ICU message
	verbPattern,
	`\$[A-Za-z_]\w+|\[![A-Z]+\]|\B:[a-z][a-z0-9_+-]+:\B|\B@[A-Za-z][\w-]*\w`, // a variable, an alert, an emoji's name, a handle
	`</?[A-Za-z][^<>]{0,200}>`,
	`\B--?[a-z][\w-]*(?:=[\w./-]*\w)?`,                          // a flag
	`\B(?:~|\.{1,2})?/[\w.-]*\w(?:/[\w.-]*\w)*/?`,               // a path
	`\b[A-Za-z]:\\[\w.\\-]*\w`,                                  // and one of Windows
	`\b[\w/-]*[A-Za-z][\w-]+(?:\.[a-z][\w-]+)+(?:/[\w./-]*\w)?`, // a file or a host
	`\b[\w.]*[A-Za-z0-9]_[\w.]*\w(?:\(\))?|\b\w[\w.]*\(\)`,      // a name in a program
	`\b[a-z]\w+(?:\.[A-Z]\w+)+`,                                 // and one with its package
}, "|"))

// Literals returns the stretches of prose that mean the same in any language, and
// break if they change: addresses, placeholders, names of files and in programs, and encoded data.
func Literals(text string) (spans []Span) {
	// So long a run is no word. It is kept from the pattern, which may read to its end for each match in it.
	const longestWord = 512
	done, start := 0, 0
	for at, r := range text + " " {
		if '!' <= r && r <= '~' || r > unicode.MaxASCII && unicode.Is(unicode.Latin, r) {
			continue
		}
		if at-start > longestWord {
			spans, done = append(appendMatches(spans, text[:start], done), Span{start, at}), at
		}
		_, size := utf8.DecodeRuneInString(text[at:])
		start = at + size
	}
	return appendMatches(spans, text, done)
}

// appendMatches appends the literals of text[from:].
func appendMatches(spans []Span, text string, from int) []Span {
	for _, at := range literal.FindAllStringIndex(text[from:], -1) {
		start, end := from+at[0], from+at[1]
		if text[start] == '%' && start > 0 && strings.ContainsRune("0123456789", rune(text[start-1])) {
			continue // "5%a year"
		}
		if text[start] == '-' && script.InWord(script.Last(text[:start])) {
			continue // a hyphen after a letter that \B does not know
		}
		if url.MatchString(text[start:end]) {
			end = start + len(withoutClosers(text[start:end]))
		}
		spans = append(spans, Span{start, end})
	}
	return spans
}

var (
	url        = regexp.MustCompile(`^` + urlPattern)
	positional = regexp.MustCompile(`^(?:%[-+#0]*\d*(?:\.\d+)?l{0,2}[a-zA-Z@]|\{(?::[^{}]*)?\})$`)
)

// withoutClosers leaves the sentence its punctuation, and the brackets that it opened.
func withoutClosers(url string) string {
	surplus := map[byte]int{
		')': strings.Count(url, ")") - strings.Count(url, "("),
		']': strings.Count(url, "]") - strings.Count(url, "["),
	}
	for {
		url = strings.TrimRight(url, ".,;:!?'’*")
		last := url[len(url)-1]
		if surplus[last] <= 0 {
			return url
		}
		url, surplus[last] = url[:len(url)-1], surplus[last]-1
	}
}

// Positional reports whether a literal is a placeholder that gets its value by its order, such as %s.
func Positional(literal string) bool { return positional.MatchString(literal) }

var control = regexp.MustCompile(`^\{(?:%|\{-?\s*(?:[#/^]|(?:if|else|end|range|with)\b))`)

// Control reports whether a literal is a template's tag that stands for no text, such as {% if x %}.
func Control(literal string) bool { return control.MatchString(literal) }
