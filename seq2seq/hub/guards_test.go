package hub

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumb/plumb/internal/testkit"
)

// roundTripper answers requests in memory.
type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestTokenStaysWithTheHub(t *testing.T) {
	h := newFakeHub(t, "bart")
	h.opts.Token = "secret"
	// A renamed model redirects within the hub, and needs the token there.
	h.intercept = func(w http.ResponseWriter, r *http.Request, _ int) bool {
		rest, renamed := strings.CutPrefix(r.URL.Path, "/tiny/")
		if renamed {
			http.Redirect(w, r, "/owner/tiny/"+rest, http.StatusTemporaryRedirect)
		}
		return renamed
	}
	h.download(t, "tiny")
	for _, q := range h.requests(anyRequest) {
		if (q.bearing == "Bearer secret") == q.storage {
			t.Errorf("request %+v", q)
		}
	}
	if len(h.requests(toStorage)) == 0 {
		t.Error("nothing was redirected to another host")
	}
}

// No socket is opened: the transport plays every host.
func TestTokenAndRedirectTargets(t *testing.T) {
	for target, want := range map[string]string{
		"https://hub.test/moved":      "Bearer secret",
		"https://cdn.hub.test/moved":  "",
		"https://hub.test:8443/moved": "",
		"http://hub.test/moved":       "",
		"https://other.test/moved":    "",
	} {
		got := "no request"
		transport := roundTripper(func(r *http.Request) (*http.Response, error) {
			reply := &http.Response{StatusCode: http.StatusFound, Header: http.Header{"Location": {target}}, Body: http.NoBody, Request: r}
			if r.URL.Path == "/moved" {
				got, reply.StatusCode = r.Header.Get("Authorization"), http.StatusNotFound
			}
			return reply, nil
		})
		_, _ = Download(t.Context(), testModel, Options{Endpoint: "https://hub.test", Token: "secret", CacheDir: t.TempDir(), Transport: transport})
		if got != want {
			t.Errorf("%s got %q, want %q", target, got, want)
		}
	}
}

func TestEndlessRedirects(t *testing.T) {
	h := newFakeHub(t, "bart")
	h.intercept = func(w http.ResponseWriter, r *http.Request, _ int) bool {
		if isStorage(r) {
			http.Redirect(w, r, r.URL.String(), http.StatusFound)
		}
		return isStorage(r)
	}
	if err := h.fails(t, testModel, "too many redirects"); err != nil && strings.Contains(err.Error(), "signature") {
		t.Errorf("the error shows a signed address: %v", err)
	}
}

func TestShardNamesStayInTheCache(t *testing.T) {
	for _, name := range []string{"../../../../escaped", `..\..\escaped`, "sub/file", "..", "C:escaped", ""} {
		h := newFakeHub(t, "t5")
		h.files["escaped"] = []byte("content")
		h.files["model.safetensors.index.json"] = testkit.Must(json.Marshal(map[string]map[string]string{"weight_map": {"w": name}}))
		_ = h.fails(t, testModel, "not a plain file name")
	}
}

func TestLyingHeaders(t *testing.T) {
	for _, c := range []struct{ file, key, value, want string }{
		{configFile, "X-Repo-Commit", "../../../escaped", "is the endpoint a model hub?"},
		{configFile, "X-Linked-Etag", "../../../escaped", "cannot be verified"},
		{configFile, "X-Linked-Size", "-1", "does not give its size"},
		{configFile, "X-Linked-Size", "40000000", "the limit is 33554432"},
		{"model-00002-of-00002.safetensors", "X-Linked-Size", "9223372036854775807", "more than the limit"},
	} {
		h := newFakeHub(t, "t5")
		h.intercept = func(w http.ResponseWriter, r *http.Request, _ int) bool {
			if !strings.HasSuffix(r.URL.Path, c.file) {
				return false
			}
			w.Header().Set("X-Repo-Commit", testCommit)
			w.Header().Set("X-Linked-Etag", testCommit)
			w.Header().Set("X-Linked-Size", "10")
			w.Header().Set(c.key, c.value)
			return true
		}
		_ = h.fails(t, testModel, c.want)
	}
}

// FuzzPaths checks that whatever is accepted from a user or a server names files inside the cache.
func FuzzPaths(f *testing.F) {
	f.Add("owner/tiny@refs/pr/1", testCommit, `W/"`+testCommit+`"`)
	f.Add("a/..@../..", "..", "../x")
	f.Add("tiny@"+testCommit, testCommit+"\n", strings.Repeat("ab", 32))
	f.Fuzz(func(t *testing.T, name, commit, etag string) {
		model, revision, err := parseName(name)
		if err != nil {
			return
		}
		file, err := parseDescription(http.Header{"X-Repo-Commit": {commit}, "Etag": {etag}, "Content-Length": {"1"}}, revision, configFile)
		if err != nil {
			return
		}
		s := snapshot{newCache("cache", model), file.commit}
		for folder, path := range map[string]string{"refs": s.ref(revision), "blobs": s.blob(file.checksum), "snapshots": s.dir()} {
			if filepath.Dir(s.root) != "cache" || !strings.HasPrefix(path, filepath.Join(s.root, folder)+string(filepath.Separator)) {
				t.Errorf("%s is not in %s", path, folder)
			}
		}
	})
}

func TestOnlyAnExplicitTokenIsSentWhenImplicitOnesAreOff(t *testing.T) {
	t.Setenv("HF_TOKEN", "implicit")
	t.Setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
	for token, want := range map[string]string{"": "", "explicit": "Bearer explicit"} {
		h := newFakeHub(t, "bart")
		h.opts.Token = token
		h.download(t, testModel)
		if wrong := h.requests(func(q request) bool { return !q.storage && q.bearing != want }); len(wrong) > 0 {
			t.Errorf("with the token %q: %v", token, wrong)
		}
	}
	_ = newFakeHub(t, "bart").fails(t, "owner/private", "unset HF_HUB_DISABLE_IMPLICIT_TOKEN")
}

// FuzzModules checks that a list of modules names files inside the snapshot.
func FuzzModules(f *testing.F) {
	f.Add(`[{"path": ""}, {"path": "1_Pooling"}, {"path": "2_Dense", "type": "models.Dense"}]`)
	f.Add(`[{"path": ".."}]`)
	f.Add(`[{"path": "a/../../b"}]`)
	f.Fuzz(func(t *testing.T, modules string) {
		files, _ := filesOfModules([]byte(modules))
		for _, file := range files {
			if !filepath.IsLocal(file) || strings.Count(file, "/") != 1 {
				t.Errorf("%q is not in a folder of the snapshot", file)
			}
		}
	})
}

func FuzzRequestedWait(f *testing.F) {
	f.Add(`"resolvers";r=0;t=13`, "5")
	f.Add(`"api";r=0;t=99999999999999999999`, "Wed, 21 Oct 2015 07:28:00 GMT")
	f.Fuzz(func(t *testing.T, rateLimit, after string) {
		reply := &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Ratelimit": {rateLimit}, "Retry-After": {after}}}
		if wait := requestedWait(reply); rateLimitPattern.MatchString(rateLimit) && wait <= 0 {
			t.Errorf("a spent quota gives a wait of %v", wait)
		}
	})
}
