package extractive

import (
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/plumb/plumb/internal/text/words"
)

// A forecast gives, for each word and pair of words in several documents, the
// chance that a person's summary of them would use it once more. It is a logistic
// regression on where the term occurs, and knows no words but function words.
type forecast struct {
	*prose
	documents [][]*candidate
	terms     []termRecord
	wordIDs   map[string]int32 // by stem
	pairIDs   map[[2]int32]int32
	length    int // in words
}

type termRecord struct {
	isPair          bool
	functionWords   int8
	count, quoted   int32
	holders, latest int32   // how many documents have it, and the last of them, from 1
	early, favoured float32 // summed over the sentences of its uses

	logit, decline float32 // for the nth use, logit + decline·ln n
	used           int32   // by the sentences ranked so far
}

func newForecast(joined Document) *forecast {
	return &forecast{prose: newProse(joined), wordIDs: map[string]int32{}, pairIDs: map[[2]int32]int32{}}
}

// add reads the sentences of the next document.
func (f *forecast) add(sentences []*candidate) {
	f.documents = append(f.documents, sentences)
	var scanner words.Scanner
	for _, c := range sentences {
		text := f.doc.Sentences[c.index].Text
		previous, gap := int32(-1), 0
		quoted := closesQuote(text)
		for scanner.Reset(text); scanner.Next(); c.length++ {
			from, to := scanner.Span()
			if strings.ContainsAny(text[gap:from], quotes) {
				quoted = !quoted
			}
			word := f.wordID(scanner.String())
			if f.count(word, c, quoted); previous >= 0 {
				f.count(f.pairID(previous, word), c, quoted)
			}
			previous, gap = word, to
		}
		f.length += c.length
	}
}

const quotes = `"“”„«»「」`

// closesQuote reports whether the first quotation mark of text ends a quotation that began before it.
func closesQuote(text string) bool {
	at := strings.IndexAny(text, quotes)
	return at > 0 && strings.ContainsRune(".,!?", rune(text[at-1]))
}

// isHalfQuoted reports whether text is part of a quotation that runs over several sentences.
func isHalfQuoted(text string) bool {
	marks := 0
	for _, quote := range quotes {
		marks += strings.Count(text, string(quote))
	}
	return marks%2 == 1
}

func (f *forecast) wordID(word string) int32 {
	stem := f.language().Stem(word)
	id, seen := f.wordIDs[stem]
	if !seen {
		var t termRecord
		if f.language().IsFunction(word) {
			t.functionWords = 1
		}
		id = int32(len(f.terms))
		f.wordIDs[stem], f.terms = id, append(f.terms, t)
	}
	return id
}

func (f *forecast) pairID(first, second int32) int32 {
	halves := [2]int32{first, second}
	id, seen := f.pairIDs[halves]
	if !seen {
		id = int32(len(f.terms))
		f.pairIDs[halves] = id
		f.terms = append(f.terms,
			termRecord{isPair: true, functionWords: f.terms[first].functionWords + f.terms[second].functionWords})
	}
	return id
}

func (f *forecast) count(id int32, c *candidate, quoted bool) {
	t := &f.terms[id]
	if document := int32(len(f.documents)); t.latest != document {
		t.holders, t.latest = t.holders+1, document
	}
	t.count++
	if quoted {
		t.quoted++
	}
	t.early, t.favoured = t.early+float32(c.early), t.favoured+float32(c.favoured)
	c.terms = append(c.terms, id)
}

// evidence is what the regression sees of one use of a term.
type evidence [11]float64

// The weights are fitted to the first half of a sample of Multi-News: TestCorpusForecast prints them.
var (
	wordWeights = evidence{-1.06, -0.31, 0.73, 0.28, -0.74, -0.08, 0.72, 0.55, 0.24, -2.75, 0.20}
	pairWeights = evidence{-2.14, 0.13, 0.76, -0.08, -0.39, 0.45, 1.18, 0.53, 0.21, -3.35, 0.18}
)

func (f *forecast) evidence(t *termRecord, use int32) evidence {
	function, count, again := float64(t.functionWords), math.Log(float64(t.count)), math.Log(float64(use))
	return evidence{
		1, function, count, function * count, math.Log(float64(f.length) / 1000),
		float64(t.holders) / float64(len(f.documents)), float64(t.quoted) / float64(t.count),
		math.Log(float64(t.early)), math.Log(float64(t.favoured)), again, function * again,
	}
}

// predict sets each term's chances, once all the documents are added.
func (f *forecast) predict() {
	for i := range f.terms {
		t, weights := &f.terms[i], &wordWeights
		if t.isPair {
			weights = &pairWeights
		}
		first, second := f.evidence(t, 1), f.evidence(t, 2)
		logit := floats.Dot(weights[:], first[:])
		t.logit, t.decline = float32(logit), float32((floats.Dot(weights[:], second[:])-logit)/math.Ln2)
	}
}

// chance returns the probability that the summary has the term n times or more.
func (t *termRecord) chance(n int32) float64 {
	return 1 / (1 + math.Exp(-float64(t.logit)-float64(t.decline)*math.Log(float64(n))))
}
