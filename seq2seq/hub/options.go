package hub

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Options are the settings of a download. The zero value works: what is left
// out comes from the environment variables of the Hub's Python client.
type Options struct {
	// Endpoint is the hub's address: by default HF_ENDPOINT, or https://huggingface.co.
	Endpoint string
	// Token opens private and gated models: by default HF_TOKEN, or the token that
	// "hf auth login" saved, unless HF_HUB_DISABLE_IMPLICIT_TOKEN is set. It is
	// sent to the Endpoint's host and to no other.
	Token string
	// CacheDir is by default HF_HUB_CACHE, or HF_HOME/hub, or ~/.cache/huggingface/hub.
	CacheDir string
	// Offline forbids the network, as does HF_HUB_OFFLINE=1.
	Offline bool
	// Refresh asks the hub for the newest commit even if an older one is cached,
	// and about files that the cache notes as absent.
	Refresh bool
	// TokenizerOnly leaves out the weights and takes any architecture, for a model
	// that a server runs. The configuration and the generation settings still come.
	TokenizerOnly bool
	// Transport makes the requests: by default [http.DefaultTransport].
	Transport http.RoundTripper
	// Progress, if set, is told how many of a file's bytes have arrived. Files
	// come one after another, and the calls are made on Download's goroutine.
	Progress func(file string, done, total int64)
}

func (o Options) withDefaults() (Options, error) {
	home := homeDir()
	o.Endpoint = cmp.Or(o.Endpoint, os.Getenv("HF_ENDPOINT"), "https://huggingface.co")
	o.Token = strings.TrimSpace(o.Token)
	if o.Token == "" && !isTrue(os.Getenv(noImplicitToken)) {
		o.Token = implicitToken(home)
	}
	o.Offline = o.Offline || isTrue(cmp.Or(os.Getenv("HF_HUB_OFFLINE"), os.Getenv("TRANSFORMERS_OFFLINE")))
	o.CacheDir = cmp.Or(o.CacheDir, pathVariable("HF_HUB_CACHE"), pathVariable("HUGGINGFACE_HUB_CACHE"),
		under(home, "hub"))
	if o.CacheDir == "" {
		return o, errors.New("there is no home folder for the cache: set HF_HOME")
	}
	if o.Progress == nil {
		o.Progress = func(string, int64, int64) {}
	}
	return o, nil
}

const noImplicitToken = "HF_HUB_DISABLE_IMPLICIT_TOKEN"

func isTrue(value string) bool {
	return slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(value))
}

// homeDir returns HF_HOME or its default, or "" if there is neither.
func homeDir() string {
	user, _ := os.UserHomeDir()
	caches := cmp.Or(pathVariable("XDG_CACHE_HOME"), under(user, ".cache"))
	return cmp.Or(pathVariable("HF_HOME"), under(caches, "huggingface"))
}

func implicitToken(home string) string {
	if token := strings.TrimSpace(cmp.Or(os.Getenv("HF_TOKEN"), os.Getenv("HUGGING_FACE_HUB_TOKEN"))); token != "" {
		return token
	}
	token, _ := os.ReadFile(cmp.Or(pathVariable("HF_TOKEN_PATH"), under(home, "token")))
	return strings.TrimSpace(string(token))
}

var variablePattern = regexp.MustCompile(`\$\w+|\$\{[^}]*\}|%\w+%`)

// pathVariable reads an environment variable, and expands a leading "~" and other
// variables in it. As in Python, and unlike in os.ExpandEnv, one that is not set stays.
func pathVariable(name string) string {
	path := os.Getenv(name)
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		user, _ := os.UserHomeDir()
		path = under(user, rest)
	}
	return variablePattern.ReplaceAllStringFunc(path, func(variable string) string {
		value, set := os.LookupEnv(strings.Trim(variable, "${}%"))
		if !set || variable[0] == '%' && runtime.GOOS != "windows" {
			return variable
		}
		return value
	})
}

// under is filepath.Join, but returns "" if dir is.
func under(dir, name string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, name)
}

// patience returns how long the hub may stay silent before a request is made anew.
func patience() time.Duration {
	seconds, err := strconv.ParseFloat(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT"), 64)
	if err != nil || !(seconds > 0) {
		return 30 * time.Second
	}
	return time.Duration(min(seconds, time.Hour.Seconds()) * float64(time.Second))
}

// Names and revisions become paths in the cache, so no part may start with a dot.
const namePart = `\w[\w.-]{0,95}`

var (
	modelPattern    = regexp.MustCompile(`^` + namePart + `(/` + namePart + `)?$`)
	revisionPattern = regexp.MustCompile(`^` + namePart + `(/` + namePart + `){0,7}$`)
	commitPattern   = regexp.MustCompile(`^[0-9a-f]{40}$`)
)

func parseName(name string) (model, revision string, err error) {
	model, revision, hasRevision := strings.Cut(name, "@")
	if !hasRevision {
		revision = "main"
	}
	switch {
	case !modelPattern.MatchString(model) || strings.Contains(model, "--"):
		return "", "", errors.New("not a model's name, which is like google-t5/t5-small, nor an address with http://")
	case !revisionPattern.MatchString(revision) || !filepath.IsLocal(revision):
		return "", "", fmt.Errorf("%q is not a branch, tag or commit", revision)
	}
	return model, revision, nil
}
