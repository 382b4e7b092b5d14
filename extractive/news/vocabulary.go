package news

import (
	"cmp"
	"context"
	"hash/maphash"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/ranker"
	"github.com/plumb/plumb/internal/text/stem"
	"github.com/plumb/plumb/internal/text/words"
)

const (
	unknownWord   = 0 // the id of every word that a vocabulary lacks
	maxVocabulary = 30_000
	maxWordBytes  = 64
)

// A vocabulary is the words that have a vector, commonest first. It is the model's [ranker.Lexicon].
type vocabulary struct {
	words  []string  // by id
	rarity []float32 // by id: -ln of the share of training documents that hold the word
	stems  []string  // by id

	// slots is a hash table of ids, with unknownWord for a free slot. Unlike a
	// map, it is small enough to stay in the cache from one article to the next.
	slots [1 << 16]uint16
	seed  maphash.Seed
}

func newVocabulary(list []string, rarity []float32) *vocabulary {
	v := &vocabulary{words: list, rarity: rarity, stems: make([]string, len(list)), seed: maphash.MakeSeed()}
	for id, word := range list {
		*v.slot([]byte(word)), v.stems[id] = uint16(id), stemOf(word)
	}
	return v
}

// slot returns the slot that holds the id of word, or else the free one that would.
func (v *vocabulary) slot(word []byte) *uint16 {
	i := uint16(maphash.Bytes(v.seed, word))
	for v.slots[i] != unknownWord && v.words[v.slots[i]] != string(word) {
		i++
	}
	return &v.slots[i]
}

func (v *vocabulary) Rows() int              { return len(v.words) }
func (v *vocabulary) Gap(text string) string { return text }

func (v *vocabulary) LookUp(s *words.Scanner) ranker.Entry {
	id := *v.slot(s.Bytes())
	entry := ranker.Entry{Row: int32(id), Rarity: v.rarity[id], Letters: len(s.Bytes()), Stem: v.stems[id]}
	if id == unknownWord {
		entry.Stem = stemOf(s.String())
	}
	return entry
}

// hidden returns the chance that training makes a term unknown, which is highest for
// rare ones. Their vectors would otherwise tell the network which document it is reading.
func (v *vocabulary) hidden() func(rarity float32) float64 {
	const always = 0.1 // the share of terms that is hidden however common they are
	logDocuments := v.rarity[unknownWord]
	// A term that this many documents hold is hidden half of the time besides.
	evenOdds := 0.75 * math.Exp(float64(logDocuments)/2)
	return func(rarity float32) float64 {
		holders := math.Exp(float64(logDocuments - rarity))
		return always + evenOdds/(evenOdds+holders)
	}
}

func ln(n int) float32 { return float32(math.Log(float64(n))) }

// stemOf returns the form under which ROUGE matches a word.
func stemOf(word string) string {
	if len(word) < 4 || utf8.RuneCountInString(word) != len(word) {
		return word
	}
	return stem.Perl(word)
}

// countVocabulary keeps the words that several of the documents hold.
func countVocabulary(ctx context.Context, samples []extractive.Sample) (*vocabulary, error) {
	type tally struct{ documents, last int }
	tallies := map[string]*tally{}
	var scanner words.Scanner
	for i, s := range samples {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, sentence := range s.Document.Sentences {
			for scanner.Reset(sentence.Text); scanner.Next(); {
				switch t := tallies[string(scanner.Bytes())]; {
				case t == nil:
					tallies[string(scanner.Bytes())] = &tally{documents: 1, last: i}
				case t.last != i:
					t.documents, t.last = t.documents+1, i
				}
			}
		}
	}

	// A vector that few documents train only helps to learn those by heart.
	const minDocuments = 5
	maps.DeleteFunc(tallies, func(word string, t *tally) bool { return t.documents < minDocuments || len(word) > maxWordBytes })
	ranked := slices.SortedFunc(maps.Keys(tallies), func(a, b string) int {
		return cmp.Or(tallies[b].documents-tallies[a].documents, strings.Compare(a, b))
	})
	list, rarity := []string{""}, []float32{ln(len(samples))}
	for _, word := range ranked[:min(len(ranked), maxVocabulary-1)] {
		list, rarity = append(list, word), append(rarity, ln(len(samples))-ln(tallies[word].documents))
	}
	return newVocabulary(list, rarity), nil
}
