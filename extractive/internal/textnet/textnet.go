// Package textnet is what the neural summarizers have in common: a vocabulary
// with its embeddings, the weights of the layers above them, and their file.
package textnet

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/file/store"
	"github.com/plumb/plumb/internal/train/nn"
)

// Sizes are the sizes of a network, and of what it reads of a document.
type Sizes struct {
	Hidden        int `json:"hidden"`
	EmbeddingSize int `json:"embedding_size"`
	Vocabulary    int `json:"vocabulary"`
	MaxSentences  int `json:"max_sentences"`
	MaxWords      int `json:"max_words"`
	// WordCounts adds to a word's embedding one for how often the document uses it.
	WordCounts bool `json:"word_counts,omitempty"`
}

// tags returns how many rows of the embedding table, at its end, stand for counts.
func (s Sizes) tags() int {
	if s.WordCounts {
		return len(countClasses) + 1
	}
	return 0
}

// tableSize returns the number of values in the embeddings of so many known words.
func (s Sizes) tableSize(known int) int { return (1 + known + s.tags()) * s.EmbeddingSize }

const (
	maxWidth      = 1 << 10
	maxLength     = 1 << 12
	maxVocabulary = 1 << 20
	maxTable      = 1 << 25 // values in the embedding table
	maxStates     = 1 << 23 // values of one layer over one document
)

// validate reports the first size that is out of range.
func (s Sizes) validate() error {
	for _, size := range []struct {
		name       string
		value, max int
	}{
		{"hidden size", s.Hidden, maxWidth},
		{"embedding size", s.EmbeddingSize, maxWidth},
		{"vocabulary size", s.Vocabulary, maxVocabulary},
		{"sentence limit", s.MaxSentences, maxLength},
		{"word limit", s.MaxWords, maxLength},
	} {
		if size.value < 1 || size.value > size.max {
			return fmt.Errorf("%s is %d, want 1 to %d", size.name, size.value, size.max)
		}
	}
	if s.Vocabulary*s.EmbeddingSize > maxTable {
		return fmt.Errorf("%d embeddings of size %d are over the limit of %d values", s.Vocabulary, s.EmbeddingSize, maxTable)
	}
	if width := max(s.Hidden, s.EmbeddingSize); s.MaxSentences*s.MaxWords > maxStates/width {
		return fmt.Errorf("%d sentences of %d words at %d units are over the limit of %d values", s.MaxSentences, s.MaxWords, width, maxStates)
	}
	return nil
}

// A Net holds everything that a model has learned.
type Net struct {
	Sizes
	table, layers nn.Block
	vocabulary    vocabulary
}

// New returns a Net with random weights, whose vocabulary is the commonest words
// of the samples. It calls layOut, with valid sizes, to place the layers.
func New(sizes Sizes, layOut func(Sizes) *nn.Layout, samples []extractive.Sample, seed uint64) (*Net, error) {
	if err := sizes.validate(); err != nil {
		return nil, err
	}
	list := commonest(samples, sizes.Vocabulary)
	if len(list) == 0 {
		return nil, errors.New("the samples have no words to make a vocabulary of")
	}
	rng := rand.New(rand.NewPCG(seed, 0))
	layers := layOut(sizes).Random(rng)
	table := make([]float32, sizes.tableSize(len(list)))
	for i := range table {
		table[i] = float32(embeddingSpread * rng.NormFloat64())
	}
	return newNet(sizes, list, table, layers), nil
}

// embeddingSpread is the standard deviation of embeddings before training.
const embeddingSpread = 0.2

func newNet(sizes Sizes, list []string, table, layers []float32) *Net {
	return &Net{
		Sizes:      sizes,
		table:      nn.Block{Values: table, RowSize: sizes.EmbeddingSize},
		layers:     nn.Block{Values: layers},
		vocabulary: newVocabulary(list),
	}
}

// Parameters readies the Net for training.
func (n *Net) Parameters() (all []*extractive.Parameters) {
	for _, b := range []*nn.Block{&n.table, &n.layers} {
		if b.Gradient == nil {
			b.Gradient = make([]float32, len(b.Values))
		}
		all = append(all, (*extractive.Parameters)(b))
	}
	return all
}

// A Workspace is the memory for one document at a time. The zero value is ready.
type Workspace struct {
	nn.Pass
	Words nn.Lookup // a sequence a sentence
	Order nn.Batch  // the sentences as one sequence

	reader reader
}

// Embed starts a pass over the first MaxSentences of a document, and returns the
// rows that w.Words refers to.
func (n *Net) Embed(w *Workspace, doc extractive.Document) vec.Matrix {
	w.Weights, w.Gradient = n.layers.Values, n.layers.Gradient
	w.Reset()
	w.Words.Reset()
	sentences := doc.Sentences[:min(len(doc.Sentences), n.MaxSentences)]
	w.Words.Tags = n.tags()
	w.reader.read(&w.Words, n.vocabulary, sentences, n.MaxWords)
	w.Order.Chain(len(sentences))
	return w.Words.Forward(&w.Pass, vec.Dense(len(n.table.Values)/n.EmbeddingSize, n.EmbeddingSize, n.table.Values))
}

// EmbedBackward adds to the gradient of the embeddings, given that of Embed's rows.
func (n *Net) EmbedBackward(w *Workspace, dRows vec.Matrix) { w.Words.Backward(&n.table, dRows) }

// Save writes the Net to path, atomically.
func (n *Net) Save(format store.Format, path string) error {
	return format.Save(path,
		store.JSON("sizes", n.Sizes),
		store.JSON("words", n.vocabulary.words),
		store.Floats("embeddings", n.table.Values),
		store.Floats("layers", n.layers.Values))
}

// Decode returns the Net in a file. It calls layOut as New does.
func Decode(file *store.File, layOut func(Sizes) *nn.Layout) (*Net, error) {
	var sizes Sizes
	var list []string
	table, tableErr := file.Floats("embeddings")
	layers, layersErr := file.Floats("layers")
	if err := errors.Join(tableErr, layersErr, file.JSON("sizes", &sizes), file.JSON("words", &list)); err != nil {
		return nil, err
	}
	if err := sizes.validate(); err != nil {
		return nil, fmt.Errorf("%w: %w", store.ErrDamaged, err)
	}
	if len(list) > sizes.Vocabulary || len(table) != sizes.tableSize(len(list)) || len(layers) != layOut(sizes).Size() {
		return nil, fmt.Errorf("%w: its weights do not fit its sizes", store.ErrDamaged)
	}
	return newNet(sizes, list, table, layers), nil
}
