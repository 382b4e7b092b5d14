// Package checkpoint tells whether a saved training run is the one in hand.
package checkpoint

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
)

// Settings are what a run must share with its checkpoint, by name.
type Settings map[string]string

// Match returns an error that names the first setting in which saved differs.
func (s Settings) Match(saved Settings) error {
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
