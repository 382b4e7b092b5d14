package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

func mustWrite(t *testing.T, path, content string) {
	t.Helper()
	if err := Write(path, text(content)); err != nil {
		t.Fatal(err)
	}
}

// wantOnly checks that path holds content and is alone in its folder.
func wantOnly(t *testing.T, path, content string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != content {
		t.Errorf("the file holds %q, %v; want %q", got, err, content)
	}
	if entries, err := os.ReadDir(filepath.Dir(path)); err != nil || len(entries) != 1 {
		t.Errorf("the folder holds %v, %v; want one file", entries, err)
	}
}

func TestWriteCreatesAndReplaces(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model")
	for _, content := range []string{"the first version", "second"} {
		mustWrite(t, path, content)
		wantOnly(t, path, content)
	}
}

func TestFailureKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model")
	mustWrite(t, path, "old")

	failure := errors.New("out of ideas")
	err := Write(path, func(w io.Writer) error {
		return errors.Join(text(strings.Repeat("new", 1<<16))(w), failure)
	})
	if !errors.Is(err, failure) {
		t.Errorf("got error %v, want %v", err, failure)
	}
	wantOnly(t, path, "old")
}

func TestErrorNamesTheFinalPath(t *testing.T) {
	path := filepath.Join(t.TempDir(), "absent", "model")
	err := Write(path, text("new"))
	if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), path) ||
		strings.Contains(err.Error(), ".tmp-") {
		t.Errorf("got error %v, want one that %s does not exist", err, path)
	}
}

func TestReplacingKeepsLinkAndPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and Unix permissions")
	}
	path, link := filepath.Join(t.TempDir(), "model"), filepath.Join(t.TempDir(), "latest")
	mustWrite(t, path, "old")
	if err := errors.Join(os.Chmod(path, 0o640), os.Symlink(path, link)); err != nil {
		t.Fatal(err)
	}

	mustWrite(t, link, "new")
	wantOnly(t, path, "new")
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o640 {
		t.Errorf("got %v, %v; want mode 0640", info, err)
	}
}
