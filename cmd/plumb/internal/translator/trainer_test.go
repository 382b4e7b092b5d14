package translator

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/cmd/plumb/internal/translator/subword"
	"github.com/plumb/plumb/internal/file/store"
	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the saved run in testdata")

// numbers returns n lines of English number words, and the same in German.
func numbers(n int, seed uint64) (c Corpus) {
	english, german := strings.Fields("one two three four five"), strings.Fields("eins zwei drei vier fünf")
	rng := rand.New(rand.NewPCG(seed, 0))
	for range n {
		var source, target []string
		for _, i := range rng.Perm(len(english))[:1+rng.IntN(3)] {
			source, target = append(source, english[i]), append(target, german[i])
		}
		c.Sources, c.Targets = append(c.Sources, strings.Join(source, " ")), append(c.Targets,
			strings.Join(target, " "))
	}
	return c
}

var smallOptions = Options{
	Shape:  Shape{Layers: 1, Width: 8, Heads: 2, FeedForward: 8},
	Pieces: 32, MaxTokens: 12, Epochs: 3, Batch: 30, Warmup: 4, Rate: 0.01, Dropout: 0.1, Seed: 7, Alpha: 0.1,
}

func mustOpen(t testing.TB, dir string, train Corpus, loss Loss, opts Options) *Trainer {
	t.Helper()
	trainer, err := Open(t.Context(), dir, train, numbers(20, 2), loss, opts)
	if err != nil {
		t.Fatal(err)
	}
	return trainer
}

func mustRun(t *testing.T, trainer *Trainer) (last Progress) {
	t.Helper()
	if err := trainer.Run(t.Context(), func(p Progress) { last = p }); err != nil {
		t.Fatal(err)
	}
	return last
}

