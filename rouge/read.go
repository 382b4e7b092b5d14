package rouge

import (
	"cmp"

	"github.com/plumb/plumb/internal/text/intern"
)

// A text is a candidate or a reference, as token ids.
type text struct {
	tokens    []int32
	sentences [][]int32 // those that have tokens
	storage   []int32   // the memory of tokens and sentences
}

// A reader turns strings into texts, in three steps:
//
//  1. Each word that the tokenizer gives is looked up in the lexicon.
//  2. It is replaced by its term: its stem, or the word itself. The lexicon remembers that from call to call.
//  3. The terms of one call get the ids 0, 1, 2 and so on, so that the tables indexed by them stay small.
type reader struct {
	scorer *Scorer

	lexicon intern.Map[entry] // words and terms alike, since many a word is its own term

	// Of the current call:
	seen       []int32 // the terms read, in order
	vocabulary int     // the ids given out
	bytes      int     // the size of the texts

	folded []byte // the text being read, as its tokens with spaces between
	ends   []int  // where each of its sentences ends in its storage
}

// An entry is what a reader knows about a string of its lexicon. Both fields count from 1, so that a new entry's zeros
// mean that nothing is known.
type entry struct {
	term int32 // of the string as a word: 1 + its term's index in the lexicon, or one of the constants below
	id   int32 // of the string as a term: 1 + its id in this call
}

const (
	unread    = 0  // the word has not been stemmed yet
	stopWord  = -1 // it is left out
	lineBreak = -2 // it is endOfLine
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
	r.seen = r.seen[:0]
	r.vocabulary = 0
	r.bytes = 0
}

// read sets t to the text that has the given parts, each on lines of its own.
func (r *reader) read(t *text, parts ...string) {
	o := &r.scorer.opts
	limit := budget{left: max(o.MaxWords, o.MaxBytes), words: o.MaxWords > 0, perl: o.Profile == Perl}
	t.storage = r.appendLines(t.storage[:0], parts, limit)
	length := len(t.storage)
	start := 0 // of the first sentence
	if o.Profile == Perl && o.MaxBytes > 0 {
		// ROUGE-1.5.5 limits the bytes of the whole text for n-grams, but of each line for sentences. So the sentences
		// are read apart, and stored after the tokens.
		limit.perLine = true
		start = length
		t.storage = r.appendLines(t.storage, parts, limit)
	}
	t.tokens = t.storage[:length]
	t.sentences = t.sentences[:0]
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
			r.folded = r.scorer.fold(r.folded, line)
			r.folded = append(r.folded, " "+endOfLine+" "...)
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

// findTerms replaces words by their terms, in place, and drops stop words and line breaks. It sets r.ends for words
// that begin at the given offset of the storage.
func (r *reader) findTerms(words []int32, offset int) []int32 {
	terms := words[:0]
	lastEnd := 0
	r.ends = r.ends[:0]
	for _, word := range words {
		term := r.lexicon.Value(word).term
		if term == unread {
			term = r.learn(word)
		}
		if term > 0 {
			terms = append(terms, term-1)
		} else if term == lineBreak && len(terms) > lastEnd {
			lastEnd = len(terms)
			r.ends = append(r.ends, offset+lastEnd)
		}
	}
	return terms
}

// number replaces terms by their ids.
func (r *reader) number(terms []int32) {
	r.seen = append(r.seen, terms...)
	count := int32(r.vocabulary)
	for i, term := range terms {
		// If e.id is 0, it becomes the next count. About half the terms are new, so a branch would be slow.
		e := r.lexicon.Value(term)
		isNew := isNegative(e.id - 1)
		count += isNew
		e.id += count * isNew
		terms[i] = e.id - 1
	}
	r.vocabulary = int(count)
}

// learn fills in and returns the term field of a word that is read for the first time.
func (r *reader) learn(index int32) int32 {
	s := r.scorer
	word := r.lexicon.Word(int(index))
	term := 1 + index // the word itself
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
