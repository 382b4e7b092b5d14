// Package textnet is what the neural summarizers have in common: a vocabulary
// with its embeddings, the weights of the layers above them, and their file.
package textnet

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/file/store"
	"github.com/plumb/plumb/internal/train/nn"
)

// Config is what the Config of each summarizer converts to.
type Config struct {
	Hidden, EmbeddingSize, Vocabulary, MaxSentences, MaxWords int
	Seed                                                      uint64
	WordCounts                                                bool
}

// A Kind is an architecture, whose layers are an L.
type Kind[L any] struct {
	Name     string // that its errors begin with
	Format   store.Format
	Defaults Config // for the sizes that are zero
	// LayOut places the layers, given valid sizes. Its order is part of the file format.
	LayOut func(*nn.Layout, Sizes) L
}

// A Net holds everything that a model has learned.
type Net[L any] struct {
	Sizes
	Layers L

	format         store.Format
	table, weights nn.Block
	vocabulary     vocabulary
	passes         sync.Pool
}

// New returns a Net with random weights, whose vocabulary is the commonest words of the samples.
func (k Kind[L]) New(samples []extractive.Sample, c Config) (*Net[L], error) {
	d := k.Defaults
	sizes := Sizes{
		cmp.Or(c.Hidden, d.Hidden), cmp.Or(c.EmbeddingSize, d.EmbeddingSize), cmp.Or(c.Vocabulary, d.Vocabulary),
		cmp.Or(c.MaxSentences, d.MaxSentences), cmp.Or(c.MaxWords, d.MaxWords), c.WordCounts,
	}
	if err := sizes.validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", k.Name, err)
	}
	list := commonest(samples, sizes.Vocabulary)
	if len(list) == 0 {
		return nil, fmt.Errorf("%s: the samples have no words to make a vocabulary of", k.Name)
	}
	n, layout := k.empty(sizes, list)
	rng := rand.New(rand.NewPCG(c.Seed, 0))
	n.weights.Values, n.table.Values = layout.Random(rng), make([]float32, sizes.tableSize(len(list)))
	for i := range n.table.Values {
		const spread = 0.2 // the standard deviation of embeddings before training
		n.table.Values[i] = float32(spread * rng.NormFloat64())
	}
	return n, nil
}

func (k Kind[L]) empty(sizes Sizes, list []string) (*Net[L], *nn.Layout) {
	layout := new(nn.Layout)
	n := &Net[L]{Sizes: sizes, Layers: k.LayOut(layout, sizes), format: k.Format, vocabulary: newVocabulary(list)}
	n.table.RowSize, n.passes.New = sizes.EmbeddingSize, func() any { return new(Pass) }
	return n, layout
}

// Parameters readies the Net for training.
func (n *Net[L]) Parameters() (all []*extractive.Parameters) {
	for _, b := range []*nn.Block{&n.table, &n.weights} {
		if b.Gradient == nil {
			b.Gradient = make([]float32, len(b.Values))
		}
		all = append(all, (*extractive.Parameters)(b))
	}
	return all
}

// A Pass is a trip through the network with one document.
type Pass struct {
	nn.Tape
	Words    nn.Lookup // a sequence a sentence
	Embedded nn.Node   // the rows that Words refers to
	Order    nn.Batch  // the sentences as one sequence

	reader reader
}

// Start embeds the first MaxSentences of a document, which must not be empty.
// With learn, the pass records. The caller hands it back to Finish.
func (n *Net[L]) Start(doc extractive.Document, learn bool) *Pass {
	p := n.passes.Get().(*Pass)
	p.Weights, p.Gradient = n.weights.Values, nil
	if learn {
		p.Gradient = n.weights.Gradient
	}
	p.Reset()
	p.Words.Reset()
	sentences := doc.Sentences[:min(len(doc.Sentences), n.MaxSentences)]
	p.Words.Tags = n.tags()
	p.reader.read(&p.Words, n.vocabulary, sentences, n.MaxWords)
	p.Order.Chain(len(sentences))
	p.Embedded = p.LookUp(&n.table, &p.Words)
	return p
}

// Finish keeps the memory of p for another document.
func (n *Net[L]) Finish(p *Pass) { n.passes.Put(p) }

// Save writes the Net to path, atomically.
func (n *Net[L]) Save(path string) error {
	return n.format.Save(path,
		store.JSON("sizes", n.Sizes),
		store.JSON("words", n.vocabulary.words),
		store.Floats("embeddings", n.table.Values),
		store.Floats("layers", n.weights.Values))
}

// Decode returns the Net in a file, given the results of the Format's Load or Read.
func (k Kind[L]) Decode(file *store.File, err error) (n *Net[L], _ error) {
	if err == nil {
		n, err = k.decode(file)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", k.Name, err)
	}
	return n, nil
}

func (k Kind[L]) decode(file *store.File) (*Net[L], error) {
	var sizes Sizes
	var list []string
	table, tableErr := file.Floats("embeddings")
	weights, weightsErr := file.Floats("layers")
	if err := errors.Join(tableErr, weightsErr, file.JSON("sizes", &sizes), file.JSON("words", &list)); err != nil {
		return nil, err
	}
	if err := sizes.validate(); err != nil {
		return nil, fmt.Errorf("%w: %w", store.ErrDamaged, err)
	}
	n, layout := k.empty(sizes, list)
	if len(list) > sizes.Vocabulary || len(table) != sizes.tableSize(len(list)) || len(weights) != layout.Size() {
		return nil, fmt.Errorf("%w: its weights do not fit its sizes", store.ErrDamaged)
	}
	n.table.Values, n.weights.Values = table, weights
	return n, nil
}
