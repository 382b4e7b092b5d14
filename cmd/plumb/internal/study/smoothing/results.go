package smoothing

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"

	"github.com/plumb/plumb/internal/file/store"
)

// resultsName is the file from which a study resumes.
const resultsName = "results.plumb"

// Version 2 adds Texts and Guesses to an outcome, and version 3 Early.
var resultsFormat = store.Format{Kind: "smoothing study", Version: 3}

// An outcome is what one search of one sentence gave.
type outcome struct {
	Text string `json:"text,omitempty"`
	// Unfinished says that the output ran into the length limit or, for exact
	// search, that the search ran out of rows.
	Unfinished bool `json:"unfinished,omitempty"`
	// For a list, Mass is the summed probability of its outputs, and HasReference whether the reference is one.
	Mass         float64 `json:"mass,omitempty"`
	HasReference bool    `json:"has_reference,omitempty"`

	Texts   []string `json:"texts,omitempty"` // of a trial, in place of Text
	Guesses []guess  `json:"guesses,omitempty"`
}

// results are all the searches that are done. They are filed by content, so a
// study can go on with more sentences, widths or deltas than it began with.
type results struct {
	// Fingerprints tell whether a system is still the one that was searched.
	Fingerprints map[string]float64 `json:"fingerprints"`
	// Early marks the fingerprints from before version 3, when int8 rounded a little differently.
	Early map[string]bool `json:"early,omitempty"`
	// Outcomes are by sentence, then by setting.
	Outcomes map[string]map[string]outcome `json:"outcomes"`
}

func sentenceKey(source, reference string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q", source, reference))
	return fmt.Sprintf("%x", sum[:12])
}

func loadResults(dir string) (*results, error) {
	file, err := resultsFormat.Load(filepath.Join(dir, resultsName))
	if errors.Is(err, fs.ErrNotExist) {
		return newResults(), nil
	}
	if err != nil {
		return nil, err
	}
	r, err := parseResults(file)
	if err != nil {
		return nil, fmt.Errorf("cannot resume %s: %w", dir, err)
	}
	return r, nil
}

func newResults() *results {
	return &results{Fingerprints: map[string]float64{}, Outcomes: map[string]map[string]outcome{}}
}

func parseResults(file *store.File) (*results, error) {
	var r results
	if err := file.JSON("results", &r); err != nil {
		return nil, err
	}
	if r.Fingerprints == nil || r.Outcomes == nil {
		return nil, fmt.Errorf("%w: a part of the results is missing", store.ErrDamaged)
	}
	if file.Version < 3 {
		r.Early = map[string]bool{}
		for system := range r.Fingerprints {
			r.Early[system] = true
		}
	}
	return &r, nil
}

func (r *results) save(dir string) error {
	return resultsFormat.Save(filepath.Join(dir, resultsName), store.JSON("results", r))
}

// claim files a system's fingerprint, unless an earlier one disagrees with it.
func (r *results) claim(system string, fingerprint float64, isInt8 bool) bool {
	rounding := 1e-4 // between processors
	if isInt8 && r.Early[system] {
		rounding = 5e-3
	}
	earlier, known := r.Fingerprints[system]
	if known && math.Abs(earlier-fingerprint) > rounding*max(1, math.Abs(earlier)) {
		return false
	}
	if !known || r.Early[system] {
		r.Fingerprints[system] = fingerprint
		delete(r.Early, system)
	}
	return true
}

// A way is a setting or a trial.
type way interface{ key() string }

func (r *results) get(s sentence, how way) (outcome, bool) {
	o, ok := r.Outcomes[s.key][how.key()]
	return o, ok
}

func (r *results) put(s sentence, how way, o outcome) {
	if r.Outcomes[s.key] == nil {
		r.Outcomes[s.key] = make(map[string]outcome)
	}
	r.Outcomes[s.key][how.key()] = o
}
