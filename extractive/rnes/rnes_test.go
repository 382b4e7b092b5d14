package rnes

import (
	"strings"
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
	Stored: []int{5, 6, 7}, StoredAffinity: 0.380437,
}

func TestModel(t *testing.T) { kind.Run(t) }

func FuzzRead(f *testing.F) { kind.Fuzz(f) }

func TestLearnsContent(t *testing.T) {
	// Under ROUGE an untrained free walker first learns to take everything, which is why
	// RNES starts on labels. This reward charges for each sentence.
	charging := func(s extractive.Sample) extractive.Reward {
		return func(indices []int) float64 {
			marked := strings.Count(s.Document.Text(indices), "notably")
			return float64(marked)/3 - float64(len(indices))/8
		}
	}
	for name, opts := range map[string]extractive.TrainOptions{
		"supervised":           {SupervisedEpochs: 2},
		"reinforced":           {},
		"reinforced, and free": {Reward: charging, FreeLength: true},
	} {
		opts.Schedule = shuffle.Schedule{{Epochs: 2}}
		if margin := kind.Margin(t, opts); margin < 0.4 {
			t.Errorf("%s: %.2f over the lead", name, margin)
		}
	}
}
