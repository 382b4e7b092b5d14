package ranker

import (
	"fmt"
	"slices"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/checkpoint"
	"github.com/plumb/plumb/internal/file/store"
	"github.com/plumb/plumb/internal/train/nn"
)

// The two versions of a checkpoint have one layout. A run keeps the version that it began
// with, which tells the command how it cut the run's articles into sentences.
var (
	checkpointFormat      = store.Format{Kind: "ranker checkpoint", Version: 2}
	firstCheckpointFormat = store.Format{Kind: checkpointFormat.Kind, Version: 1}
)

// formatAt returns the format of the checkpoint at path, or of a new one.
func formatAt(path string) store.Format {
	if _, err := firstCheckpointFormat.Load(path); err == nil {
		return firstCheckpointFormat
	}
	return checkpointFormat
}

// A run is a Trainer while it fits.
type run struct {
	*Trainer
	adam       *nn.Adam
	checkpoint checkpoint.Run[position]
	at         position
}

// A position is where a run stood at its last update. The weights are still
// those of that moment, so a run that stops within a batch goes on from there.
type position struct {
	Done       int    `json:"done"`
	Order      []int  `json:"order"` // of the training samples, in that epoch
	Randomness []byte `json:"randomness"`
}

func (p position) Progress() (done int, randomness []byte) { return p.Done, p.Randomness }

func (r *run) mark(done int, order []int) {
	randomness, _ := r.randomness.MarshalBinary() // a PCG's never fails
	r.at = position{done, order, randomness}
}

func (r *run) save() error { return r.checkpoint.Save(r.at) }

// resume goes on from the checkpoint, if there is one.
func (r *run) resume() error {
	r.mark(0, upTo(len(r.Training)))
	if r.opts.Checkpoint == "" {
		return nil
	}
	vectors := "none"
	if r.Pretrained.Cols > 0 {
		vectors = fmt.Sprintf("%d values, from %.3g", r.Pretrained.Cols, r.Pretrained.Row(1)[0])
	}
	r.checkpoint = checkpoint.Run[position]{
		Format: formatAt(r.opts.Checkpoint), Path: r.opts.Checkpoint, Adam: r.adam, Randomness: r.randomness,
		Settings: checkpoint.Settings{
			"Identity": r.opts.Identity,
			"Seed":     fmt.Sprint(r.opts.Seed),
			"Schedule": fmt.Sprint(r.opts.Schedule),
			"Unicode":  fmt.Sprint(r.opts.Unicode),
			"Vectors":  vectors,
			"samples":  fingerprint(r.Training),
		},
	}
	return r.checkpoint.Resume(r.save, func(at position, _ *store.File) error {
		if at.Done < 0 || at.Done > r.total() || !slices.Equal(slices.Sorted(slices.Values(at.Order)), r.at.Order) {
			return fmt.Errorf("%w: its position is not within the run", store.ErrDamaged)
		}
		r.at = at
		return nil
	})
}

// SavedIdentity returns the Identity of the run whose checkpoint is at path, or "" if none can be read.
func SavedIdentity(path string) string {
	var saved checkpoint.Settings
	file, err := checkpointFormat.Load(path)
	if err != nil || file.JSON("settings", &saved) != nil {
		return ""
	}
	return saved["Identity"]
}

func fingerprint(samples []extractive.Sample) string {
	var f checkpoint.Fingerprint
	for _, s := range samples {
		f.Add(s.Reference, len(s.Document.Sentences), func(i int) string { return s.Document.Sentences[i].Text })
	}
	return f.String()
}
