package hub

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/seq2seq"
)

func TestDownloadsWhatLoadNeedsOnce(t *testing.T) {
	for _, fixture := range []string{"t5", "flan-t5", "bart", "marian"} {
		h := newFakeHub(t, fixture)
		done := map[string]int64{}
		h.opts.Progress = func(file string, n, total int64) {
			if n < done[file] || total != int64(len(h.files[file])) {
				t.Errorf("%s: progress %d of %d after %d", file, n, total, done[file])
			}
			done[file] = n
		}
		dir := h.download(t, testModel)
		if _, err := seq2seq.Load(dir, seq2seq.Options{}); err != nil {
			t.Error(err)
		}
		for file, content := range h.files {
			if file != "expected.json" && done[file] != int64(len(content)) {
				t.Errorf("%s: progress ends at %d of %d", file, done[file], len(content))
			}
		}

		before := len(h.requests(anyRequest))
		if h.download(t, testModel) != dir || h.download(t, testModel+"@"+testCommit) != dir {
			t.Error("the folder changed")
		}
		if late := h.requests(anyRequest)[before:]; len(late) > 0 {
			t.Errorf("a cached %s made requests: %v", fixture, late)
		}
	}
}

func TestCacheLayout(t *testing.T) {
	h := newFakeHub(t, "bart")
	h.files["added_tokens.json"] = []byte("{}\n")
	root := filepath.Join(h.opts.CacheDir, "models--owner--tiny")
	if dir, want := h.download(t, testModel+"@refs/pr/1"), filepath.Join(root, "snapshots", testCommit); dir != want {
		t.Errorf("folder %s, want %s", dir, want)
	}
	for file, want := range map[string]string{
		"refs/refs/pr/1": testCommit,
		"blobs/0967ef424bce6791893e9a57bb952f80fd536e93": "{}\n", // by git hash-object
		".no_exist/" + testCommit + "/tokenizer.json":    "",
	} {
		if got, err := os.ReadFile(filepath.Join(root, file)); err != nil || string(got) != want {
			t.Errorf("%s holds %q (%v), want %q", file, got, err, want)
		}
	}
}

// Python does not always note which files a model lacks.
func TestCacheOfAnotherProgram(t *testing.T) {
	h := newFakeHub(t, "bart")
	dir := h.download(t, testModel)
	root := filepath.Join(dir, "..", "..")
	for _, file := range []string{"vocab.txt", "chat_template.jinja"} { // neither holds settings
		if err := os.Remove(filepath.Join(root, ".no_exist", testCommit, file)); err != nil {
			t.Fatal(err)
		}
	}
	h.intercept = func(w http.ResponseWriter, _ *http.Request, _ int) bool {
		w.WriteHeader(http.StatusServiceUnavailable)
		return true
	}
	before := len(h.requests(anyRequest))
	h.download(t, testModel)
	if n := len(h.requests(anyRequest)) - before; n != 1 {
		t.Errorf("%d requests to a hub that is down, want 1", n)
	}

	if err := os.RemoveAll(filepath.Join(root, ".no_exist")); err != nil {
		t.Fatal(err)
	}
	tree := `{"format_version": 1, "files": {"config.json": {"size": 9}, "vocab.json": {}, "merges.txt": {}}}`
	if err := writeFile(filepath.Join(root, "trees", testCommit+".json"), strings.NewReader(tree)); err != nil {
		t.Fatal(err)
	}
	h.download(t, testModel)
	if n := len(h.requests(anyRequest)) - before; n != 1 {
		t.Errorf("%d more requests although the cache lists the model's files", n-1)
	}
}

func TestDeletedBlobsAreFetchedAgain(t *testing.T) {
	h := newFakeHub(t, "t5")
	shard := filepath.Join(h.download(t, testModel), "model-00002-of-00002.safetensors")
	if err := os.Remove(testkit.Must(filepath.EvalSymlinks(shard))); err != nil {
		t.Fatal(err)
	}
	h.download(t, testModel)
}

func TestRefresh(t *testing.T) {
	h := newFakeHub(t, "bart")
	old := h.download(t, testModel)
	h.commit = strings.Repeat("f", 40)
	if h.download(t, testModel) != old {
		t.Error("moved to a new commit unasked")
	}
	h.files["generation_config.json"] = []byte(`{"bos_token_id": 0}`)
	h.opts.Refresh = true
	fresh := h.download(t, testModel)
	h.opts.Refresh = false
	if filepath.Base(fresh) != h.commit || h.download(t, testModel) != fresh {
		t.Errorf("after Refresh the folder is %s", fresh)
	}
	if n := len(h.requests(toStorage)); n != 1 {
		t.Errorf("unchanged weights were fetched %d times", n)
	}
}

