// Package rankertest holds the tests that both built-in summarizers must pass,
// and reads the corpora on which they are measured.
package rankertest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/toy"
	"github.com/plumb/plumb/internal/testkit"
)

// Rank checks that the sets of an article of ten or more sentences are all there, and led by Select's.
// The model holds so many of its other sentences in reserve, and tries each in each place of the best set.
func Rank(t *testing.T, m extractive.Ranker, article extractive.Document, reserves int) {
	for n, want := range map[int]int{0: 10 + 45 + 120 + 210 + (1+2+3+4)*reserves, 1: 10 + reserves, 3: 120 + 3*reserves, 4: 210 + 4*reserves, 6: 1} {
		sets, distinct := testkit.Must(m.Rank(t.Context(), article, n)), map[string]bool{}
		for _, set := range sets {
			if distinct[fmt.Sprint(set)] = true; !slices.IsSorted(set) || n > 0 && len(set) != n {
				t.Errorf("%d sentences: a set is %v", n, set)
			}
		}
		if best := testkit.Must(m.Select(t.Context(), article, n)); len(sets) != want || len(distinct) != want || !slices.Equal(sets[0], best) {
			t.Errorf("%d sentences: %d sets, %d distinct, led by %v; want %d, led by %v", n, len(sets), len(distinct), sets[0], want, best)
		}
	}
}

// LargeTexts are of about 1 MB, in the shapes that take the most memory.
func LargeTexts() map[string][]string {
	var names []string
	for i := range 60_000 {
		names = append(names, fmt.Sprintf("It is %d a.", 100_000+i))
	}
	return map[string][]string{
		"short sentences": slices.Repeat([]string{"He sat.", "He left.", "We agree."}, 33_000),
		"new words":       names,
		"one sentence":    {strings.Repeat("the end of ", 83_000)},
	}
}

// Bounded checks that m takes a document whole, in under 48 MB of allocations.
func Bounded(t *testing.T, m extractive.Ranker, sentences []string) {
	if testing.Short() {
		t.Skip("slow without vector instructions")
	}
	doc := extractive.FromSentences(sentences)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	affinities := testkit.Must(m.Affinities(t.Context(), doc))
	runtime.ReadMemStats(&after)
	if taken := (after.TotalAlloc - before.TotalAlloc) >> 20; taken >= 48 || len(affinities) != len(sentences) {
		t.Errorf("%d MB for %d affinities of %d sentences", taken, len(affinities), len(sentences))
	}
}

// A Training trains for three epochs, and saves the model at path.
type Training func(ctx context.Context, samples []extractive.Sample, checkpoint string, progress func(done, total int), path string) error

// Resumes checks that a run that is stopped ends with the model of one that is
// not, and that a checkpoint serves no other run.
func Resumes(t *testing.T, train Training) {
	dir := t.TempDir()
	checkpoint, resumed, unbroken := filepath.Join(dir, "run"), filepath.Join(dir, "resumed"), filepath.Join(dir, "unbroken")
	samples := toy.Marked(22, 1) // 20 an epoch, in batches of 8
	// The stops are within a batch, in one that spans two epochs, and at an epoch's end.
	for _, c := range []struct{ first, stop int }{{1, 11}, {9, 22}, {17, 40}, {41, 0}} {
		ctx, cancel := context.WithCancel(t.Context())
		first := 0
		err := train(ctx, samples, checkpoint, func(done, _ int) {
			if first == 0 {
				first = done
			}
			if done == c.stop {
				cancel()
			}
		}, resumed)
		if cancel(); first != c.first || errors.Is(err, context.Canceled) != (c.stop > 0) || c.stop == 0 && err != nil {
			t.Fatalf("stopping at %d: began at document %d, want %d; error %v", c.stop, first, c.first, err)
		}
	}
	if err := train(t.Context(), samples, "", nil, unbroken); err != nil || !bytes.Equal(testkit.Must(os.ReadFile(resumed)), testkit.Must(os.ReadFile(unbroken))) {
		t.Errorf("the resumed run gave another model (error %v)", err)
	}

	kept := testkit.Must(os.ReadFile(checkpoint))
	err := train(t.Context(), toy.Marked(22, 2), checkpoint, nil, resumed)
	if err == nil || !strings.Contains(err.Error(), "another run (samples") || !bytes.Equal(kept, testkit.Must(os.ReadFile(checkpoint))) {
		t.Errorf("other samples: error %v; want a refusal that leaves the checkpoint", err)
	}
}
