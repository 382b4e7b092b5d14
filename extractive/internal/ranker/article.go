package ranker

import (
	"strings"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/text/intern"
	"github.com/plumb/plumb/internal/text/words"
)

// An article is a document as numbers. A token is one use of a word, a term is
// all the tokens of one stem, and a pair is two terms in a row within a sentence.
type article struct {
	// By token.
	word     []int32 // the lexicon's row
	term     []int32
	previous []int32 // the term before, or -1
	pair     []int32 // the pair that ends here, or -1
	triple   []int32 // likewise for three terms, if they may occur again
	sentence []int32
	marks    []marks

	// By sentence.
	source []extractive.Sentence
	ends   []int // where its tokens end

	terms   []termStats
	pairs   []phraseStats
	triples []phraseStats

	spellings, stems   intern.Table
	spelled            []spelling // by id in spellings
	pairIDs, tripleIDs phraseIndex
	scanner            words.Scanner
}

type spelling struct{ word, term int32 }

type termStats struct {
	count, sentences int
	first, last      int // sentences
	early            int // the count in the first earlySentences
	rarity           float32
	letters          int
	number           bool
}

const earlySentences = 8

// read replaces the article by the first sentences, each cut to maxWords. It stops
// where the network would take more than maxValues, and returns how many
// sentences it finished. The article may hold the start of one more.
func (a *article) read(m *Model, sentences []extractive.Sentence, maxWords, maxValues int) (finished int) {
	a.reset()
	for _, s := range sentences {
		fits := a.addSentence(m, s.Text, maxWords, maxValues)
		a.ends = append(a.ends, len(a.word))
		if !fits {
			break
		}
		finished++
	}
	a.source = sentences[:len(a.ends)]
	a.scanner.Reset("")
	a.countTriples()
	return finished
}

func (a *article) addSentence(m *Model, text string, maxWords, maxValues int) (fits bool) {
	start, gapStart := len(a.word), 0
	for a.scanner.Reset(text); a.scanner.Next(); {
		if len(a.word)-start == maxWords {
			return true
		}
		if m.Network.values(a) > maxValues {
			return false
		}
		from, to := a.scanner.Span()
		var before marks
		if gap := text[gapStart:from]; gap != " " && gap != "" {
			before = marksIn(m.Lexicon.Gap(gap), a.scanner.Bytes())
		}
		a.marks = append(a.marks, before)
		a.addToken(a.lookUp(m.Lexicon), len(a.ends), len(a.word) == start)
		gapStart = to
	}
	if len(a.word) > start && strings.Contains(m.Lexicon.Gap(text[gapStart:]), "?") {
		a.marks[len(a.marks)-1] |= endsQuestion
	}
	return m.Network.values(a) <= maxValues
}

func (a *article) reset() {
	a.word, a.term, a.previous, a.pair, a.triple = a.word[:0], a.term[:0], a.previous[:0], a.pair[:0], a.triple[:0]
	a.sentence, a.marks, a.ends, a.spelled = a.sentence[:0], a.marks[:0], a.ends[:0], a.spelled[:0]
	a.terms, a.pairs, a.triples = a.terms[:0], a.pairs[:0], a.triples[:0]
	a.spellings.Reset()
	a.stems.Reset()
	const usualPairs, usualTriples = 1000, 100
	a.pairIDs.reset(usualPairs)
	a.tripleIDs.reset(usualTriples)
}

// lookUp returns the scanner's word and term. A new term is added with no uses.
func (a *article) lookUp(lexicon Lexicon) spelling {
	text := a.scanner.Bytes()
	if id := int(a.spellings.ID(string(text))); id < len(a.spelled) {
		return a.spelled[id]
	}
	entry := lexicon.LookUp(&a.scanner)
	s := spelling{entry.Row, a.stems.ID(entry.Stem)}
	if int(s.term) == len(a.terms) {
		a.terms = append(a.terms, termStats{rarity: entry.Rarity, letters: entry.Letters, number: text[0] <= '9'})
	}
	a.terms[s.term].rarity = min(a.terms[s.term].rarity, entry.Rarity)
	a.spelled = append(a.spelled, s)
	return s
}

func (a *article) addToken(s spelling, sentence int, opens bool) {
	t := &a.terms[s.term]
	if t.count == 0 {
		t.first = sentence
	}
	if t.count == 0 || t.last != sentence {
		t.sentences++
	}
	if sentence < earlySentences {
		t.early++
	}
	t.count, t.last = t.count+1, sentence

	token := len(a.word)
	previous, pair := int32(-1), int32(-1)
	if !opens {
		previous = a.term[token-1]
		pair = a.pairIDs.count(&a.pairs, phrase{previous, s.term}, token)
	}
	a.word, a.term, a.previous = append(a.word, s.word), append(a.term, s.term), append(a.previous, previous)
	a.pair, a.sentence = append(a.pair, pair), append(a.sentence, int32(sentence))
}

// countTriples passes over those with a pair that occurs once, which are most.
func (a *article) countTriples() {
	recurs := func(token int) bool { return a.pair[token] >= 0 && a.pairs[a.pair[token]].count > 1 }
	for i, term := range a.term {
		triple := int32(-1)
		if recurs(i) && recurs(i-1) {
			triple = a.tripleIDs.count(&a.triples, phrase{a.pair[i-1], term}, i)
		}
		a.triple = append(a.triple, triple)
	}
}

// span returns the tokens of a sentence.
func (a *article) span(sentence int) (from, to int) {
	if sentence > 0 {
		from = a.ends[sentence-1]
	}
	return from, a.ends[sentence]
}

func (a *article) length(sentence int) int {
	from, to := a.span(sentence)
	return to - from
}
