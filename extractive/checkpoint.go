package extractive

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"

	"github.com/plumb/plumb/extractive/internal/checkpoint"
	"github.com/plumb/plumb/internal/file/store"
	"github.com/plumb/plumb/shuffle"
)

var checkpointFormat = store.Format{Kind: "training checkpoint", Version: 1}

// A position is how far a run has come, and under which plan.
type position struct {
	TrainResult
	Schedule         shuffle.Schedule `json:"schedule"`
	SupervisedEpochs int              `json:"supervised_epochs"`
	Randomness       []byte           `json:"randomness"`
}

func (t *trainer) describe() checkpoint.Settings {
	o := &t.opts
	var shapes []string
	for _, b := range t.blocks {
		shapes = append(shapes, fmt.Sprint(len(b.Values), "/", b.RowSize))
	}
	sentences := fmt.Sprint(o.Sentences)
	if o.FreeLength {
		sentences += " with FreeLength"
	}
	return checkpoint.Settings{
		"samples":         fingerprint(t.samples),
		"Validation":      fingerprint(o.Validation),
		"Parameters":      fmt.Sprint(shapes),
		"Identity":        o.Identity,
		"Seed":            fmt.Sprint(o.Seed),
		"MaxSentences":    fmt.Sprint(o.MaxSentences),
		"Sentences":       sentences,
		"Samples":         fmt.Sprint(o.Samples),
		"Exploration":     fmt.Sprint(o.Exploration),
		"Reward set":      fmt.Sprint(o.Reward != nil),
		"Unicode":         fmt.Sprint(o.Unicode),
		"Auxiliary set":   fmt.Sprint(o.Auxiliary != nil),
		"AuxiliaryWeight": fmt.Sprint(o.AuxiliaryWeight),
		"Rate":            fmt.Sprint(o.Rate),
		"EmbeddingRate":   fmt.Sprint(o.EmbeddingRate),
		"Momentum":        fmt.Sprint(o.Momentum),
		"Clip":            fmt.Sprint(o.Clip),
		"Average":         fmt.Sprint(o.Average),
		"Interval":        fmt.Sprint(o.Interval),
	}
}

func fingerprint(samples []Sample) string {
	var f checkpoint.Fingerprint
	for _, s := range samples {
		f.Add(s.Reference, len(s.Document.Sentences), func(i int) string { return s.Document.Sentences[i].Text })
	}
	return f.String()
}

func (t *trainer) save() error {
	if t.opts.Checkpoint == "" {
		return nil
	}
	randomness, err := t.randomness.MarshalBinary()
	if err != nil {
		return err
	}
	sections := append(t.adam.Sections(),
		store.JSON("settings", t.settings),
		store.JSON("position", position{t.TrainResult, t.opts.Schedule, t.opts.SupervisedEpochs, randomness}))
	for name, values := range t.keptWeights() {
		sections = append(sections, store.Floats(name, values))
	}
	return checkpointFormat.Save(t.opts.Checkpoint, sections...)
}

// keptWeights yields the trainer's copies of the weights, with their sections' names.
func (t *trainer) keptWeights() iter.Seq2[string, []float32] {
	return func(yield func(string, []float32) bool) {
		for i := range t.blocks {
			if t.best != nil && !yield(fmt.Sprint("best weights ", i), t.best[i]) {
				return
			}
			if t.average != nil && !yield(fmt.Sprint("average weights ", i), t.average[i]) {
				return
			}
		}
	}
}

// resume goes on from the checkpoint. If there is none it writes the first, so
// that a path that cannot be written is found before any work is done.
func (t *trainer) resume() error {
	if t.opts.Checkpoint == "" {
		return nil
	}
	t.settings = t.describe()
	file, err := checkpointFormat.Load(t.opts.Checkpoint)
	if errors.Is(err, fs.ErrNotExist) {
		return t.save()
	}
	if err != nil {
		return err
	}
	if err := t.restore(file); err != nil {
		return fmt.Errorf("%s: %w", t.opts.Checkpoint, err)
	}
	return nil
}

func (t *trainer) restore(file *store.File) error {
	var saved checkpoint.Settings
	var at position
	if err := errors.Join(file.JSON("settings", &saved), file.JSON("position", &at)); err != nil {
		return err
	}
	if at.Steps == 0 {
		return t.save() // it holds no work, so it need not be of this run
	}
	if err := t.checkSameRun(saved, at); err != nil {
		return checkpoint.OtherRun(err)
	}
	if err := t.randomness.UnmarshalBinary(at.Randomness); err != nil {
		return fmt.Errorf("%w: %w", store.ErrDamaged, err)
	}
	t.TrainResult = at.TrainResult
	if len(t.Curve) > 0 {
		t.best = t.weights()
	}
	for name, values := range t.keptWeights() {
		if err := file.FloatsInto(values, name); err != nil {
			return err
		}
	}
	return t.adam.Restore(file)
}

func (t *trainer) checkSameRun(saved checkpoint.Settings, at position) error {
	if err := t.settings.Match(saved); err != nil {
		return err
	}
	if at.Steps < 0 || at.Steps > t.total() {
		return fmt.Errorf("it has taken %d documents, and this run has %d", at.Steps, t.total())
	}
	for epoch := 0; epoch*len(t.samples) < at.Steps; epoch++ {
		if at.Schedule.At(epoch) != t.opts.Schedule.At(epoch) {
			return fmt.Errorf("the Schedule: %v then, %v now", at.Schedule, t.opts.Schedule)
		}
		if (epoch < at.SupervisedEpochs) != (epoch < t.opts.SupervisedEpochs) {
			return fmt.Errorf("SupervisedEpochs: %d then, %d now", at.SupervisedEpochs, t.opts.SupervisedEpochs)
		}
	}
	return nil
}
