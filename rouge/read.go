package rouge

import (
	"cmp"

	"github.com/plumb/plumb/internal/text/intern"
)

// A text is a candidate or a reference, as token ids.
type text struct {
	tokens    []int32
	sentences [][]int32 // those that have tokens
	storage   []int32   // behind both
}

// A reader turns strings into texts. A word, as the tokenizer gives it, stands
// for a term, its stem; both are remembered from call to call. The terms of one
// call are then numbered from 0, so that the tables indexed by them stay small.
type reader struct {
	scorer *Scorer

	lexicon intern.Map[entry] // words and terms alike, since many a word is its own term

	// Of the current call:
	seen       []int32 // the terms read, in order
	vocabulary int     // the ids given out
	bytes      int     // the size of the texts

	folded []byte
	ends   []int // of the sentences of the text being read
}

// An entry is what a reader knows about a string of its lexicon.
type entry struct {
	term int32 // as a word: 1 + the index of its term, or one of the values below
	id   int32 // as a term: 1 + its id in this call, or 0
}

const (
	unread    = -iota // it has come up only as a term
	stopWord          // it is left out
	lineBreak         // it is endOfLine
)

// endOfLine is the word that follows each line, so that a whole text can be looked up at once.
const endOfLine = "\n"

// The bounds past which a workspace is not kept.
const (
	maxCacheBytes = 1 << 21 // about 130,000 words
	maxCallBytes  = 1 << 16
)

func (r *reader) overgrown() bool {
	return r.lexicon.Size() > maxCacheBytes || r.bytes > maxCallBytes
}

// begin starts a call: ids are numbered afresh.
func (r *reader) begin() {
	for _, term := range r.seen {
		r.lexicon.Value(term).id = 0
	}
	r.seen, r.vocabulary, r.bytes = r.seen[:0], 0, 0
}

// read sets t to the text that has the given parts, each on lines of its own.
func (r *reader) read(t *text, parts ...string) {
	o := &r.scorer.opts
	limit := budget{left: max(o.MaxWords, o.MaxBytes), words: o.MaxWords > 0, perl: o.Profile == Perl}
	t.storage = r.appendLines(t.storage[:0], parts, limit)
	length, start := len(t.storage), 0
	if o.Profile == Perl && o.MaxBytes > 0 {
		// When ROUGE-1.5.5 reads sentences, it forgets to count the bytes it has taken.
		limit.perLine, start = true, length
		t.storage = r.appendLines(t.storage, parts, limit)
	}
	t.tokens, t.sentences = t.storage[:length], t.sentences[:0]
	for _, end := range r.ends {
		t.sentences = append(t.sentences, t.storage[start:end])
		start = end
	}
}

// readEach returns a text of its own for each string.
func (r *reader) readEach(texts []string) []text {
	result := make([]text, len(texts))
	for i, s := range texts {
		result[i].storage = make([]int32, 0, len(s)/4) // enough for most prose
		r.read(&result[i], s)
	}
	return result
}

// appendLines appends the ids of parts to dst, and sets r.ends.
func (r *reader) appendLines(dst []int32, parts []string, limit budget) []int32 {
	start := len(dst)
	dst = r.appendWords(dst, parts, limit)
	terms := r.findTerms(dst[start:], start)
	r.number(terms)
	return dst[:start+len(terms)]
}

// appendWords appends the index in the lexicon of each word, and of each endOfLine.
func (r *reader) appendWords(dst []int32, parts []string, limit budget) []int32 {
	tokenize := r.scorer.opts.Tokenizer
	r.folded = r.folded[:0]
	for line := range limit.lines(parts) {
		r.bytes += len(line) + len(endOfLine)
		if tokenize == nil {
			r.folded = append(r.scorer.fold(r.folded, line), " "+endOfLine+" "...)
			continue
		}
		for _, word := range tokenize(line) {
			if word != "" {
				dst = append(dst, r.lexicon.ID(word))
			}
		}
		dst = append(dst, r.lexicon.ID(endOfLine))
	}
	r.folded = append(r.folded, intern.Padding...)
	return r.lexicon.AppendFields(dst, r.folded)
}

// findTerms returns the terms of words, which it overwrites, and sets r.ends as
// if they stood at the given offset.
func (r *reader) findTerms(words []int32, offset int) []int32 {
	terms, previous := words[:0], 0
	r.ends = r.ends[:0]
	for _, word := range words {
		term := r.lexicon.Value(word).term
		if term == unread {
			term = r.learn(word)
		}
		if term > 0 {
			terms = append(terms, term-1)
		} else if term == lineBreak && len(terms) > previous {
			previous = len(terms)
			r.ends = append(r.ends, offset+previous)
		}
	}
	return terms
}

// number replaces terms by their ids.
func (r *reader) number(terms []int32) {
	r.seen = append(r.seen, terms...)
	count := int32(r.vocabulary)
	for i, term := range terms {
		// About half the terms are new, so a branch would often be guessed wrong.
		e := r.lexicon.Value(term)
		isNew := int32(uint32(e.id-1) >> 31)
		count += isNew
		e.id += count * isNew
		terms[i] = e.id - 1
	}
	r.vocabulary = int(count)
}

// learn fills in and returns the term field of a word that is read for the first time.
func (r *reader) learn(index int32) int32 {
	s, word, term := r.scorer, r.lexicon.Word(int(index)), 1+index
	switch {
	case word == endOfLine:
		term = lineBreak
	case s.stopWords[word]:
		term = stopWord
	case s.opts.Stemmer != nil:
		term = 1 + r.lexicon.ID(cmp.Or(s.opts.Stemmer(word), word))
	case s.opts.Stem && isStemmable(word):
		term = 1 + r.lexicon.ID(s.stem(word))
	}
	r.lexicon.Value(index).term = term
	return term
}
