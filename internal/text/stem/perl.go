package stem

import (
	_ "embed"
	"strings"
	"sync"
)

// WordNet 2.0 Copyright 2003 by Princeton University; see LICENSE-WordNet.
//
//go:embed wordnet-exceptions.tsv
var wordNetExceptions string

var lemmas = sync.OnceValue(func() map[string]string {
	m := make(map[string]string, strings.Count(wordNetExceptions, "\n"))
	for line := range strings.Lines(wordNetExceptions) {
		form, lemma, _ := strings.Cut(strings.TrimSpace(line), "\t")
		m[form] = lemma
	}
	return m
})

// Perl stems w as ROUGE-1.5.5 does. An irregular form becomes its WordNet
// lemma, which is not stemmed further. Step 4 may strip three suffixes in a row.
func Perl(w string) string {
	if lemma, ok := lemmas()[w]; ok {
		return lemma
	}
	if len(w) <= 2 {
		return w
	}
	w = stripPlural(w)
	w = stripParticiple(w, "lszy", isShort)
	if rest, ok := strings.CutSuffix(w, "y"); ok && hasVowel(rest) {
		w = rest + "i"
	}
	w, _ = replace(w, 0, doubleSuffixes...)
	w, _ = replace(w, 0, derivations...)
	w, _ = replace(w, 1, endings...)
	w, _ = replace(w, 1, rule{"ment", ""})
	w, ok := replace(w, 1, rule{"ent", ""})
	if !ok {
		w = stripIon(w)
	}
	return tidy(w, isShort)
}