func TestOffline(t *testing.T) {
	h := newFakeHub(t, "bart")
	for _, variable := range []string{"TRANSFORMERS_OFFLINE", "HF_HUB_OFFLINE"} {
		t.Setenv(variable, "True")
		if err := h.fails(t, testModel, "not in the cache"); !errors.Is(err, ErrOffline) || len(h.requests(anyRequest)) > 0 {
			t.Errorf("%s: error %v after %d requests", variable, err, len(h.requests(anyRequest)))
		}
	}
	t.Setenv("HF_HUB_OFFLINE", "0") // which overrides the other
	h.download(t, testModel)
	h.hub.Close()
	h.opts.Offline, h.opts.Refresh = true, true
	h.download(t, testModel)
}

func TestSettingsFromTheEnvironment(t *testing.T) {
	user := t.TempDir()
	t.Setenv("HOME", user)
	t.Setenv("USERPROFILE", user)
	t.Setenv("HF_HOME", "")
	t.Setenv("XDG_CACHE_HOME", "")
	if err := writeFile(filepath.Join(user, "home", "token"), strings.NewReader("saved\n")); err != nil {
		t.Fatal(err)
	}
	// Each step keeps the variables of those before it.
	for _, c := range []struct{ variable, value, cache, token, endpoint string }{
		{"HF_TOKEN", "", ".cache/huggingface/hub", "", "https://huggingface.co"},
		{"HF_ENDPOINT", "mirror", ".cache/huggingface/hub", "", "mirror"},
		{"XDG_CACHE_HOME", filepath.Join(user, "xdg"), "xdg/huggingface/hub", "", "mirror"},
		{"HF_HOME", "~/home", "home/hub", "saved", "mirror"},
		{"HF_HOME", filepath.Join("$HOME", "home"), "home/hub", "saved", "mirror"},
		{"HUGGINGFACE_HUB_CACHE", "${HOME}/$PLUMB_UNSET", "$PLUMB_UNSET", "saved", "mirror"},
		{"HF_HUB_CACHE", "~", "", "saved", "mirror"},
		{"HF_HUB_CACHE", "~/models", "models", "saved", "mirror"},
		{"HUGGING_FACE_HUB_TOKEN", "old", "models", "old", "mirror"},
		{"HF_TOKEN", "set", "models", "set", "mirror"},
		{"HF_HUB_DISABLE_IMPLICIT_TOKEN", "1", "models", "", "mirror"},
	} {
		t.Setenv(c.variable, c.value)
		got := testkit.Must(Options{}.withDefaults())
		if filepath.Clean(got.CacheDir) != filepath.Join(user, c.cache) || got.Token != c.token || got.Endpoint != c.endpoint {
			t.Errorf("with %s=%s: %+v", c.variable, c.value, got)
		}
	}
	if got := testkit.Must(Options{Endpoint: "e", Token: "t", CacheDir: "c"}.withDefaults()); got.Endpoint+got.Token+got.CacheDir != "etc" {
		t.Errorf("the environment overrides the options: %+v", got)
	}
}

func TestMissingAndGatedModels(t *testing.T) {
	h := newFakeHub(t, "bart")
	check := func(name string, want error, phrase string) {
		t.Helper()
		before := len(h.requests(anyRequest))
		if err := h.fails(t, name, name, phrase); !errors.Is(err, want) || len(h.requests(anyRequest)) != before+1 {
			t.Errorf("got %v, want %v after one request", err, want)
		}
	}
	check("owner/other", ErrNotFound, "if it is private, set HF_TOKEN")
	check(testModel+"@v9", ErrNotFound, "no such branch")
	for _, c := range []struct {
		status       int
		code, phrase string
		want         error
	}{
		{http.StatusNotFound, "RepoNotFound", "check the name", ErrNotFound},
		{http.StatusNotFound, "", "no config.json", ErrNotFound},
		{http.StatusUnauthorized, "GatedRepo", "accept its terms on the hub and set HF_TOKEN", ErrGated},
		{http.StatusForbidden, "GatedRepo", "accept its terms", ErrGated},
		{http.StatusForbidden, "", "does not serve it", ErrGated},
	} {
		h.intercept = func(w http.ResponseWriter, _ *http.Request, _ int) bool {
			refuse(w, c.status, c.code)
			return true
		}
		check(testModel, c.want, c.phrase)
	}
}

