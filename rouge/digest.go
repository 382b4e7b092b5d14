package rouge

import (
	"math/bits"
	"slices"

	"github.com/plumb/plumb/internal/text/lcs"
	"github.com/plumb/plumb/internal/text/ngram"
)

// digestedExtracts scores Rouge1, Rouge2 and RougeLsum without reading an extract's words again. For each sentence and
// reference it keeps a digest: the words and bigrams that they share, and a bit for each word of the reference that
// lies on their longest common subsequences. Scoring an extract counts the former and joins the latter.
type digestedExtracts struct {
	scorer     *Scorer
	references []referenceDigest

	unspent []int32  // by unit: the reference's occurrences that the extract has not matched yet
	union   []uint64 // the marks of the extract's sentences
	result  tally
}

// A referenceDigest describes a document as one reference sees it. The
// reference's distinct words and bigrams are its units, numbered in that order.
type referenceDigest struct {
	length    int      // in words
	words     int32    // the number of units that are words
	bigrams   []uint64 // sorted pairs of word units
	counts    []int32  // by unit: its occurrences in the reference
	wordAt    []int32  // by position in the reference: the word there
	sentences []sentenceDigest
	marks     []uint64 // for each sentence, a bit for each position in the reference
}

// A sentenceDigest is what one sentence shares with the reference.
type sentenceDigest struct {
	words, bigrams []int32 // units, once for each occurrence
	length         int32
	first, last    int32 // the units of the first and last word, or -1, for bigrams across sentences
}

// maxDigestBytes bounds digests, which grow with the product of the texts' lengths.
const maxDigestBytes = 32 << 20

// digestBytes returns about how much memory the digests of doc would take.
func digestBytes(doc *tokenizedExtracts) int64 {
	const fixedBytes = 64 // of a sentenceDigest
	var perSentence int64
	for _, reference := range doc.references {
		perSentence += fixedBytes + 8*int64(lcs.Words(len(reference.tokens)))
	}
	return perSentence * int64(len(doc.sentences))
}

func digest(doc *tokenizedExtracts, finder *lcs.Finder) *digestedExtracts {
	finder.Reset(doc.vocabulary)
	e := &digestedExtracts{scorer: doc.scorer, references: make([]referenceDigest, len(doc.references))}
	unitOf := make([]int32, doc.vocabulary)
	for i := range e.references {
		r := &e.references[i]
		reference := &doc.references[i]
		r.numberUnits(unitOf, reference.tokens)
		r.findUnits(unitOf, doc.sentences)
		r.markSubsequences(finder, reference, doc.sentences)
	}
	e.allocate()
	return e
}

// numberUnits sets unitOf[token] to the unit of each reference word, and to -1
// for other tokens.
func (r *referenceDigest) numberUnits(unitOf, reference []int32) {
	for token := range unitOf {
		unitOf[token] = -1
	}
	r.length = len(reference)
	r.wordAt = make([]int32, len(reference))
	r.bigrams = make([]uint64, 0, len(reference))
	for i, token := range reference {
		if unitOf[token] < 0 {
			unitOf[token] = r.words
			r.words++
		}
		r.wordAt[i] = unitOf[token]
		if i > 0 {
			r.bigrams = append(r.bigrams, pair(r.wordAt[i-1], r.wordAt[i]))
		}
	}
	slices.Sort(r.bigrams)
	r.bigrams = slices.Compact(r.bigrams)
	r.counts = make([]int32, int(r.words)+len(r.bigrams))
	for i, word := range r.wordAt {
		r.counts[word]++
		if i > 0 {
			r.counts[r.bigram(r.wordAt[i-1], word)]++
		}
	}
}

func pair(first, second int32) uint64 { return uint64(first)<<32 | uint64(second) }

// bigram returns the unit that two word units form, or -1.
func (r *referenceDigest) bigram(first, second int32) int32 {
	if first < 0 || second < 0 {
		return -1
	}
	if i, ok := slices.BinarySearch(r.bigrams, pair(first, second)); ok {
		return r.words + int32(i)
	}
	return -1
}

