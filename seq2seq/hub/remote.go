package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/plumb/plumb/internal/model/retry"
)

const (
	defaultAttempts = 5
	longestPause    = 5*time.Minute + time.Second // the hub's rate limits last that long
)

// firstPause is a variable so that tests can shorten it.
var firstPause = 500 * time.Millisecond

// A remote is one model on the hub.
type remote struct {
	model    *url.URL
	token    string
	remedy   string // for a lack of access
	client   http.Client
	patience time.Duration
	retries  retry.Policy
}

func newRemote(opts Options, model string) (*remote, error) {
	endpoint, err := url.Parse(opts.Endpoint)
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, fmt.Errorf("the endpoint %q is not an address like https://huggingface.co", opts.Endpoint)
	}
	if strings.ContainsFunc(opts.Token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("the token holds a space or a character that is not ASCII")
	}
	remedy := "set HF_TOKEN"
	if opts.Token != "" {
		remedy = "check that the token gives access"
	} else if isTrue(os.Getenv(noImplicitToken)) {
		remedy += " and unset " + noImplicitToken
	}
	return &remote{
		model:    endpoint.JoinPath(model),
		token:    opts.Token,
		remedy:   remedy,
		client:   http.Client{Transport: opts.Transport, CheckRedirect: checkRedirect},
		patience: patience(),
		retries:  retry.Policy{Attempts: defaultAttempts, FirstPause: firstPause, LongestPause: longestPause},
	}, nil
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	const maxRedirects = 10
	hub := earlier[0].URL
	header := next.Response.Header
	leaves := next.URL.Scheme != hub.Scheme || next.URL.Host != hub.Host
	// The hub describes a large file in the reply that points to its storage.
	describes := header.Get("X-Linked-Size") != "" || leaves && header.Get("X-Linked-Etag") != ""
	if next.Method == http.MethodHead && describes {
		return http.ErrUseLastResponse
	}
	if len(earlier) > maxRedirects {
		return errRedirects
	}
	// net/http would pass the token on to a subdomain, another port or plain HTTP.
	if leaves {
		next.Header.Del("Authorization")
	}
	return nil
}

// A remoteFile is what the hub says of a file.
type remoteFile struct {
	name, commit, checksum string
	size                   int64
}

var checksumPattern = regexp.MustCompile(`^([0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64})$`)

// describe asks about a file of a revision. The error wraps a noFileError if there is none.
func (r *remote) describe(ctx context.Context, revision, name string) (remoteFile, error) {
	var header http.Header
	err := r.retries.Do(ctx, func() (err error) {
		header, err = r.head(ctx, revision, name)
		return err
	})
	if err != nil {
		return remoteFile{}, fmt.Errorf("%s: %w", name, err)
	}
	return parseDescription(header, revision, name)
}

// head returns the headers that describe a file, from whichever reply has them.
func (r *remote) head(ctx context.Context, revision, name string) (http.Header, error) {
	reply, err := r.request(ctx, http.MethodHead, revision, name, 0)
	if err != nil {
		return nil, err
	}
	_ = reply.Body.Close()
	header := reply.Header.Clone()
	for hop := reply; hop != nil && hop.Request != nil; hop = hop.Request.Response {
		for _, key := range []string{"X-Repo-Commit", "X-Linked-Etag"} {
			header.Set(key, cmp.Or(header.Get(key), hop.Header.Get(key)))
		}
	}
	if header.Get("X-Linked-Size") == "" && (reply.StatusCode != http.StatusOK || header.Get("Content-Length") == "") {
		// Storage may have signed its address for GET alone. The body is left unread.
		reply, err = r.request(ctx, http.MethodGet, revision, name, 0)
		if err != nil {
			return nil, err
		}
		_ = reply.Body.Close()
		header.Set("Content-Length", reply.Header.Get("Content-Length"))
	}
	return header, nil
}

// parseDescription accepts only hexadecimal names, as they become paths in the cache.
func parseDescription(header http.Header, revision, name string) (remoteFile, error) {
	etag := cmp.Or(header.Get("X-Linked-Etag"), header.Get("Etag"))
	size, err := strconv.ParseInt(cmp.Or(header.Get("X-Linked-Size"), header.Get("Content-Length")), 10, 64)
	file := remoteFile{
		name:     name,
		commit:   cmp.Or(commitPattern.FindString(revision), header.Get("X-Repo-Commit")),
		checksum: strings.Trim(strings.TrimPrefix(etag, "W/"), `"`),
		size:     size,
	}
	switch {
	case !commitPattern.MatchString(file.commit):
		return file, fmt.Errorf("%s: the server gives %.80q as its commit: is the endpoint a model hub?",
			name, file.commit)
	case !checksumPattern.MatchString(file.checksum):
		return file, fmt.Errorf("%s cannot be verified: its ETag is %.80q, and %s", name, etag, etagRule)
	case err != nil || size < 0:
		return file, fmt.Errorf("%s: the server does not give its size; "+
			"a mirror must send X-Linked-Size or Content-Length", name)
	}
	return file, nil
}

// open asks for a file's content from offset on. It also reports whether the
// server sends it from the start all the same.
func (r *remote) open(ctx context.Context, file remoteFile, offset int64) (io.ReadCloser, bool, error) {
	reply, err := r.request(ctx, http.MethodGet, file.commit, file.name, offset)
	if err != nil {
		return nil, false, err
	}
	if reply.StatusCode != http.StatusPartialContent {
		return reply.Body, true, nil
	}
	sent := reply.Header.Get("Content-Range")
	if strings.HasPrefix(sent, fmt.Sprintf("bytes %d-", offset)) {
		return reply.Body, false, nil
	}
	_ = reply.Body.Close()
	if offset == 0 {
		return nil, false, fmt.Errorf("the server sends %.80q in place of the whole file", sent)
	}
	body, _, err := r.open(ctx, file, 0) // the server gets ranges wrong
	return body, true, err
}

// request returns a successful reply. It, or a read of the reply's body, fails
// when the server is silent for too long.
func (r *remote) request(ctx context.Context, method, revision, name string, offset int64) (*http.Response, error) {
	address := r.model.JoinPath("resolve", url.PathEscape(revision))
	for part := range strings.SplitSeq(name, "/") {
		address = address.JoinPath(url.PathEscape(part))
	}
	watch := newWatchdog(ctx, r.patience)
	req, err := http.NewRequestWithContext(watch.ctx, method, address.String(), nil)
	if err != nil {
		watch.stop()
		return nil, err
	}
	req.Header.Set("User-Agent", "plumb")
	req.Header.Set("Accept-Encoding", "identity") // sizes and ranges must count the file's own bytes
	if r.token != "" {
		req.Header.Set("Authorization", "Bearer "+r.token)
	}
	if offset > 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	reply, err := r.client.Do(req)
	if err != nil {
		defer watch.stop()
		return nil, connectionError(r.model.Host, watch.explain(err))
	}
	reply.Body = watchedBody{reply.Body, watch}
	if err := statusError(reply, r.remedy); err != nil {
		_ = reply.Body.Close()
		return nil, err
	}
	return reply, nil
}
