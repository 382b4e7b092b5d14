package banditsum

import (
	"testing"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/modeltest"
	"github.com/plumb/plumb/shuffle"
)

var kind = modeltest.Kind[*Model]{
	New: func(samples []extractive.Sample) (*Model, error) {
		return New(samples, Config{Hidden: 8, EmbeddingSize: 8, Vocabulary: 20, MaxSentences: 10, MaxWords: 5, WordCounts: true})
	},
	Load: Load, Read: Read, Format: architecture.Format,
	Stored: []int{1, 3, 6}, StoredAffinity: 0.032374,
}

func TestModel(t *testing.T) { kind.Run(t) }

func FuzzRead(f *testing.F) { kind.Fuzz(f) }

func TestLearnsContent(t *testing.T) {
	for name, loss := range map[string]extractive.Loss{"plain": nil, "KL": extractive.KL} {
		if margin := kind.Margin(t, extractive.TrainOptions{Schedule: shuffle.Schedule{{Epochs: 2}}, Auxiliary: loss}); margin < 0.4 {
			t.Errorf("%s: %.2f over the lead", name, margin)
		}
	}
}

func TestPapersSize(t *testing.T) {
	m, err := New([]extractive.Sample{{Document: extractive.Split("A word.")}}, Config{})
	if err != nil {
		t.Fatal(err)
	}
	// The authors' network has a second bias for each gate of its six LSTMs.
	if got, want := len(m.Parameters()[1].Values), 2_449_801-6*4*200; got != want {
		t.Errorf("%d weights outside the embeddings, want %d", got, want)
	}
}