// findUnits records the words and bigrams that each sentence shares with the reference.
func (r *referenceDigest) findUnits(unitOf []int32, sentences []text) {
	r.sentences = make([]sentenceDigest, len(sentences))
	var words, bigrams []int32
	for i, sentence := range sentences {
		d := sentenceDigest{length: int32(len(sentence.tokens)), first: -1, last: -1}
		words, bigrams = words[:0], bigrams[:0]
		for j, token := range sentence.tokens {
			word := unitOf[token]
			if j == 0 {
				d.first = word
			}
			if word >= 0 {
				words = append(words, word)
			}
			if bigram := r.bigram(d.last, word); bigram >= 0 {
				bigrams = append(bigrams, bigram)
			}
			d.last = word
		}
		units := slices.Concat(words, bigrams)
		d.words, d.bigrams = units[:len(words)], units[len(words):]
		r.sentences[i] = d
	}
}

// markSubsequences records the reference positions that each sentence's longest
// common subsequences use.
func (r *referenceDigest) markSubsequences(finder *lcs.Finder, reference *text, sentences []text) {
	stride := lcs.Words(r.length)
	r.marks = make([]uint64, stride*len(sentences))
	buffer := make([]uint64, stride)
	offset := 0 // the position in the reference at which line begins
	for _, line := range reference.sentences {
		for i, sentence := range sentences {
			lineMarks := buffer[:lcs.Words(len(line))]
			clear(lineMarks)
			finder.Mark(lineMarks, line, sentence.sentences...)
			for j, marks := range lineMarks {
				for ; marks != 0; marks &= marks - 1 {
					position := offset + 64*j + bits.TrailingZeros64(marks)
					r.marks[i*stride+position/64] |= 1 << (position % 64)
				}
			}
		}
		offset += len(line)
	}
}

func (e *digestedExtracts) allocate() {
	units, length := 0, 0
	for _, r := range e.references {
		units = max(units, len(r.counts))
		length = max(length, r.length)
	}
	e.unspent = make([]int32, units)
	e.union = make([]uint64, lcs.Words(length))
}

func (e *digestedExtracts) clone() extractScorer {
	clone := &digestedExtracts{scorer: e.scorer, references: e.references}
	clone.allocate()
	return clone
}

func (e *digestedExtracts) tally(indices []int) *tally {
	s := e.scorer
	t := &e.result
	*t = tally{}
	for i := range e.references {
		words, bigrams, subsequence := e.references[i].overlaps(e.unspent, e.union, indices)
		s.combine(t, Rouge1, words)
		s.combine(t, Rouge2, bigrams)
		s.combine(t, RougeLsum, subsequence)
		t.references++
	}
	return t
}

// overlaps adds up the digests of an extract. Its first two arguments are buffers.
func (r *referenceDigest) overlaps(
	unspent []int32, union []uint64, indices []int,
) (words, bigrams, subsequence overlap) {
	copy(unspent, r.counts)
	union = union[:lcs.Words(r.length)]
	clear(union)
	var length, wordHits, bigramHits int
	last := int32(-1) // the last word of the sentence before
	for _, index := range indices {
		d := &r.sentences[index]
		if d.length == 0 {
			continue
		}
		length += int(d.length)
		for _, unit := range d.words {
			wordHits += spend(&unspent[unit])
		}
		for _, unit := range d.bigrams {
			bigramHits += spend(&unspent[unit])
		}
		if unit := r.bigram(last, d.first); unit >= 0 {
			bigramHits += spend(&unspent[unit])
		}
		last = d.last
		for i, marks := range r.marks[index*len(union):][:len(union)] {
			union[i] |= marks
		}
	}
	// A marked word is a hit only as often as the extract has that word, which is counts minus unspent. So each mark
	// undoes one spending, and is a hit if there was one left to undo.
	markHits := 0
	for i, marks := range union {
		for ; marks != 0; marks &= marks - 1 {
			unit := r.wordAt[64*i+bits.TrailingZeros64(marks)]
			markHits += int(isNegative(unspent[unit] - r.counts[unit]))
			unspent[unit]++
		}
	}
	return overlapOf(wordHits, length, r.length),
		overlapOf(bigramHits, ngram.Count(length, 2), ngram.Count(r.length, 2)),
		overlapOf(markHits, length, r.length)
}
