package extractive_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/toy"
	"github.com/plumb/plumb/internal/file/store"
	"github.com/plumb/plumb/shuffle"
)

// resumable is a run of 72 steps that uses every kind of state.
func resumable(checkpoint string) ([]extractive.Sample, extractive.TrainOptions) {
	return append(toy.Marked(23, 1), extractive.Sample{}), extractive.TrainOptions{
		Schedule:   shuffle.Schedule{{Perturbation: shuffle.Random, Epochs: 2}, {Perturbation: shuffle.InsertLead3, Epochs: 1}},
		Auxiliary:  extractive.KL,
		Momentum:   0.5,
		Average:    64,
		Validation: toy.Marked(3, 2),
		Interval:   10,
		Checkpoint: checkpoint,
	}
}

type trained struct {
	Result  extractive.TrainResult
	Weights []float32
}

func finish(t *testing.T, checkpoint string) trained {
	t.Helper()
	m := markedModel()
	samples, opts := resumable(checkpoint)
	return trained{mustTrain(t, m, samples, opts), m.weights.Values}
}

func TestResumingGivesTheSameResult(t *testing.T) {
	want := finish(t, "")
	crash := errors.New("crash")
	for _, stop := range []int{1, 10, 23, 33, 46, 69} { // in updates; the tenth is followed by a validation
		for _, failure := range []error{context.Canceled, crash} {
			path := filepath.Join(t.TempDir(), "run")
			ctx, cancel := context.WithCancel(t.Context())
			m, updates := markedModel(), 0
			stopping := spy{m, func(e *extractive.Episode) error {
				if updates++; updates == stop {
					if errors.Is(failure, crash) {
						return crash
					}
					cancel()
				}
				return m.Learn(e)
			}}
			samples, opts := resumable(path)
			_, err := extractive.Train(ctx, stopping, samples, opts)
			cancel()
			if !errors.Is(err, failure) {
				t.Fatalf("stopping at %d: error %v, want %v", stop, err, failure)
			}
			for range 2 { // the second finds the run complete
				if diff := cmp.Diff(want, finish(t, path)); diff != "" {
					t.Fatalf("after %v at %d:\n%s", failure, stop, diff)
				}
			}
		}
	}
}

func TestAFinishedRunTakesMoreEpochs(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run")
	samples, opts := resumable(path)
	opts.Schedule = opts.Schedule[:1]
	mustTrain(t, markedModel(), samples, opts)
	if diff := cmp.Diff(finish(t, ""), finish(t, path)); diff != "" {
		t.Error(diff)
	}
}

func TestCheckpointOfAnotherRunIsKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run")
	finish(t, path)
	before, _ := os.ReadFile(path)
	for phrase, change := range map[string]func([]extractive.Sample, *extractive.TrainOptions){
		"samples":      func(s []extractive.Sample, _ *extractive.TrainOptions) { s[3].Reference += "!" },
		"Rate":         func(_ []extractive.Sample, o *extractive.TrainOptions) { o.Rate = 0.5 },
		"Identity":     func(_ []extractive.Sample, o *extractive.TrainOptions) { o.Identity = "other" },
		"Schedule":     func(_ []extractive.Sample, o *extractive.TrainOptions) { o.Schedule = nil },
		"72 documents": func(_ []extractive.Sample, o *extractive.TrainOptions) { o.Schedule = o.Schedule[:1] },
	} {
		samples, opts := resumable(path)
		change(samples, &opts)
		if _, err := extractive.Train(t.Context(), markedModel(), samples, opts); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("error %v, want one with %q", err, phrase)
		}
	}
	if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
		t.Error("the checkpoint changed")
	}
}

// resumeFrom finishes the run whose checkpoint holds data.
func resumeFrom(t *testing.T, data []byte) (extractive.TrainResult, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "run")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	samples, opts := resumable(path)
	return extractive.Train(t.Context(), markedModel(), samples, opts)
}

// storedCheckpoint is of the resumable run, after its first two epochs.
func storedCheckpoint(tb testing.TB) []byte {
	tb.Helper()
	data, err := os.ReadFile("testdata/v1.checkpoint")
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestStoredCheckpoint(t *testing.T) {
	data := storedCheckpoint(t)
	if got, err := resumeFrom(t, data); err != nil || got.Steps != 72 || got.Skipped != 1 || len(got.Curve) != 9 {
		t.Errorf("got %+v and %v", got, err)
	}
	if _, err := resumeFrom(t, data[:len(data)/2]); !errors.Is(err, store.ErrDamaged) {
		t.Errorf("half a checkpoint: %v", err)
	}
}

func FuzzCheckpoint(f *testing.F) {
	f.Add(storedCheckpoint(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, err := resumeFrom(t, toy.Reseal(data)); err == nil && got.Steps != 72 {
			t.Errorf("ended after %d steps", got.Steps)
		}
	})
}
