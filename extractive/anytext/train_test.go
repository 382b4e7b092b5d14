package anytext

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/rankertest"
	"github.com/plumb/plumb/extractive/internal/toy"
	"github.com/plumb/plumb/internal/text/words"
	"github.com/plumb/plumb/shuffle"
)

func TestTrainFindsTheMarkedSentences(t *testing.T) {
	if testing.Short() {
		t.Skip("slow without vector instructions")
	}
	_, report, err := Train(t.Context(), append(toy.Marked(200, 1), extractive.Sample{}), TrainOptions{})
	if err != nil || report.Trained != 180 || report.HeldOut != 20 || report.Skipped != 1 || report.Reward < 0.95 || report.LeadReward > 0.6 {
		t.Errorf("report %+v, error %v", report, err)
	}
}

func TestTrainResumes(t *testing.T) {
	rankertest.Resumes(t, func(ctx context.Context, samples []extractive.Sample, checkpoint string, progress func(int, int), path string) error {
		m, _, err := Train(ctx, samples, TrainOptions{Schedule: shuffle.Schedule{{Epochs: 3}}, Disguise: true, Checkpoint: checkpoint, Progress: progress})
		if err != nil {
			return err
		}
		return m.Save(path)
	})
}

func TestADisguiseKeepsWhatTheReferenceShares(t *testing.T) {
	const shared = "Engineers repaired the harbour wall, at 1200 pounds."
	plain := extractive.Sample{Document: extractive.FromSentences([]string{"Nothing else happened.", shared}), Reference: shared}
	rng := rand.New(rand.NewPCG(1, 1))
	for range 20 {
		inflected, unspaced := respell(plain, inflection(rng)), respell(plain, ideographs(rng))
		for _, s := range []extractive.Sample{inflected, unspaced} {
			if s.Document.Sentences[1].Text != s.Reference || !strings.Contains(s.Reference, "1200") || !strings.Contains(s.Reference, ",") {
				t.Fatalf("the sentence is %q and the reference %q", s.Document.Sentences[1].Text, s.Reference)
			}
		}
		if got := stems(inflected.Reference); !slices.Contains(got, "engin") || !slices.Contains(got, "harbo") {
			t.Errorf("%q has the stems %q", inflected.Reference, got)
		}
		if text := unspaced.Document.Sentences[0].Text; strings.Contains(text, " ") || words.Count(text) != 2+2+3 {
			t.Errorf("three words became %q", text)
		}
	}
}

func TestOnlyAnOpeningThatSumsUpBecomesTheReference(t *testing.T) {
	const reference = "The ferry to Skarra Island will close for six months.\nRepairs cost millions."
	padded := extractive.Sample{Document: ferry(), Reference: reference}
	if got := behead(padded); got.Reference != reference {
		t.Errorf("the reference became %q", got.Reference)
	}
	padded.Document.Sentences = padded.Document.Sentences[1:]
	if got := behead(padded); got.Reference != padded.Document.Text([]int{0}) || !slices.Equal(got.Document.Sentences, padded.Document.Sentences[1:]) {
		t.Errorf("the reference is %q, of %d sentences", got.Reference, len(got.Document.Sentences))
	}
}