func runUntil(t *testing.T, trainer *Trainer, step int) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := trainer.Run(ctx, func(p Progress) {
		if p.Step == step {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("error %v; want a cancelled run", err)
	}
}

func readFile(t testing.TB, path ...string) []byte {
	t.Helper()
	return []byte(testkit.ReadFile(t, filepath.Join(path...)))
}

func TestLearnsToTranslate(t *testing.T) {
	opts := smallOptions
	opts.Shape, opts.Epochs, opts.Batch, opts.Dropout = Shape{1, 32, 2, 32}, 12, 100, 0
	last := mustRun(t, mustOpen(t, t.TempDir(), numbers(400, 1), smoothedLoss, opts))
	// Smoothing by 0.1 over 32 tokens leaves a loss of at least 0.651.
	if last.Step != last.Steps || !(last.Validation < 0.7) {
		t.Errorf("the run ended at %+v; want a validation loss under 0.7", last)
	}
}

func TestResumedRunEndsTheSame(t *testing.T) {
	train, whole, broken := numbers(60, 1), t.TempDir(), t.TempDir()
	mustRun(t, mustOpen(t, whole, train, smoothedLoss, smallOptions))
	runUntil(t, mustOpen(t, broken, train, smoothedLoss, smallOptions), 9)
	resumed := mustOpen(t, broken, train, smoothedLoss, smallOptions)
	if done, _ := resumed.Steps(); done != 9 {
		t.Fatalf("resumed after update %d; want 9", done)
	}
	mustRun(t, resumed)
	for _, name := range []string{stateName, "model.safetensors"} {
		if !bytes.Equal(readFile(t, whole, name), readFile(t, broken, name)) {
			t.Errorf("%s differs", name)
		}
	}
}

func TestResumesVersion1(t *testing.T) {
	const saved = "testdata/run-v1.plumb"
	train, dir := numbers(60, 1), t.TempDir()
	if *update {
		runUntil(t, mustOpen(t, dir, train, smoothedLoss, smallOptions), 9)
		if err := os.WriteFile(saved, readFile(t, dir, stateName), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(dir, stateName), readFile(t, saved), 0o600); err != nil {
		t.Fatal(err)
	}
	resumed := mustOpen(t, dir, train, smoothedLoss, smallOptions)
	if done, _ := resumed.Steps(); done != 9 {
		t.Fatalf("resumed after update %d; want 9", done)
	}
	got, want := mustRun(t, resumed), mustRun(t, mustOpen(t, t.TempDir(), train, smoothedLoss, smallOptions))
	if math.Abs(got.Validation-want.Validation) > 0.01 {
		t.Errorf("the saved run ends at a loss of %v, and a fresh one at %v", got.Validation, want.Validation)
	}
}

func TestDivergenceKeepsTheLastGoodSave(t *testing.T) {
	for name, spoil := range map[string]func(grad []float32, loss float64) float64{
		"loss":     func([]float32, float64) float64 { return math.NaN() },
		"gradient": func(grad []float32, loss float64) float64 { grad[0] = float32(math.Inf(1)); return loss },
	} {
		t.Run(name, func(t *testing.T) {
			train, dir := numbers(60, 1), t.TempDir()
			var good []byte
			var at Progress
			trainer := mustOpen(t, dir, train, func(grad, logits []float32, label int) (float64, error) {
				loss, err := smoothedLoss(grad, logits, label)
				if at.Epoch == 2 {
					loss = spoil(grad, loss)
				}
				return loss, err
			}, smallOptions)
			err := trainer.Run(t.Context(), func(p Progress) {
				at = p
				if !math.IsNaN(p.Validation) {
					good = readFile(t, dir, "model.safetensors")
				}
			})
			if !errors.Is(err, ErrDiverged) {
				t.Fatalf("error %v; want ErrDiverged", err)
			}
			if !bytes.Equal(good, readFile(t, dir, "model.safetensors")) {
				t.Error("the model of the first epoch was overwritten")
			}
			if done, total := mustOpen(t, dir, train, smoothedLoss, smallOptions).Steps(); done != total/3 {
				t.Errorf("the run resumes after update %d of %d; want the end of the first epoch", done, total)
			}
		})
	}
}

func TestSkipsAndCountsBadPairs(t *testing.T) {
	train := numbers(30, 1)
	train.Sources[0], train.Targets[1], train.Targets[2] = "", " \t", strings.Repeat("eins ", 12)
	got := mustOpen(t, t.TempDir(), train, smoothedLoss, smallOptions).Training
	if want := (Counts{Kept: 27, Empty: 2, Overlong: 1}); got != want {
		t.Errorf("got %+v; want %+v", got, want)
	}
}

func TestOpenRefuses(t *testing.T) {
	train, started, foreign := numbers(30, 1), t.TempDir(), t.TempDir()
	runUntil(t, mustOpen(t, started, train, smoothedLoss, smallOptions), 1)
	if err := os.WriteFile(filepath.Join(foreign, configName), []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		want, dir string
		train     Corpus
		change    func(*Options)
	}{
		{"30 source lines and 29 target lines", t.TempDir(), Corpus{train.Sources, train.Targets[1:]}, nil},
		{"nothing to train on", t.TempDir(), Corpus{[]string{"one"}, []string{""}}, nil},
		{"even multiple of the 3 heads", t.TempDir(), train, func(o *Options) { o.Heads = 3 }},
		{"the limit is", t.TempDir(), train, func(o *Options) { o.Width, o.Layers = 4096, 64 }},
		{"the rate is NaN", t.TempDir(), train, func(o *Options) { o.Rate = math.NaN() }},
		{"with Alpha:0.1, not Alpha:0;", started, train, func(o *Options) { o.Alpha = 0 }},
		{"other training text", started, numbers(30, 5), nil},
		{"no run to resume", foreign, train, nil},
	} {
		opts := smallOptions
		if c.change != nil {
			c.change(&opts)
		}
		if _, err := Open(t.Context(), c.dir, c.train, Corpus{}, smoothedLoss, opts); err == nil ||
			!strings.Contains(err.Error(), c.want) {
			t.Errorf("error %v; want one with %q", err, c.want)
		}
	}
}

func TestSavedTokenizerCutsAsTrainingDid(t *testing.T) {
	trainer := mustOpen(t, t.TempDir(), numbers(60, 1), smoothedLoss, smallOptions)
	runUntil(t, trainer, 1)
	saved, err := tokenizer.Load(os.DirFS(trainer.dir), "marian")
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"one fünf", " threefour  zweiundvierzig ", "nine ?! wednesdays"} {
		if got, want := saved.Encode(text), tokenize(subword.NewSegmenter(trainer.Vocabulary),
			text); !slices.Equal(got, want) {
			t.Errorf("%q is %v when saved and %v in training", text, got, want)
		}
	}
}

func FuzzRestore(f *testing.F) {
	file, err := stateFormat.Parse(readFile(f, "testdata/run-v1.plumb"))
	if err != nil {
		f.Fatal(err)
	}
	header, _ := file.Bytes("state")
	values, _ := file.Bytes("weights")
	f.Add(header, values)
	digest := numbers(60, 1).digest()
	f.Fuzz(func(t *testing.T, header, values []byte) {
		var data bytes.Buffer
		if err := stateFormat.Write(&data, store.Bytes("state", header), store.Bytes("weights", values),
			store.Bytes("first moment", values), store.Bytes("second moment", values)); err != nil {
			t.Skip()
		}
		file, err := stateFormat.Parse(data.Bytes())
		if err != nil {
			t.Fatal(err)
		}
		trainer := Trainer{state: state{Options: smallOptions, Data: digest}}
		if trainer.restore(file) == nil && 4*len(trainer.net.Values) != len(values) {
			t.Errorf("restored %d weights from %d bytes", len(trainer.net.Values), len(values))
		}
	})
}
