package bitext

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/plumb/plumb/internal/text/script"
)

// A Syntax is a stretch of text that its delimiters show to be meant for a program, whatever words it holds.
type Syntax struct {
	Span
	Role Role
	Name string // of an Opening or a Closing, which pair by it
}

// A Role is what a Syntax does in its sentence.
type Role int

// The roles.
const (
	Value     Role = iota // it stands for a word, as {name} does
	Separator             // no sentence runs across it, as none does across {% if x %} or \n
	Opening               // it begins something that holds prose, as <b> does
	Closing
)

// ChoiceName is the Name of the braces around an ICU plural or choice. All between them but
// the arms is a Separator.
const ChoiceName = "{"

// longestSyntax is how far a closing delimiter is looked for. It keeps the time linear.
const longestSyntax = 1000

// FindSyntax returns the syntax in text, in order.
func FindSyntax(text string) []Syntax {
	s := scanner{text: text, closers: matchBraces(text)}
	s.scan(0, len(text), 0)
	return s.found
}

type scanner struct {
	text    string
	closers map[int]int // by the place of a '{', that of its '}'
	found   []Syntax
}

// matchBraces passes over '{' and '}' in apostrophes, which is how ICU writes them as text.
func matchBraces(text string) map[int]int {
	closers := map[int]int{}
	var open []int
	for at := range len(text) {
		quoted := at > 0 && text[at-1] == '\'' && strings.HasPrefix(text[at+1:], "'")
		switch {
		case quoted:
		case text[at] == '{':
			open = append(open, at)
		case text[at] == '}' && len(open) > 0:
			closers[open[len(open)-1]] = at
			open = open[:len(open)-1]
		}
	}
	return closers
}

func (s *scanner) add(start, end int, role Role, name string) {
	s.found = append(s.found, Syntax{Span{start, end}, role, name})
}

// scan reads text[from:to], which lies within so many pairs and closes each brace that it opens.
func (s *scanner) scan(from, to, depth int) {
	const deepest = 16
	for at := from; at < to; {
		if closer, ok := s.closers[at]; ok {
			if depth == deepest || !s.scanChoice(at, closer, depth) {
				s.add(at, closer+1, RoleOf(s.text[at:closer+1]), "")
			}
			at = closer + 1
			continue
		}
		near := s.text[:min(to, at+longestSyntax)]
		if inner, end := markdownAt(near, at); end > 0 && depth < deepest && !s.cutsBraces(inner) {
			s.add(at, inner.Start, Opening, markdownName)
			s.scan(inner.Start, inner.End, depth+1)
			s.add(inner.End, end, Closing, markdownName)
			at = end
			continue
		}
		found := syntaxAt(near, at)
		if found.End == 0 {
			at++
			continue
		}
		if found.End == at+longestSyntax { // only an address can be cut short
			found.End = at + addressLen(s.text[at:to])
		}
		s.found = append(s.found, found)
		at = found.End
	}
}

// cutsBraces reports whether a pair of braces opens within a span and closes after it.
func (s *scanner) cutsBraces(span Span) bool {
	for at := span.Start; at < span.End; at++ {
		if s.closers[at] >= span.End {
			return true
		}
	}
	return false
}

var choiceHead = regexp.MustCompile(`^\{\s*[^\s{},]+\s*,\s*(?:plural|selectordinal|select)\s*,`)

// scanChoice reads the braces at two places as an ICU plural or choice, if they are one.
func (s *scanner) scanChoice(opener, closer, depth int) bool {
	if !choiceHead.MatchString(s.text[opener:closer]) {
		return false
	}
	s.add(opener, opener+1, Opening, ChoiceName)
	done := opener + 1
	for at := done; at < closer; at++ {
		if armEnd, ok := s.closers[at]; ok {
			s.add(done, at+1, Separator, "")
			s.scan(at+1, armEnd, depth+1)
			done, at = armEnd, armEnd
		}
	}
	s.add(done, closer, Separator, "")
	s.add(closer, closer+1, Closing, ChoiceName)
	return true
}

const markdownName = "*"

// markdown has a group for the whole, and then one for the words of each kind.
var markdown = regexp.MustCompile(`^(\*\*(\pL[^*]*[^\s*])\*\*|\*(\pL[^*]*[\pL.!?])\*|` +
	`==(\pL[^=]*[\pL.!?])==|\^\^(\pL[^^]*[\pL.!?])\^\^|\[(\pL[^\[\]]*)\]\([^()\s]+\))(?:$|[^\pL\d])`)

// markdownAt returns the words and the end of an emphasis or a link that begins at some place of text, or 0.
// Plain text and the messages of programs often have these two things of Markdown, and some of
// its dialects add ==marked== and ^^inserted^^ words.
func markdownAt(text string, at int) (inner Span, end int) {
	if strings.IndexByte("*=^[", text[at]) < 0 || script.InWord(script.Last(text[:at])) {
		return Span{}, 0
	}
	m := markdown.FindStringSubmatchIndex(text[at:])
	if m == nil {
		return Span{}, 0
	}
	words := slices.DeleteFunc(m[4:], func(offset int) bool { return offset < 0 }) // the one group that matched
	return Span{at + words[0], at + words[1]}, at + m[3]
}

