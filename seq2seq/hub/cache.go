package hub

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/plumb/plumb/internal/file/atomicfile"
)

// A cache is one model's part of the hub cache:
//
//	models--OWNER--NAME/
//		refs/REVISION          holds the commit that the revision stands for
//		blobs/CHECKSUM         a file's content
//		snapshots/COMMIT/FILE  a link to a blob
//		.no_exist/COMMIT/FILE  says that the commit has no such file
//		.plumb_no_exist/…      the same, on the word of a mirror; only plumb reads it
//		trees/COMMIT.json      lists the commit's files; only Python writes it
//	.locks/models--OWNER--NAME/CHECKSUM.lock
type cache struct{ root, locks string }

func newCache(dir, model string) cache {
	folder := "models--" + strings.ReplaceAll(model, "/", "--")
	return cache{root: filepath.Join(dir, folder), locks: filepath.Join(dir, ".locks", folder)}
}

func (c cache) blob(checksum string) string { return filepath.Join(c.root, "blobs", checksum) }
func (c cache) lock(checksum string) string { return filepath.Join(c.locks, checksum+".lock") }
func (c cache) ref(revision string) string  { return filepath.Join(c.root, "refs", revision) }

// snapshot returns what is cached of a revision. Its commit is "" if that is unknown.
func (c cache) snapshot(revision string) snapshot {
	if commitPattern.MatchString(revision) {
		return snapshot{c, revision}
	}
	data, _ := readLimited(c.ref(revision))
	return snapshot{c, commitPattern.FindString(strings.TrimSpace(string(data)))}
}

// A snapshot is the cached files of one commit.
type snapshot struct {
	cache
	commit string
}

func (s snapshot) dir() string { return filepath.Join(s.root, "snapshots", s.commit) }

func (s snapshot) has(file string) bool {
	info, err := os.Stat(filepath.Join(s.dir(), file))
	return err == nil && info.Mode().IsRegular()
}

// The folders of notes that a commit has no such file.
const (
	sharedNotes = ".no_exist"
	ownNotes    = ".plumb_no_exist"
)

func (s snapshot) note(folder, file string) string {
	return filepath.Join(s.root, folder, s.commit, file)
}

// noteAbsence records a 404. Python trusts a note for good, so it is shown only those that
// the hub has confirmed for this commit. A read-only cache gets no note, and the hub is asked again.
func (s snapshot) noteAbsence(file string, confirmed bool) {
	folder := ownNotes
	if confirmed {
		folder = sharedNotes
	}
	note := s.note(folder, file)
	_ = os.MkdirAll(filepath.Dir(note), 0o777)
	_ = os.WriteFile(note, nil, 0o666)
}

func (s snapshot) forgetAbsence(file string) {
	_ = os.Remove(s.note(sharedNotes, file))
	_ = os.Remove(s.note(ownNotes, file))
}

// knownAbsent reports whether the cache records that the commit has no such file.
func (s snapshot) knownAbsent(file string) bool {
	for _, folder := range []string{sharedNotes, ownNotes} {
		if _, err := os.Stat(s.note(folder, file)); err == nil {
			return true
		}
	}
	var tree struct {
		Version int                 `json:"format_version"`
		Files   map[string]struct{} `json:"files"`
	}
	data, err := readLimited(filepath.Join(s.root, "trees", s.commit+".json"))
	if err != nil || json.Unmarshal(data, &tree) != nil || tree.Version != 1 {
		return false
	}
	_, listed := tree.Files[file]
	return !listed
}

// link gives a blob its name in the snapshot.
func (s snapshot) link(file, checksum string) error {
	path := filepath.Join(s.dir(), file)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if s.has(file) {
		return nil
	}
	_ = os.Remove(path) // a link whose blob was deleted
	toRoot := strings.Repeat("../", 2+strings.Count(file, "/"))
	if os.Symlink(filepath.Join(toRoot, "blobs", checksum), path) == nil || s.has(file) {
		return nil
	}
	// Windows makes symbolic links only in developer mode, and some disks have no links at all.
	if os.Link(s.blob(checksum), path) == nil {
		return nil
	}
	blob, err := os.Open(s.blob(checksum))
	if err != nil {
		return err
	}
	defer blob.Close()
	return writeFile(path, blob)
}

func writeFile(path string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := io.Copy(w, content)
		return err
	})
}

// readLimited reads a file that is not weights.
func readLimited(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxSmallFileBytes {
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("the file is too large")}
	}
	return os.ReadFile(path)
}
