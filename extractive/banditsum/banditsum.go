// Package banditsum is the extractive summarizer of Dong et al., "BanditSum:
// Extractive Summarization as a Contextual Bandit" (2018), in the form that the
// lead-bias paper trained.
//
// A bidirectional LSTM reads each sentence, and the mean of its states stands
// for the sentence. Two more read those vectors in order. A small network turns
// each of their states into an affinity. Unlike the authors' code, no LSTM runs
// over padding.
//
// Train a [Model] with [extractive.Train], and use it with [extractive.Summarize].
package banditsum

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/textnet"
	"github.com/plumb/plumb/internal/file/store"
)

// Config gives the sizes of a new model. The zero value is the paper's network.
type Config struct {
	Hidden        int // units of each LSTM, each way; 0 means 200, and the limit is 1,024
	EmbeddingSize int // 0 means 100, and the limit is 1,024
	Vocabulary    int // how many of the commonest words get an embedding; 0 means 50,000
	MaxSentences  int // later sentences get an affinity of zero; 0 means 100
	MaxWords      int // later words of a sentence are not read; 0 means 80
	Seed          uint64

	// WordCounts adds to each word's embedding a second, for how often the
	// document uses the word. The paper has no such input. It helps where there
	// are few samples or no pretrained vectors.
	WordCounts bool
}

// A Model is an [extractive.Learner]. Goroutines may share it, except while it is
// being trained or reading vectors.
type Model struct {
	net        *textnet.Net
	layers     layers
	workspaces sync.Pool
}

var format = store.Format{Kind: "BanditSum model", Version: 1}

// New returns an untrained model whose vocabulary comes from the samples' documents.
func New(samples []extractive.Sample, c Config) (*Model, error) {
	sizes := textnet.Sizes{
		Hidden:        cmp.Or(c.Hidden, 200),
		EmbeddingSize: cmp.Or(c.EmbeddingSize, 100),
		Vocabulary:    cmp.Or(c.Vocabulary, 50_000),
		MaxSentences:  cmp.Or(c.MaxSentences, 100),
		MaxWords:      cmp.Or(c.MaxWords, 80),
		WordCounts:    c.WordCounts,
	}
	m := new(Model)
	var err error
	if m.net, err = textnet.New(sizes, m.layers.layOut, samples, c.Seed); err != nil {
		return nil, fmt.Errorf("banditsum: %w", err)
	}
	return m, nil
}

// Load reads the model that [Model.Save] wrote to path.
func Load(path string) (*Model, error) { return decode(format.Load(path)) }

// Read is [Load] for a file that is open or embedded. It reads at most 1 GiB.
func Read(r io.Reader) (*Model, error) { return decode(format.Read(r)) }

func decode(file *store.File, err error) (*Model, error) {
	m := new(Model)
	if err == nil {
		m.net, err = textnet.Decode(file, m.layers.layOut)
	}
	if err != nil {
		return nil, fmt.Errorf("banditsum: %w", err)
	}
	return m, nil
}

// Save writes the model to path, atomically, with a version and a checksum.
func (m *Model) Save(path string) error { return m.net.Save(format, path) }

// ReadVectors sets the embeddings from text in GloVe's format, and returns how
// many words of the vocabulary it found. The others become zero. On an error
// the model is unchanged.
func (m *Model) ReadVectors(r io.Reader) (int, error) { return m.net.ReadVectors(r) }

// Affinities implements [extractive.Policy].
func (m *Model) Affinities(ctx context.Context, doc extractive.Document) ([]float32, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	affinities := make([]float32, len(doc.Sentences))
	if len(affinities) > 0 {
		w := m.workspace()
		defer m.workspaces.Put(w)
		copy(affinities, m.forward(w, doc))
	}
	return affinities, nil
}

// Parameters implements [extractive.Learner].
func (m *Model) Parameters() []*extractive.Parameters { return m.net.Parameters() }

// Learn implements [extractive.Learner].
func (m *Model) Learn(e *extractive.Episode) error {
	w := m.workspace()
	defer m.workspaces.Put(w)
	m.backward(w, e.Gradient(m.forward(w, e.Document)))
	return nil
}

func (m *Model) workspace() *workspace {
	if w, ok := m.workspaces.Get().(*workspace); ok {
		return w
	}
	return new(workspace)
}
