package hub

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/plumb/plumb/internal/testkit"
)

const (
	testModel   = "owner/tiny"
	testCommit  = "0123456789abcdef0123456789abcdef01234567"
	weightsFile = "model.safetensors"
)

// TestMain keeps the tests away from the user's settings, cache and token. As
// the child of TestTwoProcesses it only downloads.
func TestMain(m *testing.M) {
	firstPause = time.Millisecond
	if os.Getenv("PLUMB_TEST_CHILD") != "" {
		if _, err := Download(context.Background(), testModel, Options{}); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		return
	}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "HF_") || strings.HasPrefix(name, "HUGGING") || name == "TRANSFORMERS_OFFLINE" {
			_ = os.Unsetenv(name)
		}
	}
	home := testkit.Must(os.MkdirTemp("", "hub"))
	defer os.RemoveAll(home) //nolint:errcheck // a temporary folder
	_ = os.Setenv("HF_HOME", home)
	m.Run()
}

// A fakeHub serves one model as the Hub does: a large file lies on a second
// server, to which the first redirects.
type fakeHub struct {
	files        map[string][]byte
	commit       string
	hub, storage *httptest.Server
	opts         Options

	// intercept, if set, may answer a request in the server's place. It is told
	// how many requests with the same method and file that server has had before.
	intercept func(w http.ResponseWriter, r *http.Request, earlier int) (answered bool)

	mu  sync.Mutex
	log []request
}

type request struct {
	storage                     bool
	method, file, span, bearing string
}

func newFakeHub(t *testing.T, fixture string) *fakeHub {
	h := &fakeHub{files: map[string][]byte{}, commit: testCommit}
	for _, file := range testkit.Must(filepath.Glob(filepath.Join("..", "testdata", fixture, "*"))) {
		h.files[filepath.Base(file)] = testkit.Must(os.ReadFile(file))
	}
	h.hub, h.storage = httptest.NewServer(h), httptest.NewServer(h)
	t.Cleanup(h.hub.Close)
	t.Cleanup(h.storage.Close)
	h.opts = Options{Endpoint: h.hub.URL, CacheDir: filepath.Join(t.TempDir(), "cache")}
	return h
}

func isStorage(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/storage/") }

func (h *fakeHub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	folder, name := path.Dir(r.URL.Path), path.Base(r.URL.Path)
	if module := path.Base(folder); strings.Contains(module, "_") { // as in 1_Pooling
		folder, name = path.Dir(folder), module+"/"+name
	}
	this := request{isStorage(r), r.Method, name, r.Header.Get("Range"), r.Header.Get("Authorization")}
	h.mu.Lock()
	h.log = append(h.log, this)
	h.mu.Unlock()
	alike := h.requests(func(q request) bool { return q.storage == this.storage && q.method == r.Method && q.file == name })
	if h.intercept != nil && h.intercept(w, r, len(alike)-1) {
		return
	}

	content, exists := h.files[name]
	revision, isModel := strings.CutPrefix(folder, "/"+testModel+"/resolve/")
	switch {
	case this.storage:
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	case !isModel:
		refuse(w, http.StatusUnauthorized, "")
	case !slices.Contains([]string{"main", "refs/pr/1", h.commit}, revision):
		refuse(w, http.StatusNotFound, "RevisionNotFound")
	case !exists:
		w.Header().Set("X-Repo-Commit", h.commit)
		refuse(w, http.StatusNotFound, "EntryNotFound")
	case len(content) > 30000:
		w.Header().Set("X-Repo-Commit", h.commit)
		w.Header().Set("X-Linked-Etag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
		w.Header().Set("X-Linked-Size", strconv.Itoa(len(content)))
		http.Redirect(w, r, h.storage.URL+"/storage/"+name+"?signature=private", http.StatusFound)
	default:
		w.Header().Set("X-Repo-Commit", h.commit)
		w.Header().Set("Etag", fmt.Sprintf(`"%x"`, sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content))))
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	}
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.Header().Set("X-Error-Code", code)
	w.WriteHeader(status)
}

func (h *fakeHub) requests(match func(request) bool) []request {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(h.log), func(q request) bool { return !match(q) })
}

func anyRequest(request) bool  { return true }
func toStorage(q request) bool { return q.storage }

// sendPart begins the right answer to a request for the weights, and sends at most n bytes of it.
func (h *fakeHub) sendPart(w http.ResponseWriter, r *http.Request, n int) {
	whole := httptest.NewRecorder()
	http.ServeContent(whole, r, "", time.Time{}, bytes.NewReader(h.files[weightsFile]))
	maps.Copy(w.Header(), whole.Header())
	w.WriteHeader(whole.Code)
	_, _ = w.Write(whole.Body.Next(n))
	_ = http.NewResponseController(w).Flush()
}

// download expects success, and checks the result against the hub's files.
func (h *fakeHub) download(t *testing.T, name string) string {
	t.Helper()
	dir, err := Download(t.Context(), name, h.opts)
	if err != nil {
		t.Fatal(err)
	}
	for file, want := range h.files {
		got, err := os.ReadFile(filepath.Join(dir, file))
		if wanted := file != "expected.json"; (err == nil) != wanted || wanted && !bytes.Equal(got, want) {
			t.Errorf("%s: %d bytes of %d, error %v", file, len(got), len(want), err)
		}
	}
	return dir
}

// fails expects an error with each phrase, and a cache without a broken file.
func (h *fakeHub) fails(t *testing.T, name string, phrases ...string) error {
	t.Helper()
	_, err := Download(t.Context(), name, h.opts)
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got error %v, want one with %q", err, phrase)
		}
	}
	h.checkNothingBroken(t)
	return err
}

// checkNothingBroken checks that all that was written lies in the cache, and
// that every file with a final name is one of the hub's.
func (h *fakeHub) checkNothingBroken(t *testing.T) {
	t.Helper()
	good := map[string]bool{"": true, h.commit: true}
	for _, content := range h.files {
		good[string(content)] = true
	}
	err := filepath.WalkDir(filepath.Dir(h.opts.CacheDir), func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if !strings.HasPrefix(file, h.opts.CacheDir) || !strings.Contains(file, "models--owner--tiny") {
			t.Errorf("%s is outside the model's cache", file)
		}
		if !strings.HasSuffix(file, partialSuffix) && !good[string(testkit.Must(os.ReadFile(file)))] {
			t.Errorf("%s is broken", file)
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}
