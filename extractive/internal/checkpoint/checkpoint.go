// Package checkpoint saves a training run, and resumes it if it is the one in hand.
package checkpoint

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/plumb/plumb/internal/file/store"
	"github.com/plumb/plumb/internal/train/nn"
)

// A Run is what every training keeps in its checkpoint. P is its own record of how far it has come.
type Run[P Position] struct {
	Format     store.Format
	Path       string // if it is empty, nothing is saved
	Settings   Settings
	Adam       *nn.Adam
	Randomness *rand.PCG
}

// A Position says how many documents a run has taken, and gives the state of its randomness then.
type Position interface {
	Progress() (done int, randomness []byte)
}

// Save replaces the file.
func (r Run[P]) Save(at P, more ...store.Section) error {
	if r.Path == "" {
		return nil
	}
	sections := append(r.Adam.Sections(), store.JSON("settings", r.Settings), store.JSON("position", at))
	return r.Format.Save(r.Path, append(sections, more...)...)
}

// Resume restores the optimiser and the randomness from the file, after restore has checked the
// position and taken what else it needs. If no work is saved, it calls save instead, so that a path
// that cannot be written is found before any work is done.
func (r Run[P]) Resume(save func() error, restore func(at P, file *store.File) error) error {
	if r.Path == "" {
		return nil
	}
	file, err := r.Format.Load(r.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return save()
	}
	if err != nil {
		return err
	}
	if err := r.resumeFrom(file, save, restore); err != nil {
		return fmt.Errorf("%s: %w", r.Path, err)
	}
	return nil
}

func (r Run[P]) resumeFrom(file *store.File, save func() error, restore func(P, *store.File) error) error {
	var saved Settings
	var at P
	if err := errors.Join(file.JSON("settings", &saved), file.JSON("position", &at)); err != nil {
		return err
	}
	done, randomness := at.Progress()
	if done == 0 {
		return save() // it holds no work, so it need not be of this run
	}
	if err := r.Settings.match(saved); err != nil {
		return OtherRun(err)
	}
	if err := restore(at, file); err != nil {
		return err
	}
	if err := r.Randomness.UnmarshalBinary(randomness); err != nil {
		return fmt.Errorf("%w: %w", store.ErrDamaged, err)
	}
	return r.Adam.Restore(file)
}

// Settings are what a run must share with its checkpoint, by name.
type Settings map[string]string

// match returns an error that names the first setting in which saved differs.
func (s Settings) match(saved Settings) error {
	// The caller's own words come first, as they say the most.
	for _, name := range append([]string{"Identity"}, slices.Sorted(maps.Keys(s))...) {
		if saved[name] != s[name] {
			return fmt.Errorf("%s: %s then, %s now", name, saved[name], s[name])
		}
	}
	return nil
}

// OtherRun wraps the reason for which a checkpoint cannot be resumed.
func OtherRun(reason error) error {
	return fmt.Errorf("the checkpoint is of another run (%w); remove it to start afresh", reason)
}

// A Fingerprint stands for the samples that were added to it, as a setting.
type Fingerprint struct {
	count int
	sum   uint32
	text  []byte
}

// Add adds a sample of so many sentences.
func (f *Fingerprint) Add(reference string, sentences int, sentence func(i int) string) {
	f.text = append(f.text[:0], reference...)
	for i := range sentences {
		f.text = append(append(f.text, 0), sentence(i)...)
	}
	f.count, f.sum = f.count+1, crc32.Update(f.sum, crc32.IEEETable, f.text)
}

func (f *Fingerprint) String() string { return fmt.Sprintf("%d with checksum %08x", f.count, f.sum) }
