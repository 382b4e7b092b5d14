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
	"context"
	"io"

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
type Model struct{ net *textnet.Net[layers] }

var architecture = textnet.Kind[layers]{
	Name: "rnes", Format: store.Format{Kind: "RNES model", Version: 1}, LayOut: layOut,
	Defaults: textnet.Config{Hidden: 256, EmbeddingSize: 128, Vocabulary: 150_000, MaxSentences: 80, MaxWords: 50},
}

// Defaults returns the settings of `plumb train rnes`: the paper's sizes with
// WordCounts, and [extractive.DefaultTrainOptions] with a first epoch on labels.
func Defaults() (Config, extractive.TrainOptions) {
	c, opts := Config(architecture.Defaults), extractive.DefaultTrainOptions()
	c.WordCounts, c.Seed, opts.MaxSentences, opts.SupervisedEpochs = true, opts.Seed, c.MaxSentences, 1
	return c, opts
}

// New returns an untrained model whose vocabulary comes from the samples' documents.
func New(samples []extractive.Sample, c Config) (*Model, error) {
	return modelOf(architecture.New(samples, textnet.Config(c)))
}

// Load reads the model that [Model.Save] wrote to path.
func Load(path string) (*Model, error) {
	return modelOf(architecture.Decode(architecture.Format.Load(path)))
}

// Read is [Load] for a file that is open or embedded. It reads at most 1 GiB.
func Read(r io.Reader) (*Model, error) {
	return modelOf(architecture.Decode(architecture.Format.Read(r)))
}

func modelOf(net *textnet.Net[layers], err error) (*Model, error) {
	if err != nil {
		return nil, err
	}
	return &Model{net}, nil
}

// Save writes the model to path, atomically, with a version and a checksum.
func (m *Model) Save(path string) error { return m.net.Save(path) }

// ReadVectors sets the embeddings from text in GloVe's format, and returns how
// many words of the vocabulary it found. The others become zero. On an error
// the model is unchanged.
func (m *Model) ReadVectors(r io.Reader) (int, error) { return m.net.ReadVectors(r) }

// EmbedWords sets the embeddings from the vectors that an encoder gives the words of
// the vocabulary, reduced to their principal components. On an error the model is unchanged.
func (m *Model) EmbedWords(ctx context.Context, encoder extractive.Embedder) error {
	return m.net.EmbedWords(ctx, encoder)
}
