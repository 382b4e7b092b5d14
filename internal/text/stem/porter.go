// Package stem holds the two English stemmers that published ROUGE figures
// depend on. Both vary M. F. Porter's "An algorithm for suffix stripping"
// (1980), and they disagree on about one dictionary word in twenty.
//
// Words are lower-case ASCII.
package stem

import "strings"

// A rule replaces a suffix.
type rule struct{ suffix, replacement string }

// In each list, a suffix comes before any shorter one that it ends with.
var (
	doubleSuffixes = []rule{ // step 2
		{"ational", "ate"}, {"tional", "tion"}, {"enci", "ence"}, {"anci", "ance"},
		{"izer", "ize"}, {"bli", "ble"}, {"alli", "al"}, {"entli", "ent"}, {"eli", "e"},
		{"ousli", "ous"}, {"ization", "ize"}, {"ation", "ate"}, {"ator", "ate"},
		{"alism", "al"}, {"iveness", "ive"}, {"fulness", "ful"}, {"ousness", "ous"},
		{"aliti", "al"}, {"iviti", "ive"}, {"biliti", "ble"}, {"logi", "log"},
	}
	derivations = []rule{ // step 3
		{"icate", "ic"}, {"ative", ""}, {"alize", "al"}, {"iciti", "ic"},
		{"ical", "ic"}, {"ful", ""}, {"ness", ""},
	}
	endings = []rule{ // step 4, less -ment, -ent and -ion
		{"al", ""}, {"ance", ""}, {"ence", ""}, {"er", ""}, {"ic", ""}, {"able", ""},
		{"ible", ""}, {"ant", ""}, {"ement", ""}, {"ou", ""}, {"ism", ""}, {"ate", ""},
		{"iti", ""}, {"ous", ""}, {"ive", ""}, {"ize", ""},
	}
)

// replace applies the first rule whose suffix ends w, provided that the measure
// of the rest exceeds floor. It reports whether any suffix ended w.
func replace(w string, floor int, rules ...rule) (string, bool) {
	if len(w) < 2 {
		return w, false
	}
	ending := lastTwo(w)
	for i := range rules {
		r := &rules[i]
		if lastTwo(r.suffix) != ending {
			continue // the usual case, decided by one comparison
		}
		if rest, ok := strings.CutSuffix(w, r.suffix); ok {
			if measure(rest) > floor {
				return rest + r.replacement, true
			}
			return w, true
		}
	}
	return w, false
}

func lastTwo(s string) [2]byte { return [2]byte{s[len(s)-2], s[len(s)-1]} }

// isVowel reports whether c is a vowel; y is one only after a consonant.
func isVowel(c byte, afterConsonant bool) bool {
	switch c {
	case 'a', 'e', 'i', 'o', 'u':
		return true
	}
	return c == 'y' && afterConsonant
}

// scan returns how often a consonant follows a vowel in w, and which of its
// last letters are vowels: bit 0 stands for the very last.
func scan(w string) (measure int, vowels uint) {
	for i := range len(w) {
		afterVowel := vowels&1 != 0
		vowels <<= 1
		if isVowel(w[i], i > 0 && !afterVowel) {
			vowels |= 1
		} else if afterVowel {
			measure++
		}
	}
	return measure, vowels
}

func measure(w string) int {
	m, _ := scan(w)
	return m
}

func hasVowel(w string) bool {
	m, vowels := scan(w)
	return m > 0 || vowels != 0
}

func endsInConsonant(w string) bool {
	_, vowels := scan(w)
	return w != "" && vowels&1 == 0
}

// isShort reports whether w is one short syllable, such as "hop".
func isShort(w string) bool {
	m, vowels := scan(w)
	return m == 1 && len(w) >= 3 && vowels&0b111 == 0b010 && !endsInAny(w, "wxy")
}

func endsInAny(w, letters string) bool {
	return w != "" && strings.IndexByte(letters, w[len(w)-1]) >= 0
}

// stripPlural is step 1a.
func stripPlural(w string) string {
	switch {
	case strings.HasSuffix(w, "sses"), strings.HasSuffix(w, "ies"):
		return w[:len(w)-2]
	case strings.HasSuffix(w, "ss"):
		return w
	}
	return strings.TrimSuffix(w, "s")
}

// stripParticiple is step 1b. The letters in staysDouble are not undoubled, and
// a stem that is short gets its e back.
func stripParticiple(w, staysDouble string, short func(string) bool) string {
	if w, ok := replace(w, 0, rule{"eed", "ee"}); ok {
		return w
	}
	rest, ok := strings.CutSuffix(w, "ed")
	if !ok {
		rest, ok = strings.CutSuffix(w, "ing")
	}
	if !ok || !hasVowel(rest) {
		return w
	}
	last := len(rest) - 1
	switch {
	case strings.HasSuffix(rest, "at"), strings.HasSuffix(rest, "bl"), strings.HasSuffix(rest, "iz"):
		return rest + "e"
	case last > 0 && rest[last] == rest[last-1] && endsInConsonant(rest) && !endsInAny(rest, staysDouble):
		return rest[:last]
	case short(rest):
		return rest + "e"
	}
	return rest
}

// stripIon is the one rule of step 4 that looks at the stem's last letter.
func stripIon(w string) string {
	if rest, ok := strings.CutSuffix(w, "ion"); ok && endsInAny(rest, "st") && measure(rest) > 1 {
		return rest
	}
	return w
}

// tidy is step 5.
func tidy(w string, short func(string) bool) string {
	if rest, ok := strings.CutSuffix(w, "e"); ok && measure(rest) > 0 && !short(rest) {
		w = rest
	}
	if strings.HasSuffix(w, "ll") && measure(w) > 1 {
		return w[:len(w)-1]
	}
	return w
}