func TestUnusableModelsCostNoWeights(t *testing.T) {
	for phrase, spoil := range map[string]func(files map[string][]byte){
		`unknown architecture: model_type is "mamba"`: func(f map[string][]byte) { f["config.json"] = []byte(`{"model_type": "mamba"}`) },
		"no tokenizer": func(f map[string][]byte) { delete(f, "merges.txt") },
		"no weights":   func(f map[string][]byte) { delete(f, weightsFile) },
	} {
		h := newFakeHub(t, "bart")
		spoil(h.files)
		_ = h.fails(t, testModel, phrase)
		if got := h.requests(toStorage); len(got) > 0 {
			t.Errorf("%s, but it fetched %v", phrase, got)
		}
	}
}

func TestBadSettingsMakeNoRequest(t *testing.T) {
	h := newFakeHub(t, "bart")
	for _, name := range []string{"", "a/b/c", "../tiny", "owner/..", "/tiny", `a\b`, "a--b", "a b", "a?b"} {
		_ = h.fails(t, name, "not a model's name")
	}
	for _, revision := range []string{"", "..", "a/../../b", "/a", "C:"} {
		_ = h.fails(t, testModel+"@"+revision, "not a branch, tag or commit")
	}
	h.opts.Token = "two words"
	_ = h.fails(t, testModel, "the token holds a space")
	h.opts.Endpoint = "no scheme"
	_ = h.fails(t, testModel, `the endpoint "no scheme"`)
	if got := h.requests(anyRequest); len(got) > 0 {
		t.Errorf("requests were made: %v", got)
	}
}

func TestSentenceEncodersComeWithTheirModules(t *testing.T) {
	h := newFakeHub(t, "bart")
	h.files = map[string][]byte{weightsFile: h.files[weightsFile]}
	for name, content := range map[string]string{
		configFile: `{"model_type": "bert"}`,
		modulesFile: `[{"path": "", "type": "sentence_transformers.models.Transformer"},
			{"path": "1_Pooling", "type": "sentence_transformers.models.Pooling"},
			{"path": "2_Dense", "type": "sentence_transformers.models.Dense"},
			{"path": "3_Normalize", "type": "sentence_transformers.models.Normalize"}]`,
		"vocab.txt": "[UNK]\n", "sentence_bert_config.json": `{"max_seq_length": 8}`,
		"1_Pooling/config.json": `{"pooling_mode_mean_tokens": true}`,
		"2_Dense/config.json":   `{"bias": true}`, "2_Dense/model.safetensors": "dense",
	} {
		h.files[name] = []byte(content)
	}
	dir := h.download(t, testModel)
	if target, err := os.Readlink(filepath.Join(dir, "1_Pooling", configFile)); err == nil && !strings.HasPrefix(filepath.ToSlash(target), "../../../blobs/") {
		t.Errorf("the link leads to %s", target)
	}
	before := len(h.requests(anyRequest))
	if h.download(t, testModel); len(h.requests(anyRequest)) > before {
		t.Error("a cached encoder made requests")
	}
	if err := os.RemoveAll(filepath.Join(dir, "1_Pooling")); err != nil {
		t.Fatal(err)
	}
	h.download(t, testModel)
}

func TestTokenizerOnlyTakesAnyArchitectureAndNoWeights(t *testing.T) {
	h := newFakeHub(t, "bart")
	config, weights := h.files[configFile], h.files[weightsFile]
	delete(h.files, weightsFile)
	h.files[configFile], h.opts.TokenizerOnly = []byte(`{"model_type": "unheard-of"}`), true
	h.download(t, testModel)
	before := len(h.requests(anyRequest))
	h.download(t, testModel)
	if len(h.requests(anyRequest)) > before || len(h.requests(func(q request) bool { return q.file == weightsFile })) > 0 {
		t.Errorf("requests: %v", h.requests(anyRequest))
	}

	// What it leaves does not pass for a whole model.
	h.files[configFile], h.opts.CacheDir = config, filepath.Join(t.TempDir(), "cache")
	h.download(t, testModel)
	h.files[weightsFile], h.opts.TokenizerOnly = weights, false
	h.download(t, testModel)
}
