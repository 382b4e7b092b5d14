package regular

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/plumb/plumb/beam/grammar/internal/refusal"
)

// What ECMA-262 means by \s, by \S and by a dot, as the insides of Go's classes.
const (
	ecmaSpace    = `\t-\r \xa0\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}`
	ecmaNonSpace = `\x00-\x08\x0e-\x1f!-\x9f\xa1-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e}` +
		`\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff}`
	ecmaDot    = `^\n\r\x{2028}\x{2029}`
	everything = `\x00-\x{10ffff}`
)

var (
	ecmaCodePoint = regexp.MustCompile(`^(?:u([dD][89abAB][[:xdigit:]]{2})\\u([dD][c-fC-F][[:xdigit:]]{2})` +
		`|u([[:xdigit:]]{4})|u\{([[:xdigit:]]{1,6})\}|x([[:xdigit:]]{2}))`)
	ecmaProperty = regexp.MustCompile(`^([pP])\{(?:(?:General_Category|gc|Script|sc)=)?(\w+)\}`)
	ecmaGroup    = regexp.MustCompile(`^\(\?(?::|<[A-Za-z_$][\w$]*>)`)
	ecmaCounted  = regexp.MustCompile(`^\^(\[(?:[^\]\\]|\\.)*\]|\\[dDwWsS]|\.)\{(\d{1,9})(,?)(\d{0,9})\}\$$`)
)

// ECMA returns the automaton of a JSON Schema's pattern: ECMA-262's syntax, read
// by code points, and matching anywhere in the text.
func ECMA(b *refusal.Budget, pattern string) *DFA {
	t := translator{rest: pattern}
	for t.rest != "" && t.err == nil && t.out.Len() <= MaxPatternBytes {
		t.term()
	}
	b.Fail(t.err)
	d := Within(b, Parse(b, t.out.String()))
	if len(d.States) <= 3 && Subtract(b, Any, d).Empty() {
		return Any
	}
	return d
}

// CountedECMA splits a pattern such as ^[a-z]{1,4096}$ into one without the
// count, and bounds on the length, which need no states. most is -1 for no bound.
func CountedECMA(pattern string) (uncounted string, least, most int, ok bool) {
	m := ecmaCounted.FindStringSubmatch(pattern)
	if m == nil || m[3] == "" && m[4] != "" {
		return "", 0, 0, false
	}
	least, _ = strconv.Atoi(m[2])
	most, _ = strconv.Atoi(m[4])
	switch {
	case m[3] == "":
		most = least
	case m[4] == "":
		most = -1
	}
	return "^" + m[1] + "*$", least, most, true
}

// A translator rewrites ECMA-262's syntax in Go's.
type translator struct {
	rest string
	out  strings.Builder
	err  error
}

func (t *translator) take(prefix string) (ok bool) {
	t.rest, ok = strings.CutPrefix(t.rest, prefix)
	return ok
}

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	if size == 0 {
		t.err = refusal.Because(refusal.ErrSyntax, "the pattern ends inside a class or an escape")
	}
	t.rest = t.rest[size:]
	return r
}

func (t *translator) term() {
	switch {
	case t.take("."):
		t.out.WriteString("[" + ecmaDot + "]")
	case t.take("[]"):
		t.out.WriteString("[^" + everything + "]")
	case t.take("[^]"):
		t.out.WriteString("[" + everything + "]")
	case t.take("["):
		t.class()
	case t.take(`\b`):
		t.out.WriteString(`\b`)
	case t.take(`\B`):
		t.out.WriteString(`\B`)
	case t.take(`\`):
		inside, _ := t.escape()
		t.out.WriteString("[" + inside + "]")
	case strings.HasPrefix(t.rest, "(?"):
		if opening := ecmaGroup.FindString(t.rest); opening != "" {
			t.take(opening)
		} else {
			t.err = refusal.Because(refusal.ErrUnsupported, "look-around and flags, as in %.4s", t.rest)
		}
		t.out.WriteString("(?:")
	default:
		t.out.WriteRune(t.next())
	}
}

func (t *translator) class() {
	t.out.WriteString("[")
	if t.take("^") {
		t.out.WriteString("^")
	}
	for t.err == nil && !t.take("]") {
		lo, single := t.member()
		t.out.WriteString(lo)
		if strings.HasPrefix(t.rest, "-]") || !t.take("-") {
			continue
		}
		// Beside a class such as \w, a hyphen stands for itself.
		if hi, singleToo := t.member(); single && singleToo {
			t.out.WriteString("-" + hi)
		} else {
			t.out.WriteString(`\-` + hi)
		}
	}
	t.out.WriteString("]")
}

// member reads a character or a class within a class.
func (t *translator) member() (inside string, single bool) {
	if t.take(`\`) {
		return t.escape()
	}
	return literal(t.next()), true
}

// escape reads what follows a backslash, and returns it as the inside of a class.
func (t *translator) escape() (inside string, single bool) {
	if m := ecmaCodePoint.FindStringSubmatch(t.rest); m != nil {
		t.take(m[0])
		if m[1] != "" {
			return literal(utf16.DecodeRune(hex(m[1]), hex(m[2]))), true
		}
		return literal(hex(m[3] + m[4] + m[5])), true
	}
	if m := ecmaProperty.FindStringSubmatch(t.rest); m != nil {
		t.take(m[0])
		return `\` + m[1] + "{" + m[2] + "}", false
	}
	r := t.next()
	following, _ := utf8.DecodeRuneInString(t.rest)
	switch {
	case strings.ContainsRune("dDwW", r):
		return `\` + string(r), false
	case r == 's':
		return ecmaSpace, false
	case r == 'S':
		return ecmaNonSpace, false
	case strings.ContainsRune("fnrtv", r):
		return `\` + string(r), true
	case r == 'b':
		return literal('\b'), true
	case r == '0' && !unicode.IsDigit(following):
		return literal(0), true
	case r == 'c' && following < utf8.RuneSelf && unicode.IsLetter(following):
		return literal(t.next() % 32), true
	case r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)):
		t.err = refusal.Because(refusal.ErrUnsupported, `the back-reference or escape \%c`, r)
	}
	return literal(r), true
}

func hex(digits string) rune {
	n, _ := strconv.ParseInt(digits, 16, 32) // matched as at most six digits
	return rune(n)
}

func literal(r rune) string {
	if unicode.IsLetter(r) || unicode.IsDigit(r) {
		return string(r)
	}
	return fmt.Sprintf(`\x{%x}`, r)
}
