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
	"context"
	"io"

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
type Model struct{ net *textnet.Net[layers] }

var architecture = textnet.Kind[layers]{
	Name: "banditsum", Format: store.Format{Kind: "BanditSum model", Version: 1}, LayOut: layOut,
	Defaults: textnet.Config{Hidden: 200, EmbeddingSize: 100, Vocabulary: 50_000, MaxSentences: 100, MaxWords: 80},
}

// Defaults returns the settings of `plumb train banditsum`: the paper's sizes with
// WordCounts, and [extractive.DefaultTrainOptions] with the KL loss.
func Defaults() (Config, extractive.TrainOptions) {
	c, opts := Config(architecture.Defaults), extractive.DefaultTrainOptions()
	c.WordCounts, c.Seed, opts.MaxSentences, opts.Auxiliary = true, opts.Seed, c.MaxSentences, extractive.KL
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

// Affinities implements [extractive.Policy].
func (m *Model) Affinities(ctx context.Context, doc extractive.Document) ([]float32, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	affinities := make([]float32, len(doc.Sentences))
	if len(affinities) > 0 {
		p := m.net.Start(doc, false)
		defer m.net.Finish(p)
		copy(affinities, m.net.Layers.affinities(p).Data)
	}
	return affinities, nil
}

// Parameters implements [extractive.Learner].
func (m *Model) Parameters() []*extractive.Parameters { return m.net.Parameters() }

// Learn implements [extractive.Learner].
func (m *Model) Learn(e *extractive.Episode) error {
	p := m.net.Start(e.Document, true)
	defer m.net.Finish(p)
	affinities := m.net.Layers.affinities(p)
	copy(affinities.Grad.Data, e.Gradient(affinities.Data))
	p.Backward()
	return nil
}
