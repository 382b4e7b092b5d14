package sentence

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// An abbreviation says what the dot after a word may mean.
type abbreviation int

const (
	unabbreviated abbreviation = iota
	prefixed                   // always leads into more: "Dr."
	numbered                   // leads into a number, or else is a plain word: "No."
	ambiguous                  // may also end the sentence: "Inc."
)

var abbreviations = func() map[string]abbreviation {
	kinds := map[string]abbreviation{}
	for kind, list := range map[abbreviation]string{
		prefixed: `mr mrs ms mx messrs mme mlle dr drs prof rev fr hon pres gov govs sen sens rep reps gen lt col maj
			capt sgt cpl pvt pfc spc cmdr adm brig supt det insp atty amb mt sra e.g i.e cf viz vs z.b bzw`,
		numbered: `no nos nr fig figs eq eqs eqn tab sec sect ch chap vol vols pp art para ref refs op ca approx est ext tel
			jan feb mar apr jun jul aug sep sept oct nov dec`,
		ambiguous: `etc al inc corp co ltd llc plc bros dept univ assn jr sr esq st ste ft ave blvd rd ph.d lb lbs oz
			ala ariz calif colo conn fla ga kan ky md mich minn neb nev okla tenn va vt wis wyo resp eds`,
	} {
		for word := range strings.FieldsSeq(list) {
			kinds[word] = kind
		}
	}
	return kinds
}()

func abbreviationOf(word string) abbreviation {
	if kind, ok := abbreviations[strings.ToLower(word)]; ok {
		if word == "ms" || word == "rep" || word == "gen" { // in small letters, also a unit and plain words
			return ambiguous
		}
		return kind
	}
	// Initials and dotted acronyms: "J", "U.S", "p.m".
	for part := range strings.SplitSeq(strings.TrimLeft(word, "0123456789"), ".") {
		r, size := utf8.DecodeRuneInString(part)
		if size != len(part) || !unicode.IsUpper(r) && !unicode.IsLower(r) {
			return unabbreviated
		}
	}
	if startsWith(word, unicode.IsDigit) && !strings.Contains(word, ".") { // "1990s", "5m"
		return unabbreviated
	}
	return ambiguous
}

func wordSet(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// openers are words that often begin a sentence and seldom continue a name.
var openers = wordSet(`a according after also although an and another as at because before both but by despite during each
	even for from he her here his how however i if in instead it its later many meanwhile more most mr mrs ms my no now
	on once one our she since so some still such that the their then there these they this those though thus to today
	we what when where which while who why with yet you`)

func opensSentences(word string) bool { return openers[strings.ToLower(word)] }
