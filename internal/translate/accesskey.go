package translate

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/plumb/plumb/internal/text/bitext"
)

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

func (r *reader) claimAccessKey() {
	if at := accessKeyIn(r.masked()); at >= 0 {
		r.claim(claim{Span: bitext.Span{Start: at, End: at + 1}, kind: floating, reason: accessKey})
	}
}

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
