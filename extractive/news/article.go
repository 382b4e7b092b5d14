package news

import (
	"fmt"
	"strings"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/text/intern"
	"github.com/plumb/plumb/internal/text/words"
)

// An article is a document as numbers. A token is one use of a word, a term is
// all the tokens of one stem, and a pair is two terms in a row within a sentence.
type article struct {
	// By token.
	word     []int32 // in the vocabulary
	term     []int32
	previous []int32 // the term before, or -1
	pair     []int32 // the pair that ends here, or -1
	triple   []int32 // likewise for three terms, if they may occur again
	sentence []int32
	marks    []marks

	ends    []int // by sentence: where its tokens end
	terms   []termStats
	pairs   []phraseStats
	triples []phraseStats

	spellings, stems   intern.Table
	spelled            []spelling // by id in spellings
	pairIDs, tripleIDs map[phrase]int32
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

// A phrase is a term after a term or a pair.
type phrase struct{ before, term int32 }

type phraseStats struct{ count, firstToken int32 }

const earlySentences = 8

// read replaces the article by doc.
func (a *article) read(v *vocabulary, doc extractive.Document) error {
	if len(doc.Sentences) > maxSentences {
		return fmt.Errorf("%w: it has %d sentences, and the limit is %d", ErrTooLong, len(doc.Sentences), maxSentences)
	}
	a.reset()
	for i, s := range doc.Sentences {
		start, gapStart := len(a.word), 0
		for a.scanner.Reset(s.Text); a.scanner.Next(); {
			if len(a.word) == maxWords {
				return fmt.Errorf("%w: it has more than %d words", ErrTooLong, maxWords)
			}
			from, to := a.scanner.Span()
			a.marks = append(a.marks, marksIn(s.Text[gapStart:from], a.scanner.Bytes()))
			a.addToken(a.lookUp(v), i, len(a.word) == start)
			gapStart = to
		}
		if len(a.word) > start && strings.Contains(s.Text[gapStart:], "?") {
			a.marks[len(a.marks)-1] |= endsQuestion
		}
		a.ends = append(a.ends, len(a.word))
	}
	a.scanner.Reset("")
	a.countTriples()
	return nil
}

func (a *article) reset() {
	a.word, a.term, a.previous, a.pair, a.triple = a.word[:0], a.term[:0], a.previous[:0], a.pair[:0], a.triple[:0]
	a.sentence, a.marks, a.ends, a.spelled = a.sentence[:0], a.marks[:0], a.ends[:0], a.spelled[:0]
	a.terms, a.pairs, a.triples = a.terms[:0], a.pairs[:0], a.triples[:0]
	a.spellings.Reset()
	a.stems.Reset()
	if a.pairIDs == nil {
		a.pairIDs, a.tripleIDs = map[phrase]int32{}, map[phrase]int32{}
	}
	clear(a.pairIDs)
	clear(a.tripleIDs)
}

// lookUp returns the scanner's word and term. A new term is added with no uses.
func (a *article) lookUp(v *vocabulary) spelling {
	text := a.scanner.Bytes()
	if id := int(a.spellings.ID(string(text))); id < len(a.spelled) {
		return a.spelled[id]
	}
	word, stem := v.lookUp(&a.scanner)
	s := spelling{word, a.stems.ID(stem)}
	if int(s.term) == len(a.terms) {
		a.terms = append(a.terms, termStats{rarity: v.rarity[word], letters: len(text), number: text[0] <= '9'})
	}
	a.terms[s.term].rarity = min(a.terms[s.term].rarity, v.rarity[word])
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
		pair = countPhrase(&a.pairs, a.pairIDs, phrase{previous, s.term}, token)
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
			triple = countPhrase(&a.triples, a.tripleIDs, phrase{a.pair[i-1], term}, i)
		}
		a.triple = append(a.triple, triple)
	}
}

func countPhrase(stats *[]phraseStats, ids map[phrase]int32, key phrase, token int) int32 {
	id, seen := ids[key]
	if !seen {
		id = int32(len(*stats))
		ids[key], *stats = id, append(*stats, phraseStats{firstToken: int32(token)})
	}
	(*stats)[id].count++
	return id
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
