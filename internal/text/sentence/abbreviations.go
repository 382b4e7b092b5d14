package sentence

import (
	"fmt"
	"maps"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
)

// An abbreviation says what the dot after a word may mean.
type abbreviation int

const (
	unabbreviated abbreviation = iota
	prefixed                   // always leads into more: "Dr."
	numbered                   // leads into a number, or else is a plain word: "No."
	ambiguous                  // may also end the sentence, before a word like "The": "Inc."
	initial                    // the same, unless the word may begin a surname: "J."
	trailing                   // ends the sentence before any capitalized word: "руб."
	dated                      // is trailing after a year, and prefixed elsewhere: "г."
)

// New returns a Splitter for the language of a BCP 47 tag, which knows some more
// abbreviations. For no tag, or a language with no rules here, it has those of the zero Splitter.
func New(tag string, abbreviations []string) (Splitter, error) {
	sp := Splitter{abbreviations: anyLanguage}
	if tag != "" {
		parsed, err := language.Parse(tag)
		if err != nil {
			return Splitter{}, fmt.Errorf("unknown language %q: want a tag such as de or pt-BR", tag)
		}
		if base, confidence := parsed.Base(); confidence == language.Exact {
			if own, ok := byLanguage()[base.String()]; ok {
				sp.abbreviations = own
			}
			sp.ordinals = dottedOrdinals[base.String()]
		}
	}
	if len(abbreviations) > 0 {
		sp.abbreviations = maps.Clone(sp.abbreviations)
	}
	for _, given := range abbreviations {
		word := strings.TrimSuffix(strings.ReplaceAll(strings.TrimSpace(given), ". ", "."), ".")
		if word == "" || lastWord(word) != word {
			return Splitter{}, fmt.Errorf("abbreviation %q: want up to %d bytes of letters, digits and dots, such as \"Abt.\"", given, maxWord)
		}
		// The dots inside "z. Hd." end no sentence either.
		for i, c := range word + "." {
			if c == '.' && sp.abbreviations[word[:i]] != prefixed {
				sp.abbreviations[word[:i]] = ambiguous
			}
		}
	}
	return sp, nil
}

func (l lists) addTo(kinds map[string]abbreviation) {
	for kind, list := range l {
		for word := range strings.FieldsSeq(list) {
			kinds[word] = kind
		}
	}
}

var anyLanguage = func() map[string]abbreviation {
	kinds := map[string]abbreviation{}
	for _, l := range languages {
		l.shared.addTo(kinds)
	}
	english.addTo(kinds)
	return kinds
}()

var byLanguage = sync.OnceValue(func() map[string]map[string]abbreviation {
	all := map[string]map[string]abbreviation{}
	for _, l := range languages {
		kinds := map[string]abbreviation{}
		english.addTo(kinds)
		l.shared.addTo(kinds)
		l.own.addTo(kinds)
		for tag := range strings.FieldsSeq(l.tags) {
			all[tag] = kinds
		}
	}
	return all
})

// listed looks a word up as it is, and then in small letters.
func (sp Splitter) listed(word string) abbreviation {
	if kind, ok := sp.abbreviations[word]; ok {
		return kind
	}
	if lower := strings.ToLower(word); lower != word {
		return sp.abbreviations[lower]
	}
	return unabbreviated
}

func (sp Splitter) abbreviationOf(word string) abbreviation {
	if word == "ms" || word == "rep" || word == "gen" { // in small letters, also a unit and plain words
		return ambiguous
	}
	if r, size := utf8.DecodeRuneInString(word); size == len(word) && unicode.IsUpper(r) {
		return initial
	}
	if kind := sp.listed(word); kind != unabbreviated {
		return kind
	}
	if len(word) > 1 && word[0] != '\'' && (word[1] == '\'' || strings.HasPrefix(word[1:], "’")) { // "l'art"
		if kind := sp.listed(strings.TrimLeft(word[1:], "'’")); kind == prefixed || kind == numbered {
			return kind
		}
	}
	letters := strings.TrimLeftFunc(word, func(r rune) bool { return '0' <= r && r <= '9' })
	if letters != word && sp.listed(letters) == dated {
		return dated
	}
	if len(word) > len("str") && strings.HasSuffix(word, "str") { // "Hauptstr"
		return numbered
	}
	// Dotted acronyms: "U.S", "p.m".
	for part := range strings.SplitSeq(letters, ".") {
		r, size := utf8.DecodeRuneInString(part)
		if size != len(part) || !unicode.IsUpper(r) && !unicode.IsLower(r) {
			return unabbreviated
		}
	}
	if letters != word && !strings.Contains(word, ".") { // "1990s", "5m"
		return unabbreviated
	}
	return initial
}

func wordSet(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

func opensSentences(word string) bool { return openers[strings.ToLower(word)] }
