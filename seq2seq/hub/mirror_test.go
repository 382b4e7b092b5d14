package hub

import (
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/plumb/plumb/internal/testkit"
)

func (h *fakeHub) absenceNotes() []string {
	return testkit.Must(filepath.Glob(filepath.Join(h.opts.CacheDir, "*", ".no_exist", "*", "*")))
}

func TestOnlyTheHubsWordIsNotedForPython(t *testing.T) {
	const settings = "generation_config.json"
	for _, c := range []struct {
		status       int
		code, commit string
	}{
		{http.StatusNotFound, "", ""},
		{http.StatusNotFound, "", testCommit},
		{http.StatusNotFound, "EntryNotFound", ""},
		{http.StatusNotFound, "EntryNotFound", strings.Repeat("f", 40)},
	} {
		h := newFakeHub(t, "bart")
		content := h.files[settings]
		delete(h.files, settings)
		h.intercept = func(w http.ResponseWriter, r *http.Request, _ int) bool {
			if h.files[path.Base(r.URL.Path)] != nil {
				return false
			}
			w.Header().Set("X-Repo-Commit", c.commit)
			refuse(w, c.status, c.code)
			return true
		}
		h.download(t, testModel)
		if notes := h.absenceNotes(); notes != nil {
			t.Errorf("%+v left %v", c, notes)
		}
		h.opts.Offline = true
		h.download(t, testModel) // the 404s are remembered all the same
		h.opts.Offline = false
		h.opts.Refresh = true
		h.files[settings] = content
		h.download(t, testModel) // now has it
		h.opts.Refresh = false
		h.hub.Close()
		h.download(t, testModel)
	}
}

func TestRefreshMendsAFalseNote(t *testing.T) {
	h := newFakeHub(t, "bart")
	s := snapshot{newCache(h.opts.CacheDir, testModel), testCommit}
	s.noteAbsence("generation_config.json", true)
	h.opts.Refresh = true
	h.download(t, testModel)
	if s.knownAbsent("generation_config.json") {
		t.Error("the note is still there")
	}
}

func (h *fakeHub) refuseFile(file string, status int) {
	h.intercept = func(w http.ResponseWriter, r *http.Request, _ int) bool {
		refused := path.Base(r.URL.Path) == file
		if refused {
			w.WriteHeader(status)
		}
		return refused
	}
}

func TestARefusalIsNoAbsence(t *testing.T) {
	for _, file := range []string{weightsFile, "merges.txt", generationFile, "chat_template.jinja"} {
		h := newFakeHub(t, "bart")
		h.refuseFile(file, http.StatusForbidden)
		if err := h.fails(t, testModel, file, "403"); !errors.Is(err, ErrGated) {
			t.Errorf("got %v, want ErrGated", err)
		}
		h.opts.Offline = true
		_ = h.fails(t, testModel, "not in the cache")
	}
}

// Earlier releases took a 403 for absence, and left a snapshot with neither the file nor a note.
func TestCacheThatMayLackSettings(t *testing.T) {
	h := newFakeHub(t, "bart")
	dir := h.download(t, testModel)
	if err := os.Remove(filepath.Join(dir, generationFile)); err != nil {
		t.Fatal(err)
	}
	for _, status := range []int{http.StatusForbidden, http.StatusServiceUnavailable} {
		h.refuseFile(generationFile, status)
		_ = h.fails(t, testModel, generationFile, fmt.Sprint(status), dir)
	}
	h.opts.Offline = true
	if err := h.fails(t, testModel, generationFile, dir); !errors.Is(err, ErrOffline) {
		t.Errorf("got %v, want ErrOffline", err)
	}
	h.opts.Offline = false
	h.intercept = nil
	h.download(t, testModel)
}

func TestMirrorsChecksumsAndSizes(t *testing.T) {
	sums := []func([]byte) string{
		func(b []byte) string { return fmt.Sprintf(`"%x"`, md5.Sum(b)) },
		func(b []byte) string { return fmt.Sprintf(`W/"%x"`, sha1.Sum(b)) },
	}
	for i := range 6 {
		h, sum, damaged := newFakeHub(t, "bart"), sums[i%2], false
		storage := []string{"", h.hub.URL, h.storage.URL}[i/2] // none, on the same host, or on another
		h.intercept = func(w http.ResponseWriter, r *http.Request, _ int) bool {
			name := path.Base(r.URL.Path)
			content := h.files[name]
			switch {
			case content == nil:
				return false
			case isStorage(r) && r.Method == http.MethodHead && storage != h.hub.URL:
				w.WriteHeader(http.StatusForbidden)
				return true
			case isStorage(r):
				w.Header().Set("Etag", `"of-the-storage"`)
			case storage != "":
				w.Header().Set("X-Repo-Commit", testCommit)
				w.Header().Set("X-Linked-Etag", sum(content))
				http.Redirect(w, r, storage+"/storage/"+name, http.StatusFound)
				return true
			default:
				w.Header().Set("X-Repo-Commit", testCommit)
				w.Header().Set("Etag", sum(content))
			}
			if damaged {
				content = bytes.Repeat([]byte{' '}, len(content))
			}
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
			return true
		}
		damaged = true
		_ = h.fails(t, testModel, "wrong bytes arrived", "a mirror must send")
		damaged = false
		h.download(t, testModel)
	}
}
