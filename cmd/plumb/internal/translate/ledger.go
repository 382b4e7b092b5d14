package translate

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ledgerName is the file in the folder of -out that says what each translation there was made from.
// It has a line of JSON for each time that one was written.
const ledgerName = ".plumb-translated"

// A ledger tells which translations in a folder are up to date, and which a person has written or changed.
type ledger struct {
	folder  string
	entries map[string][]entry // by file
}

type entry struct {
	Version int    `json:"version"`
	File    string `json:"file"`   // with forward slashes
	Source  string `json:"source"` // the digest of the source and the settings
	Output  string `json:"output"` // the digest of the translation
}

const ledgerVersion = 1

func digest(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }

// readLedger passes over a line that it cannot use, such as one that a crash cut short.
func readLedger(folder string) (*ledger, error) {
	l := &ledger{folder: folder, entries: map[string][]entry{}}
	data, err := os.ReadFile(filepath.Join(folder, ledgerName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for line := range strings.Lines(string(data)) {
		var e entry
		if json.Unmarshal([]byte(line), &e) == nil && e.Version == ledgerVersion {
			l.entries[e.File] = append(l.entries[e.File], e)
		}
	}
	return l, nil
}

// A state is what a folder has for a source.
type state int

const (
	due      state = iota // no translation, or one of ours that is out of date
	upToDate              // a translation of this very source, which a person may have improved
	foreign               // a file that replacing would lose
)

func (l *ledger) stateOf(name, source string) (state, error) {
	data, err := os.ReadFile(filepath.Join(l.folder, name))
	if errors.Is(err, fs.ErrNotExist) {
		return due, nil
	}
	if err != nil {
		return foreign, err
	}
	entries, output := l.entries[filepath.ToSlash(name)], digest(string(data))
	isOurs := func(e entry) bool { return e.Output == output }
	switch {
	case slices.ContainsFunc(entries, func(e entry) bool { return isOurs(e) && e.Source == source }):
		return upToDate, nil
	case slices.ContainsFunc(entries, isOurs):
		return due, nil
	case len(entries) > 0 && entries[len(entries)-1].Source == source:
		return upToDate, nil
	}
	return foreign, nil
}

// add notes a translation that is about to be written.
func (l *ledger) add(name, source, translation string) error {
	file, err := os.OpenFile(filepath.Join(l.folder, ledgerName), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	err = json.NewEncoder(file).Encode(entry{ledgerVersion, filepath.ToSlash(name), source, digest(translation)})
	return errors.Join(err, file.Close())
}
