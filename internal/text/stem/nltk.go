package stem

import "strings"

var nltkIrregular = map[string]string{
	"sky": "sky", "skies": "sky", "dying": "die", "lying": "lie", "tying": "tie",
	"news": "news", "howe": "howe", "inning": "inning", "innings": "inning",
	"outing": "outing", "outings": "outing", "canning": "canning", "cannings": "canning",
	"proceed": "proceed", "exceed": "exceed", "succeed": "succeed",
}

// NLTK stems w as the default mode of NLTK's PorterStemmer does, which is what
// the rouge-score package uses.
func NLTK(w string) string {
	if stem, ok := nltkIrregular[w]; ok {
		return stem
	}
	if len(w) <= 2 {
		return w
	}
	w = nltkInflection(w)
	if rest, ok := strings.CutSuffix(w, "y"); ok && len(rest) > 1 && endsInConsonant(rest) {
		w = rest + "i"
	}
	w = nltkDoubleSuffix(w)
	w, _ = replace(w, 0, derivations...)
	w, ok := replace(w, 1, endings...)
	if !ok {
		w, ok = replace(w, 1, rule{"ment", ""}, rule{"ent", ""})
	}
	if !ok {
		w = stripIon(w)
	}
	return tidy(w, nltkShort)
}

// nltkInflection is steps 1a and 1b, but "dies" and "died" keep their e.
func nltkInflection(w string) string {
	if len(w) == 4 && strings.HasSuffix(w, "ies") {
		return w[:3]
	}
	w = stripPlural(w)
	switch {
	case !strings.HasSuffix(w, "ied"):
		return stripParticiple(w, "lsz", nltkShort)
	case len(w) == 4:
		return w[:3]
	}
	return w[:len(w)-2]
}

// nltkDoubleSuffix is step 2, with -alli taken first, a rule for -fulli, and the
// l of -logi counted as part of the stem.
func nltkDoubleSuffix(w string) string {
	w, _ = replace(w, 0, rule{"alli", "al"})
	switch {
	case strings.HasSuffix(w, "logi"):
		w, _ = replace(w, 0, rule{"ogi", "og"})
	case strings.HasSuffix(w, "fulli"):
		w, _ = replace(w, 0, rule{"fulli", "ful"})
	default:
		w, _ = replace(w, 0, doubleSuffixes...)
	}
	return w
}

// nltkShort also accepts a vowel and a consonant alone, such as "ow".
func nltkShort(w string) bool {
	return isShort(w) || len(w) == 2 && measure(w) == 1
}