var delimiters = [][2]string{
	{"[[", "]]"}, {"``", "``"}, {"`", "`"}, {"$$", "$$"}, {`\(`, `\)`}, {`\[`, `\]`},
	{"<%", "%>"}, {"<?", "?>"}, {"<!--", "-->"},
}

var (
	tag = regexp.MustCompile(`^<(/?)(\d+|[A-Za-z][\w.:-]*)(?:\s[^<>]*?)?(/?)>`)
	// The rule of Pandoc, by which "$5 and $6" is no formula.
	formula = regexp.MustCompile(`^(\$[^\s$](?:[^$]*[^\s$])?\$)(?:\D|$)`)
	// Only arguments with a space need this: the rest are no words anyway.
	arguments = regexp.MustCompile(`^\([^()]*[,=][^()]*\)`)
	scheme    = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+]{1,15}://`)
)

// syntaxAt returns the syntax other than braces that begins at some place of text, or the zero value.
func syntaxAt(text string, at int) Syntax {
	before, rest := script.Last(text[:at]), text[at:]
	value := func(size int) Syntax { return Syntax{Span: Span{at, at + size}, Role: RoleOf(rest[:size])} }
	if script.InWord(rune(rest[0])) {
		startsWord := before > unicode.MaxASCII || !script.InWord(before)
		if startsWord && strings.Contains(rest[:min(len(rest), 20)], "://") && scheme.MatchString(rest) {
			return value(addressLen(rest))
		}
		return Syntax{}
	}
	for _, d := range delimiters {
		if inner, ok := strings.CutPrefix(rest, d[0]); ok && strings.Contains(inner, d[1]) {
			return value(len(d[0]) + strings.Index(inner, d[1]) + len(d[1]))
		}
	}
	switch rest[0] {
	case '<':
		return tagAt(text, at)
	case '$':
		if m := formula.FindStringSubmatch(rest); m != nil {
			return value(len(m[1]))
		}
	case '(':
		if before <= unicode.MaxASCII && unicode.IsLetter(before) && arguments.MatchString(rest) {
			return Syntax{Span: Span{at, at + len(arguments.FindString(rest))}}
		}
	case '\\':
		if isEscapedSpace(text[:at], rest) {
			return Syntax{Span: Span{at, at + len(`\n`)}, Role: Separator}
		}
	}
	return Syntax{}
}

// addressLen measures the URL that text begins with. Unlike other chunks, it may hold any script.
func addressLen(text string) int {
	end := strings.IndexFunc(text, func(r rune) bool {
		isWideStop := script.Unspaced(r) && !script.InWord(r)
		return unicode.IsSpace(r) || isWideStop || strings.ContainsRune(`<>"“”„«»—…`, r)
	})
	if end < 0 {
		end = len(text)
	}
	return withoutPunctuation(text, Span{0, end}).End
}

func tagAt(text string, at int) Syntax {
	m := tag.FindStringSubmatch(text[at:])
	if m == nil {
		return Syntax{}
	}
	found := Syntax{Span: Span{at, at + len(m[0])}, Role: Opening, Name: m[2]}
	switch name := strings.ToLower(m[2]); {
	case name == "br":
		found.Role = Separator
	case m[1] == "/":
		found.Role = Closing
	case m[3] == "/":
		found.Role = Value
	case name == "code" || name == "kbd" || name == "pre" || name == "samp" || name == "script" || name == "style":
		closing := "</" + m[2] + ">"
		if i := strings.Index(text[at:], closing); i >= 0 {
			found.End, found.Role = at+i+len(closing), Value
		}
	}
	return found
}

// isEscapedSpace reports whether rest begins with \n, \r or \t, and not with a folder or a command such as \newline.
func isEscapedSpace(before, rest string) bool {
	if len(rest) < 2 || !strings.ContainsAny(rest[1:2], "nrt") {
		return false
	}
	return !unicode.IsLower(script.First(rest[2:])) || strings.ContainsRune(".,!?", script.Last(before))
}

var (
	statement  = regexp.MustCompile(`^(?:\{%|<%[^=]|\{\{?[-~]?\s*(?:[#/^]\s*\w|:?(?:if|else|end|range|with)\b))`)
	positional = regexp.MustCompile(`%[-+#0]*\d*(?:\.\d+)?[lhz]{0,2}[a-zA-Z@](?:[^a-zA-Z]|$)|\{(?::[^{}]*)?\}`)
)

// RoleOf returns Separator for a template's statement, such as {% if x %}, and otherwise Value.
func RoleOf(syntax string) Role {
	if statement.MatchString(syntax) {
		return Separator
	}
	return Value
}

// Positional reports whether text has a placeholder that gets its value by its order, such as %s.
func Positional(text string) bool { return positional.MatchString(text) }
