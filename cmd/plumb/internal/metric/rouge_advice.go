package metric

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/rouge"
)

// A rougeAdvice watches for text that the chosen settings would score badly.
type rougeAdvice struct {
	profile        rouge.Profile
	needsNewlines  bool
	assumesEnglish bool // it stems, and no language was given

	nonASCII symptom // of words
	unsplit  symptom // of texts
	english  symptom // of the first words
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
	if a.profile != rouge.Unicode || a.assumesEnglish {
		a.countNonASCII(text)
	}
	if a.assumesEnglish {
		a.countEnglish(text)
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

// commonEnglish makes up about a sixth of English prose, and little of other languages.
var commonEnglish = strings.Fields("the and to that with for it has have are be by from on at his he she")

func (a *rougeAdvice) countEnglish(text string) {
	const enoughWords = 20_000
	for word := range strings.FieldsSeq(text) {
		if a.english.of >= enoughWords {
			return
		}
		a.english.observe(slices.Contains(commonEnglish, strings.ToLower(word)))
	}
}

func (a *rougeAdvice) looksForeign() bool {
	const leastWords, leastPercent = 50, 4
	return a.nonASCII.percent() >= rougeAdvicePercent || a.english.of >= leastWords && a.english.percent() < leastPercent
}

func isNonASCIILetter(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit)
}

func hasSeveralSentences(line string) bool {
	// A full stop on its own ends a sentence of tokenized text, which is often in lower case.
	return strings.Contains(line, " . ") && !strings.Contains(line, ". .") || len(extractive.Split(line).Sentences) > 1
}

func (a *rougeAdvice) warn(e *cli.Env) {
	if share := a.nonASCII.percent(); a.profile != rouge.Unicode && share >= rougeAdvicePercent {
		e.Log.Warnf("-profile %v reads only ASCII, and discards letters of %.0f%% of the words; -profile unicode reads every script",
			a.profile, share)
	}
	if a.assumesEnglish && a.looksForeign() {
		e.Log.Warnf("-stem stems English, and the text does not look English; name its language with -language")
	}
	if a.unsplit.percent() >= rougeAdvicePercent {
		e.Log.Warnf("%d of %d texts have several sentences and no line breaks, so rougeLsum takes each as one sentence; "+
			"put a sentence on each line, or use -split or -separator", a.unsplit.found, a.unsplit.of)
	}
}
