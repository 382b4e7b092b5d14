package metric

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/rouge"
)

// A rougeAdvice watches for text that the chosen settings would score badly.
type rougeAdvice struct {
	profile       rouge.Profile
	needsNewlines bool

	nonASCII symptom // of words
	unsplit  symptom // of texts
}

// Stray names and abbreviations in sound input stay under this share.
const rougeAdvicePercent = 5

func newRougeAdvice(o rouge.Options, split bool) *rougeAdvice {
	bySentence := o.Metrics&rouge.RougeLsum != 0 || o.Profile == rouge.Perl && o.Metrics&rouge.RougeW != 0
	return &rougeAdvice{profile: o.Profile, needsNewlines: bySentence && !split}
}

func (a *rougeAdvice) observe(p textPair) {
	for _, candidate := range p.candidates {
		a.observeText(candidate)
	}
	for _, reference := range p.references {
		a.observeText(reference)
	}
}

func (a *rougeAdvice) observeText(text string) {
	if a.profile != rouge.Unicode {
		a.countNonASCII(text)
	}
	if a.needsNewlines {
		text = strings.TrimSpace(text)
		a.unsplit.observe(!strings.Contains(text, "\n") && hasSeveralSentences(text))
	}
}

func (a *rougeAdvice) countNonASCII(text string) {
	spaces := int64(strings.Count(text, " "))
	if !strings.ContainsFunc(text, isNonASCIILetter) {
		a.nonASCII.of += spaces + 1 // near enough to the number of words
		return
	}
	for word := range strings.FieldsSeq(text) {
		a.nonASCII.observe(strings.ContainsFunc(word, isNonASCIILetter))
	}
}

func isNonASCIILetter(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit)
}

func hasSeveralSentences(line string) bool {
	// A full stop on its own ends a sentence of tokenized text, which is often in lower case.
	hasLoneStop := strings.Contains(line, " . ") && !strings.Contains(line, ". .")
	return hasLoneStop || len(extractive.Split(line).Sentences) > 1
}

func (a *rougeAdvice) warn(e *cli.Env) {
	if share := a.nonASCII.percent(); a.profile != rouge.Unicode && share >= rougeAdvicePercent {
		e.Log.Warnf("-profile %v reads only ASCII, and discards letters of %.0f%% of the words; "+
			"-profile unicode reads every script", a.profile, share)
	}
	if a.unsplit.percent() >= rougeAdvicePercent {
		e.Log.Warnf("%d of %d texts have several sentences and no line breaks, so rougeLsum takes each as one; "+
			"put a sentence on each line, or use -split or -separator", a.unsplit.found, a.unsplit.of)
	}
}
