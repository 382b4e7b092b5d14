package sentence

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/text/script"
)

// closersLen measures the closing quotes, brackets and citations that begin text, after a stop.
func closersLen(text string, stop rune) int {
	n := 0
	for n < len(text) {
		size := closerLen(text[n:], stop)
		if size == 0 {
			break
		}
		n += size
	}
	return n
}

var (
	linkTarget = regexp.MustCompile(`^\]\([^\s()]*\)`)
	// A note stands against its stop: "[1,2]", "[citation needed]".
	note = regexp.MustCompile(`^\[[^\[\].!?]{1,30}\]`)
	// After a space, a citation may as well be the subject of the next sentence.
	spacedCitation = regexp.MustCompile(`^( \[\p{Nd}{1,3}(?:[-–,] ?\p{Nd}{1,3})*\])(?:$| ?\[| [^\p{Ll}])`)
	// Several marks of footnotes: "early.²,⁵ It".
	raisedMarks = regexp.MustCompile(`^[⁰¹²³⁴⁵⁶⁷⁸⁹]+(?:[-–⁻,˒] ?[⁰¹²³⁴⁵⁶⁷⁸⁹]+)*`)
	// Numbers that were raised before the text lost its markup: "arteries.12 Alcohol".
	raisedNumbers = regexp.MustCompile(`^([1-9]\d{0,2}(?:[-–,]\d{1,3})*)(?:$|\s+\p{Lu})`)
)

func closerLen(text string, stop rune) int {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case r == ']' && strings.HasPrefix(text, "]("):
		return max(size, len(linkTarget.FindString(text)))
	case r == '[':
		if n := len(note.FindString(text)); !strings.HasPrefix(text[n:], "(") {
			return n
		}
	case strings.HasPrefix(text, " ["):
		return firstGroupLen(spacedCitation, text)
	case r == ' ' || r == '\u00A0' || r == '\u202F': // Treebank and French quotes
		if rest, ok := strings.CutPrefix(text[size:], "»"); ok && (r != ' ' || !startsWith(rest, script.InWord)) {
			return len(text) - len(rest)
		}
		if strings.HasPrefix(text, " ''") {
			return len(" ''")
		}
	case strings.ContainsRune("⁰¹²³⁴⁵⁶⁷⁸⁹", r):
		return len(raisedMarks.FindString(text))
	case strings.ContainsRune(`"'*_⁻†‡`, r) || unicode.In(r, unicode.Pe, unicode.Pf):
		return size
	case unicode.Is(unicode.Pi, r) && !isWide(stop): // German closes with “ and «
		return size
	}
	return 0
}

func raisedNumbersLen(text string) int {
	if !startsWith(text, unicode.IsDigit) {
		return 0
	}
	return firstGroupLen(raisedNumbers, text)
}

func firstGroupLen(pattern *regexp.Regexp, text string) int {
	if match := pattern.FindStringSubmatch(text[:min(len(text), maxWord)]); match != nil {
		return len(match[1])
	}
	return 0
}
