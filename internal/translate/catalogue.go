package translate

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/plumb/plumb/internal/text/bitext"
)

// claimConventions claims what has a meaning in a program's messages that it has in no other prose.
func (r *reader) claimConventions() {
	if isDatePattern(r.text) {
		r.claim(claim{Span: bitext.Span{End: len(r.text)}, kind: kept})
		return
	}
	r.claimMatches(bracketedName, kept)
	r.claimMatches(columnGap, boundary)
	if pluralBar.MatchString(r.text) {
		for _, at := range pluralForm.FindAllStringIndex(r.text, -1) {
			r.claim(claim{Span: bitext.Span{Start: at[0], End: at[1]}, kind: boundary})
		}
	}
	if at := accessKeyIn(r.masked()); at >= 0 {
		r.claim(claim{Span: bitext.Span{Start: at, End: at + 1}, kind: floating, reason: accessKey})
	}
}

var (
	// bracketedName matches a placeholder such as [name], an argument such as [FILE]..., or the keys of [y/N].
	bracketedName = regexp.MustCompile(`\[(?:[a-z]+|[A-Z]+|\w+(?:/\w+)+)\](?:\.\.\.)?`)
	// columnGap matches the spaces that align a program's output. Two may only follow a sentence.
	columnGap = regexp.MustCompile(` {3,}|[ ]*\t[ \t]*`)
	// pluralBar matches where a plural form ends and the next begins, as in "One file|:count files" but not "on|off".
	pluralBar = regexp.MustCompile(`(?:^| )\p{Ll}+[.!?]?\|[\p{Lu}{\[:%][^|]* `)
	// pluralForm matches what begins such a form: the bar, and any numbers that it is for.
	pluralForm = regexp.MustCompile(`(?:^|\|)(?:\{[\d,]+\}|\[\d+,(?:\d+|\*)\])|\|`)
)

// claimMatches claims the matches of a pattern that are still prose.
func (r *reader) claimMatches(pattern *regexp.Regexp, k kind) {
	for _, at := range pattern.FindAllStringIndex(r.text, -1) {
		if span := (bitext.Span{Start: at[0], End: at[1]}); r.isProse(span) {
			r.claim(claim{Span: span, kind: k})
		}
	}
}

// isDatePattern reports whether a message is like "MMM Do, yyyy" or "h:mm a": it has
// words that repeat one letter, and its other words are too short to say anything.
func isDatePattern(message string) bool {
	const longestField = 2
	repeats := false
	for _, word := range strings.FieldsFunc(message, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(word) > 1 && strings.Count(word, word[:1]) == len(word) {
			repeats = true
		} else if len(word) > longestField {
			return false
		}
	}
	return repeats
}

// A program's label may mark the letter that chooses it from the keyboard, as "E&xit" and "_Open" do.
// The model sees the label without the mark, which then goes before a letter of the translation.

var (
	markedWord = regexp.MustCompile(`^(\pL*)([&_])(\pL+)[.…:?!,]*$`)
	plainWord  = regexp.MustCompile(`^\pL\p{Ll}+$`)
)

// accessKeyIn returns the offset of the mark in a label, or -1. An underscore counts only in a
// word with a capital, which tells it from those of user_name and _blank.
func accessKeyIn(label string) int {
	const mostWords = 10
	at := strings.IndexAny(label, "&_")
	if at < 0 || at != strings.LastIndexAny(label, "&_") {
		return -1
	}
	words := strings.Fields(label)
	match := markedWord.FindStringSubmatch(words[slices.IndexFunc(words, hasKeyMark)])
	if match == nil || len(words) > mostWords {
		return -1
	}
	word := match[1] + match[3]
	if !plainWord.MatchString(word) || match[2] == "_" && word == strings.ToLower(word) {
		return -1
	}
	return at
}

func hasKeyMark(word string) bool { return strings.ContainsAny(word, "&_") }

// placeAccessKey returns the empty spot for the mark at source[i]: before the same
// letter if the translation has it, and otherwise before its first letter.
func (p *placer) placeAccessKey(i int, within bitext.Span, taken []spot) spot {
	key := strings.ToLower(shown(p.source[i+1:]))
	at := -1
	for offset, letter := range within.In(p.target) {
		offset += within.Start
		isTaken := func(s spot) bool { return s.Start <= offset && offset < s.End }
		if !unicode.IsLetter(letter) || slices.ContainsFunc(taken, isTaken) {
			continue
		}
		if strings.HasPrefix(key, string(unicode.ToLower(letter))) {
			at = offset
			break
		}
		if at < 0 {
			at = offset
		}
	}
	at = max(at, within.Start)
	return spot{bitext.Span{Start: at, End: at}, p.source[i : i+1]}
}
