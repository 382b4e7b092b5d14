package extractive

import (
	"fmt"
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

func (p position) Progress() (done int, randomness []byte) { return p.Steps, p.Randomness }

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
	var sections []store.Section
	for name, values := range t.keptWeights() {
		sections = append(sections, store.Floats(name, values))
	}
	return t.checkpoint.Save(position{t.TrainResult, t.opts.Schedule, t.opts.SupervisedEpochs, randomness}, sections...)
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

// resume goes on from the checkpoint, if there is one.
func (t *trainer) resume() error {
	if t.opts.Checkpoint == "" {
		return nil
	}
	t.checkpoint = checkpoint.Run[position]{
		Format: checkpointFormat, Path: t.opts.Checkpoint, Settings: t.describe(), Adam: t.adam, Randomness: t.randomness,
	}
	return t.checkpoint.Resume(t.save, t.restore)
}

func (t *trainer) restore(at position, file *store.File) error {
	if err := t.checkSamePlan(at); err != nil {
		return checkpoint.OtherRun(err)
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
	return nil
}

func (t *trainer) checkSamePlan(at position) error {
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
