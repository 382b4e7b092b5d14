package bitext

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/plumb/plumb/internal/text/script"
)

// A Number is a number of a source, and where its translation has it.
type Number struct {
	Source Span
	Target Span // empty if the translation lacks it
}

// Lost reports whether the translation lacks the number.
func (n Number) Lost() bool { return n.Target.Start == n.Target.End }

// MatchNumbers finds each number of source in its translation, which may group it in another way, write
// it in other digits, or tell its hour by the other clock. It also counts the translation's other numbers.
func MatchNumbers(source, translation string) (found []Number, surplus int) {
	sources := numeralsOf(source)
	found, lost, unused := match(sources, numeralsOf(translation))
	// One language writes two numbers as another writes one: "2 300", or "31.12.2020" for "12/31/2020".
	more, lost, unused := match(inGroups(lost), inGroups(unused))
	found = append(found, more...)
	for _, n := range lost {
		found = append(found, Number{Source: n.Span})
	}
	// A number of the source that is said once more is no other number.
	unused = slices.DeleteFunc(unused, func(n numeral) bool { return n.indexIn(sources) >= 0 })
	slices.SortStableFunc(found, func(a, b Number) int { return a.Source.Start - b.Source.Start })
	return slices.Compact(found), len(unused)
}

// match pairs numerals, and returns what is left of each side.
func match(sources, targets []numeral) (found []Number, lost, unused []numeral) {
	for _, n := range sources {
		if i := n.indexIn(targets); i >= 0 {
			found = append(found, Number{n.Span, targets[i].Span})
			targets = slices.Delete(targets, i, i+1)
		} else {
			lost = append(lost, n)
		}
	}
	return found, lost, targets
}

// inGroups replaces each numeral that has groups by them.
func inGroups(numerals []numeral) []numeral {
	var split []numeral
	for _, n := range numerals {
		if n.groups == nil {
			split = append(split, n)
		}
		for _, group := range n.groups {
			group.Span = n.Span
			split = append(split, group)
		}
	}
	return split
}

// Spellings returns the ways to write a number with one language's separators or another's, its own first.
func Spellings(number string) []string {
	exchanged := strings.NewReplacer(".", ",", ",", ".").Replace(number)
	spaced := strings.NewReplacer(".", ",", ",", " ").Replace(number)
	return slices.Compact([]string{number, exchanged, spaced})
}

// A numeral is a number as it is written.
type numeral struct {
	Span
	// readings are the values that it may have. The first is the plainest, such as "1234.5" for "1,234.5".
	readings []string
	// groups are its parts, if they may be numbers by themselves: those of a date, a time, or digits between spaces.
	groups []numeral
	// scaled is whether it counts in ten thousands, so that only its significant digits can be compared.
	scaled bool
}

var (
	numeralPattern = regexp.MustCompile(
		`\p{Nd}{1,3}(?:[ \x{A0}\x{202F}'’]\p{Nd}{3})+(?:[.,]\p{Nd}+)?\b|\p{Nd}+(?:[.,:٫٬]\p{Nd}+)*`)
	twelveHours = regexp.MustCompile(`(?i)\d ?[ap]\.?m\b|o['’]clock`)
)

func numeralsOf(text string) []numeral {
	var found []numeral
	hasClock := twelveHours.MatchString(text)
	for _, at := range numeralPattern.FindAllStringIndex(text, -1) {
		n := readNumeral(text[at[0]:at[1]], hasClock)
		n.Span = Span{at[0], at[1]}
		n.scaled = strings.ContainsRune("万萬亿億兆만억", script.First(strings.TrimLeft(text[n.End:], " ")))
		found = append(found, n)
	}
	return found
}

// readNumeral takes a separator before three digits for that of thousands, and any other for a point.
func readNumeral(written string, hasClock bool) numeral {
	groups := strings.FieldsFunc(strings.Map(toASCIIDigit, written), func(r rune) bool { return !unicode.IsDigit(r) })
	separators := []rune(strings.Join(strings.FieldsFunc(written, unicode.IsDigit), ""))
	// A number has no point that is also its separator of thousands: 1,200,50 is not 1,200.50.
	last := len(groups) - 1
	isMixedUp := last > 1 && len(groups[last]) != 3 && separators[last-1] == separators[last-2]
	var plain strings.Builder
	plain.WriteString(withoutLeadingZeros(groups[0]))
	for _, group := range groups[1:] {
		if len(group) != 3 || isMixedUp {
			plain.WriteByte('.')
		}
		plain.WriteString(group)
	}
	value := plain.String()
	n := numeral{readings: []string{value}}
	if strings.ContainsAny(written, ": \u00A0\u202F") || strings.Count(value, ".") > 1 {
		for i, group := range groups {
			n.groups = append(n.groups, readNumeral(group, hasClock && i == 0))
		}
	}
	hour, minutes, _ := strings.Cut(value, ".")
	hours := []string{hour}
	if h, err := strconv.Atoi(hour); err == nil && hasClock && 1 <= h && h <= 12 {
		hours = append(hours, strconv.Itoa((h+12)%24))
	}
	for _, hour := range hours {
		switch {
		case strings.Trim(minutes, "0") == "":
			n.readings = append(n.readings, hour)
		case len(minutes) == 2:
			n.readings = append(n.readings, hour+"."+minutes)
		}
	}
	return n
}

func withoutLeadingZeros(digits string) string {
	return strings.TrimLeft(digits[:len(digits)-1], "0") + digits[len(digits)-1:]
}

// toASCIIDigit relies on Unicode's digits coming in tens, from 0 to 9.
func toASCIIDigit(r rune) rune {
	if !unicode.IsDigit(r) {
		return r
	}
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + (r-zero)%10
}

// indexIn returns the place of the first of others that has the same value, or else that may have it, or -1.
func (n numeral) indexIn(others []numeral) int {
	if i := slices.IndexFunc(others, func(o numeral) bool { return o.readings[0] == n.readings[0] }); i >= 0 {
		return i
	}
	significant := func(n numeral) string { return strings.Trim(strings.ReplaceAll(n.readings[0], ".", ""), "0") }
	return slices.IndexFunc(others, func(o numeral) bool {
		if n.scaled || o.scaled {
			return significant(n) == significant(o)
		}
		return slices.ContainsFunc(n.readings, func(r string) bool { return slices.Contains(o.readings, r) })
	})
}
