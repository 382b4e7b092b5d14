package news

import (
	"cmp"
	"context"
	"encoding/binary"
	"hash/maphash"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/embedding"
	"github.com/plumb/plumb/extractive/internal/ranker"
	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/text/stem"
	"github.com/plumb/plumb/internal/text/words"
)

const (
	unknownWord   = 0      // the id of every word that a vocabulary lacks
	newWords      = 30_000 // the most that one training learns
	maxVocabulary = 48_000
	maxWordBytes  = 64
)

// A vocabulary is the words that have a vector, commonest first. It is the model's [ranker.Lexicon].
type vocabulary struct {
	words  []string  // by id
	rarity []float32 // by id: -ln of the share of training documents that hold the word

	// Most of a look-up's time goes in missing the cache. So slots is a hash table of
	// places in records, with 0 for a free slot, and a record has all that is known of a word:
	// the lengths of the word and of its stem, its id, its rarity, and then the two.
	slots   [1 << 16]uint32
	records string
	seed    maphash.Seed
}

const recordHead = 1 + 1 + 2 + 4

// newVocabulary takes words of at most maxWordBytes.
func newVocabulary(list []string, rarity []float32) *vocabulary {
	v := &vocabulary{words: list, rarity: rarity, seed: maphash.MakeSeed()}
	var records strings.Builder
	for id, word := range list {
		stem, place := stemOf(word), records.Len()
		head := [recordHead]byte{byte(len(word)), byte(len(stem))}
		binary.LittleEndian.PutUint16(head[2:], uint16(id))
		binary.LittleEndian.PutUint32(head[4:], math.Float32bits(rarity[id]))
		records.Write(head[:])
		records.WriteString(word)
		records.WriteString(stem)
		v.records = records.String()
		*v.slot([]byte(word)) = uint32(place)
	}
	return v
}

// slot returns the slot that holds the place of word, or else the free one that would.
func (v *vocabulary) slot(word []byte) *uint32 {
	for i := uint16(maphash.Bytes(v.seed, word)); ; i++ {
		if record := v.records[v.slots[i]:]; v.slots[i] == 0 || record[recordHead:][:record[0]] == string(word) {
			return &v.slots[i]
		}
	}
}

func (v *vocabulary) Rows() int              { return len(v.words) }
func (v *vocabulary) Gap(text string) string { return text }

func (v *vocabulary) LookUp(s *words.Scanner) ranker.Entry {
	record := v.records[*v.slot(s.Bytes()):] // the first is the unknown word's
	head := []byte(record[:recordHead])
	entry := ranker.Entry{
		Row: int32(binary.LittleEndian.Uint16(head[2:])), Rarity: math.Float32frombits(binary.LittleEndian.Uint32(head[4:])),
		Letters: len(s.Bytes()), Stem: record[recordHead+int(head[0]):][:head[1]],
	}
	if entry.Row == unknownWord {
		entry.Stem = stemOf(s.String())
	}
	return entry
}

// hidden returns the chances that training makes a term unknown, which are highest for
// rare ones. Their vectors would otherwise tell the network which document it is reading.
func (v *vocabulary) hidden() func(rarity float32) (own, both float64) {
	const always = 0.1 // the share of terms that is hidden however common they are
	logDocuments := v.rarity[unknownWord]
	// A term that this many documents hold is hidden half of the time besides.
	evenOdds := 0.75 * math.Exp(float64(logDocuments)/2)
	return func(rarity float32) (own, both float64) {
		holders := math.Exp(float64(logDocuments - rarity))
		return always + evenOdds/(evenOdds+holders), always
	}
}

// pretrained returns a row for each word, and zeros for the unknown one.
func (v *vocabulary) pretrained(ctx context.Context, embedder extractive.Embedder) (vec.Matrix, error) {
	const size, spread = 192, 0.1
	if len(v.words) == 1 {
		return vec.Matrix{}, nil
	}
	known, err := embedding.Principal(ctx, embedder, v.words[1:], size)
	if err != nil {
		return vec.Matrix{}, err
	}
	vec.Affine(known.Data, known.Data, spread, 0)
	return vec.Dense(len(v.words), known.Cols, append(make([]float32, known.Cols), known.Data...)), nil
}

func ln(n int) float32 { return float32(math.Log(float64(n))) }

// stemOf returns the form under which ROUGE matches a word.
func stemOf(word string) string {
	if len(word) < 4 || utf8.RuneCountInString(word) != len(word) {
		return word
	}
	return stem.Perl(word)
}

// extended returns a vocabulary with the words of v, if that is not nil, and then those that several
// of the documents hold, commonest first. A document that is in several samples counts once.
func (v *vocabulary) extended(ctx context.Context, samples []extractive.Sample) (*vocabulary, error) {
	holders, documents, err := countHolders(ctx, samples)
	if err != nil {
		return nil, err
	}
	list, rarity := []string{""}, []float32{ln(documents)}
	if v != nil {
		list, rarity = slices.Clone(v.words), slices.Clone(v.rarity)
	}
	for _, word := range list {
		delete(holders, word)
	}
	// A vector that few documents train only helps to learn those by heart.
	const minDocuments = 5
	maps.DeleteFunc(holders, func(word string, n int) bool { return n < minDocuments || len(word) > maxWordBytes })
	ranked := slices.SortedFunc(maps.Keys(holders), func(a, b string) int {
		return cmp.Or(holders[b]-holders[a], strings.Compare(a, b))
	})
	for _, word := range ranked[:min(len(ranked), newWords-1, maxVocabulary-len(list))] {
		list = append(list, word)
		rarity = append(rarity, ln(documents)-ln(holders[word]))
	}
	return newVocabulary(list, rarity), nil
}

// countHolders returns how many documents hold each word, and how many documents there are.
func countHolders(ctx context.Context, samples []extractive.Sample) (map[string]int, int, error) {
	type tally struct{ documents, last int }
	tallies := map[string]*tally{}
	counted := map[*extractive.Sentence]bool{}
	var scanner words.Scanner
	for i, s := range samples {
		if err := ctx.Err(); err != nil {
			return nil, 0, err
		}
		if counted[&s.Document.Sentences[0]] {
			continue
		}
		counted[&s.Document.Sentences[0]] = true
		for _, sentence := range s.Document.Sentences {
			for scanner.Reset(sentence.Text); scanner.Next(); {
				switch t := tallies[string(scanner.Bytes())]; {
				case t == nil:
					tallies[string(scanner.Bytes())] = &tally{documents: 1, last: i}
				case t.last != i:
					t.documents++
					t.last = i
				}
			}
		}
	}
	holders := make(map[string]int, len(tallies))
	for word, t := range tallies {
		holders[word] = t.documents
	}
	return holders, len(counted), nil
}

// Knows reports whether a word, in any case, is in the model's vocabulary.
func (m *Model) Knows(word string) bool {
	return m != nil && m.vocabulary != nil && *m.vocabulary.slot([]byte(strings.ToLower(word))) != 0
}
