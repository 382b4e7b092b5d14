// Package rnes is the extractive summarizer of Wu and Hu, "Learning to Extract
// Coherent Summary via Deep Reinforcement Learning" (2018), without its
// coherence reward.
//
// Convolutions turn each sentence into a vector, and a bidirectional GRU reads
// those in order. The model then walks through the document and takes or skips
// each sentence, knowing what it has taken so far.
//
// Train a [Model] with [extractive.Train], with some SupervisedEpochs before
// the reinforced ones, and use it with [extractive.Summarize].
//
// It differs from the authors' code in that padding is zeros, there is no
// dropout, labels and returns come from the trainer's reward, and the mean
// reward of a document's sampled walks serves as a baseline. Those walks also
// take a fixed number of sentences, unless [extractive.TrainOptions] ask for
// FreeLength: from tens of thousands of documents, free walks do not learn to
// beat the lead.
package rnes

import (
	"cmp"
	"fmt"
	"io"
	"sync"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/textnet"
	"github.com/plumb/plumb/internal/file/store"
)

// Config gives the sizes of a new model. The zero value is the paper's network.
type Config struct {
	Hidden        int // units of the GRU, each way, to which the other layers are scaled; 0 means 256, and the limit is 1,024
	EmbeddingSize int // 0 means 128, and the limit is 1,024
	Vocabulary    int // how many of the commonest words get an embedding; 0 means 150,000
	MaxSentences  int // later sentences are never taken; 0 means 80
	MaxWords      int // later words of a sentence are not read; 0 means 50
	Seed          uint64

	// WordCounts adds to each word's embedding a second, for how often the
	// document uses the word. The paper has no such input. It helps where there
	// are few samples or no pretrained vectors.
	WordCounts bool
}

// A Model is an [extractive.Selector] and an [extractive.Learner]. Goroutines may
// share it, except while it is being trained or reading vectors.
type Model struct {
	net        *textnet.Net
	layers     layers
	workspaces sync.Pool
}

var format = store.Format{Kind: "RNES model", Version: 1}

// New returns an untrained model whose vocabulary comes from the samples' documents.
func New(samples []extractive.Sample, c Config) (*Model, error) {
	sizes := textnet.Sizes{
		Hidden:        cmp.Or(c.Hidden, 256),
		EmbeddingSize: cmp.Or(c.EmbeddingSize, 128),
		Vocabulary:    cmp.Or(c.Vocabulary, 150_000),
		MaxSentences:  cmp.Or(c.MaxSentences, 80),
		MaxWords:      cmp.Or(c.MaxWords, 50),
		WordCounts:    c.WordCounts,
	}
	m := new(Model)
	var err error
	if m.net, err = textnet.New(sizes, m.layers.layOut, samples, c.Seed); err != nil {
		return nil, fmt.Errorf("rnes: %w", err)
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
		return nil, fmt.Errorf("rnes: %w", err)
	}
	return m, nil
}

// Save writes the model to path, atomically, with a version and a checksum.
func (m *Model) Save(path string) error { return m.net.Save(format, path) }

// ReadVectors sets the embeddings from text in GloVe's format, and returns how
// many words of the vocabulary it found. The others become zero. On an error
// the model is unchanged.
func (m *Model) ReadVectors(r io.Reader) (int, error) { return m.net.ReadVectors(r) }

func (m *Model) workspace() *workspace {
	if w, ok := m.workspaces.Get().(*workspace); ok {
		return w
	}
	return new(workspace)
}
