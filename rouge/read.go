package rouge

import (
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/intern"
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

	lexicon intern.Table // words and terms alike, since many a word is its own term
	entries []entry      // by index in the lexicon
	seen    []int32      // by id: the term

	folded []byte
	ends   []int // of the sentences of the text being read
	bytes  int   // read in this call
}

// An entry is what a reader knows about a string of its lexicon.
type entry struct {
	term int32 // as a word: the index of its term, or unread or stopWord
	id   int32 // as a term: 1 + its id in this call, or 0
}

const unread, stopWord = -1, -2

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
		r.entries[term].id = 0
	}
	r.seen, r.bytes = r.seen[:0], 0
}

// vocabulary returns the bound on the ids given out since begin.
func (r *reader) vocabulary() int { return len(r.seen) }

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

// appendLines appends the ids of parts to dst, and sets r.ends. A zero budget is
// no limit.
func (r *reader) appendLines(dst []int32, parts []string, limit budget) []int32 {
	r.ends = r.ends[:0]
	limited, more := limit.left > 0, true
	for _, part := range parts {
		for line := range strings.SplitSeq(part, "\n") {
			if limited {
				line, more = limit.take(line)
			}
			start := len(dst)
			if dst = r.appendLine(dst, line); len(dst) > start {
				r.ends = append(r.ends, len(dst))
			}
			if !more {
				return dst
			}
		}
	}
	return dst
}

func (r *reader) appendLine(dst []int32, line string) []int32 {
	r.bytes += len(line)
	start := len(dst)
	dst = r.appendWords(dst, line)
	r.addEntries()
	return dst[:start+r.renumber(dst[start:])]
}

// renumber replaces words by the ids of their terms, in place, and returns how
// many are left without the stop words.
func (r *reader) renumber(words []int32) (kept int) {
	count := int32(len(r.seen))
	seen := slices.Grow(r.seen, len(words))[:len(r.seen)+len(words)]
	for _, word := range words {
		term := r.entries[word].term
		if term == unread {
			term = r.learn(word)
		}
		if term == stopWord {
			continue
		}
		// About half the terms are new, so a branch would often be guessed wrong.
		e := &r.entries[term]
		isNew := int32(uint32(e.id-1) >> 31)
		seen[count] = term
		count += isNew
		e.id += count * isNew
		words[kept] = e.id - 1
		kept++
	}
	r.seen = seen[:count]
	return kept
}

func (r *reader) appendWords(dst []int32, line string) []int32 {
	tokenize := r.scorer.opts.Tokenizer
	if tokenize == nil {
		r.folded = append(r.scorer.fold(r.folded[:0], line), intern.Padding...)
		return r.lexicon.AppendFields(dst, r.folded)
	}
	for _, word := range tokenize(line) {
		if word != "" {
			dst = append(dst, r.lexicon.ID(word))
		}
	}
	return dst
}

// learn records and returns the term of a word that is read for the first time.
func (r *reader) learn(index int32) int32 {
	s, word, term := r.scorer, r.lexicon.Word(int(index)), index
	switch {
	case s.stopWords[word]:
		term = stopWord
	case s.opts.Stem && isStemmable(word):
		term = r.lexicon.ID(s.stem(word))
		r.addEntries()
	}
	r.entries[index].term = term
	return term
}

func (r *reader) addEntries() {
	for len(r.entries) < r.lexicon.Len() {
		r.entries = append(r.entries, entry{term: unread})
	}
}
