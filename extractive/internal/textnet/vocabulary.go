package textnet

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/text/words"
)

// unknown is the id of every word outside the vocabulary.
const unknown = 0

// A vocabulary numbers its words from 1.
type vocabulary struct {
	words []string
	ids   map[string]int
}

func newVocabulary(list []string) vocabulary {
	v := vocabulary{words: list, ids: make(map[string]int, len(list))}
	for i, word := range list {
		v.ids[word] = i + 1
	}
	return v
}

// commonest returns the most frequent words of the documents, at most limit of
// them. Ties go to the word that sorts first.
func commonest(samples []extractive.Sample, limit int) []string {
	counts := map[string]*int{}
	var scanner words.Scanner
	for _, sample := range samples {
		for _, sentence := range sample.Document.Sentences {
			for scanner.Reset(sentence.Text); scanner.Next(); {
				count := counts[string(scanner.Bytes())]
				if count == nil {
					count = new(int)
					counts[string(scanner.Bytes())] = count
				}
				*count++
			}
		}
	}
	list := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(*counts[b], *counts[a]), strings.Compare(a, b))
	})
	return slices.Clone(list[:min(limit, len(list))])
}
