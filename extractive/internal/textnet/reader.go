package textnet

import (
	"slices"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/text/words"
	"github.com/plumb/plumb/internal/train/nn"
)

// countClasses are the highest count of a word in each class but the last. They
// are part of the file format.
var countClasses = []int{1, 2, 3, 4, 6, 9, 14}

// A reader turns documents into ids. The zero value is ready.
type reader struct {
	scanner  words.Scanner
	ids      []int // of the document's words
	ends     []int // where each sentence ends in ids
	sentence []int
	// Words outside the vocabulary, often the names that matter most, get ids past
	// its end for one document, so that each is counted by itself.
	strangers map[string]int
	counts    []int // by id; all zero between documents
}

// read adds to dst the first maxWords of each sentence, tagged with the class of
// their count if dst has tags. A sentence without words reads as one unknown word.
func (r *reader) read(dst *nn.Lookup, v vocabulary, sentences []extractive.Sentence, maxWords int) {
	r.scan(v, sentences, maxWords)
	if n := len(v.words) + 1 + len(r.strangers); n > len(r.counts) {
		r.counts = make([]int, n+maxWords)
	}
	for _, id := range r.ids {
		r.counts[id]++
	}
	start := 0
	for _, end := range r.ends {
		r.sentence = r.sentence[:0]
		for _, id := range r.ids[start:end] {
			row := id
			if id > len(v.words) {
				row = unknown
			}
			if dst.Tags > 0 {
				class, _ := slices.BinarySearch(countClasses, r.counts[id])
				row = row*dst.Tags + class
			}
			r.sentence = append(r.sentence, row)
		}
		dst.Add(r.sentence)
		start = end
	}
	for _, id := range r.ids {
		r.counts[id] = 0
	}
}

func (r *reader) scan(v vocabulary, sentences []extractive.Sentence, maxWords int) {
	if r.strangers == nil {
		r.strangers = map[string]int{}
	}
	clear(r.strangers)
	r.ids, r.ends = r.ids[:0], r.ends[:0]
	for _, sentence := range sentences {
		start := len(r.ids)
		for r.scanner.Reset(sentence.Text); len(r.ids)-start < maxWords && r.scanner.Next(); {
			r.ids = append(r.ids, r.id(v, r.scanner.Bytes()))
		}
		if len(r.ids) == start {
			r.ids = append(r.ids, unknown)
		}
		r.ends = append(r.ends, len(r.ids))
	}
}

func (r *reader) id(v vocabulary, word []byte) int {
	id := v.ids[string(word)]
	if id == unknown {
		id = r.strangers[string(word)]
	}
	if id == unknown {
		id = len(v.words) + 1 + len(r.strangers)
		r.strangers[string(word)] = id
	}
	return id
}
