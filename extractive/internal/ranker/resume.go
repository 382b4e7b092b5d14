package ranker

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/checkpoint"
	"github.com/plumb/plumb/internal/file/store"
	"github.com/plumb/plumb/internal/train/nn"
)

var checkpointFormat = store.Format{Kind: "ranker checkpoint", Version: 1}

// A run is a Trainer while it fits.
type run struct {
	*Trainer
	adam     *nn.Adam
	settings checkpoint.Settings
	at       position
}

// A position is where a run stood at its last update. The weights are still
// those of that moment, so a run that stops within a batch goes on from there.
type position struct {
	Done       int    `json:"done"`
	Order      []int  `json:"order"` // of the training samples, in that epoch
	Randomness []byte `json:"randomness"`
}

func (r *run) mark(done int, order []int) {
	randomness, _ := r.randomness.MarshalBinary() // a PCG's never fails
	r.at = position{done, order, randomness}
}

func (r *run) save() error {
	if r.opts.Checkpoint == "" {
		return nil
	}
	return checkpointFormat.Save(r.opts.Checkpoint, append(r.adam.Sections(), store.JSON("settings", r.settings), store.JSON("position", r.at))...)
}

// resume goes on from the checkpoint. If there is none it writes the first, so
// that a path that cannot be written is found before any work is done.
func (r *run) resume() error {
	if r.mark(0, upTo(len(r.Training))); r.opts.Checkpoint == "" {
		return nil
	}
	r.settings = checkpoint.Settings{
		"Identity": r.opts.Identity, "Seed": fmt.Sprint(r.opts.Seed), "Schedule": fmt.Sprint(r.opts.Schedule),
		"Unicode": fmt.Sprint(r.opts.Unicode), "samples": fingerprint(r.Training),
	}
	if r.settings["Vectors"] = "none"; r.Pretrained.Cols > 0 {
		r.settings["Vectors"] = fmt.Sprintf("%d values, from %.3g", r.Pretrained.Cols, r.Pretrained.Row(1)[0])
	}
	file, err := checkpointFormat.Load(r.opts.Checkpoint)
	if errors.Is(err, fs.ErrNotExist) {
		return r.save()
	}
	if err != nil {
		return err
	}
	if err := r.restore(file); err != nil {
		return fmt.Errorf("%s: %w", r.opts.Checkpoint, err)
	}
	return nil
}

func (r *run) restore(file *store.File) error {
	var saved checkpoint.Settings
	var at position
	if err := errors.Join(file.JSON("settings", &saved), file.JSON("position", &at)); err != nil {
		return err
	}
	if at.Done == 0 {
		return r.save() // it holds no work, so it need not be of this run
	}
	if err := r.settings.Match(saved); err != nil {
		return checkpoint.OtherRun(err)
	}
	if at.Done < 0 || at.Done > r.total() || !slices.Equal(slices.Sorted(slices.Values(at.Order)), r.at.Order) {
		return fmt.Errorf("%w: its position is not within the run", store.ErrDamaged)
	}
	if err := r.randomness.UnmarshalBinary(at.Randomness); err != nil {
		return fmt.Errorf("%w: %w", store.ErrDamaged, err)
	}
	r.at = at
	return r.adam.Restore(file)
}

func fingerprint(samples []extractive.Sample) string {
	var f checkpoint.Fingerprint
	for _, s := range samples {
		f.Add(s.Reference, len(s.Document.Sentences), func(i int) string { return s.Document.Sentences[i].Text })
	}
	return f.String()
}
