package textnet

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/train/nn"
)

var small = Sizes{Hidden: 1, EmbeddingSize: 2, Vocabulary: 3, MaxSentences: 4, MaxWords: 4}

func smallNet(s Sizes) (*Net[int], error) {
	samples := []extractive.Sample{{Document: extractive.FromLines("The dog saw the cat.\nThe dog ran, at last.")}}
	kind := Kind[int]{LayOut: func(*nn.Layout, Sizes) int { return 0 }}
	return kind.New(samples, Config{s.Hidden, s.EmbeddingSize, s.Vocabulary, s.MaxSentences, s.MaxWords, 1, s.WordCounts})
}

func TestVocabulary(t *testing.T) {
	n, _ := smallNet(small)
	if want := []string{"the", "dog", "at"}; !slices.Equal(n.vocabulary.words, want) {
		t.Errorf("words %q, want %q", n.vocabulary.words, want)
	}
}

func TestEmbed(t *testing.T) {
	const text = "DOG, the cat at the\n?!\ndog cow cat cat\ndog dog\ndog past the limit"
	for counts, want := range map[bool][]float32{
		false: {2, 1, 0, 3},        // dog, the, unknown, at
		true:  {302, 1, 200, 3, 0}, // dog four times, the once, cat three times, at, and unknown words once
	} {
		sizes := small
		sizes.WordCounts = counts
		n, _ := smallNet(sizes)
		for row := range 4 {
			n.table.Values[2*row] = float32(row)
		}
		for class := range n.tags() {
			n.table.Values[2*(4+class)] = float32(100 * class)
		}
		for range 2 { // nothing carries over from one document to the next
			p := n.Start(extractive.FromLines(text), false)
			rows := p.Embedded
			var got []float32
			for i := range rows.Rows {
				got = append(got, rows.Row(i)[0])
			}
			n.Finish(p)
			if !slices.Equal(got, want) {
				t.Errorf("word counts %v: distinct embeddings %v, want %v", counts, got, want)
			}
		}
	}
}

func TestSizesAreLimited(t *testing.T) {
	for phrase, sizes := range map[string]Sizes{
		"hidden size is -1":      {-1, 2, 3, 4, 4, false},
		"embedding size is 1025": {1, 1025, 3, 4, 4, false},
		"1048576 embeddings":     {1, 1024, 1 << 20, 4, 4, false},
		"4096 sentences":         {1024, 2, 3, 4096, 4096, false},
	} {
		if _, err := smallNet(sizes); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("error %v, want one with %q", err, phrase)
		}
	}
}

var vectorFiles = map[string]string{
	"GloVe":    "the 1 2\nhorse 9 9\ndog 3e0 -4\n",
	"word2vec": "3 2\nThe 1 2 \nthe 7 7 \ndog 3 -4 \n",
	"Windows":  "\uFEFFthe 1 2\r\n\r\ndog 3 -4",
	"phrases":  "at home 5 5\nthe 1 2\ndog 3 -4\n",
	"indented": "  the 1 2\n\tdog 3 -4\n",
	"tabs":     "the\t1\t2\ndog\t3 -4\n",
}

func TestReadVectors(t *testing.T) {
	for name, text := range vectorFiles {
		n, _ := smallNet(small)
		found, err := n.ReadVectors(strings.NewReader(text))
		if want := []float32{0, 0, 1, 2, 3, -4, 0, 0}; err != nil || found != 2 || !slices.Equal(n.table.Values, want) {
			t.Errorf("%s: found %d, error %v, table %v", name, found, err, n.table.Values)
		}
	}
}

func TestBadVectorsChangeNothing(t *testing.T) {
	for text, phrase := range map[string]string{
		"dog 1 2\nthe 1 2 3\n":    `2: "the" has 3 values, but the embedding size is 2`,
		"3 2\nthe 1 2\ndog 3 4\n": "cut short",
		"the 1 NaN\n":             "not a finite number",
		"the 1 1e99\n":            "not a finite number",
		"horse 1 2\n":             "no line starts with a word",
		"":                        "no line starts with a word",
	} {
		n, _ := smallNet(small)
		before := slices.Clone(n.table.Values)
		if _, err := n.ReadVectors(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), phrase) || !slices.Equal(n.table.Values, before) {
			t.Errorf("%q: error %v, want one with %q and the same table", text, err, phrase)
		}
	}
}

func FuzzReadVectors(f *testing.F) {
	for _, text := range vectorFiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		n, _ := smallNet(small)
		found, err := n.ReadVectors(strings.NewReader(text))
		if (err == nil) != (found > 0) || found > small.Vocabulary {
			t.Errorf("found %d, error %v", found, err)
		}
		for _, v := range n.table.Values {
			if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
				t.Errorf("table %v", n.table.Values)
			}
		}
	})
}
