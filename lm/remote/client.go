package remote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/plumb/plumb/internal/model/retry"
)

// A reply may take the sum of these, in bytes.
const (
	replyBase           = 4 << 20 // for settings and a chat template
	replyPerRequestByte = 64      // at worst each byte of a text comes back as a token with its piece
	replyPerListedToken = 512     // five times the usual
)

// A client exchanges JSON with one server.
type client struct {
	http    *http.Client
	base    *url.URL
	key     string
	timeout time.Duration
	retries retry.Policy
	reached bool // it has answered before, so a connection that fails is worth another try
}

func newClient(address string, opts Options) (*client, error) {
	base, err := url.Parse(address)
	// The address is not repeated, as it may hold a secret.
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" || base.RawQuery != "" {
		return nil, errors.New("the server's URL must have the form http://host:port or https://host/path, " +
			"with no query")
	}
	base.Path = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/v1")
	base.RawPath = ""
	if opts.Timeout < 0 {
		return nil, fmt.Errorf("the Timeout is %v, want 0 or more", opts.Timeout)
	}
	return &client{
		http:    cmp.Or(opts.Client, http.DefaultClient),
		base:    base,
		key:     strings.TrimSpace(opts.Key),
		timeout: cmp.Or(opts.Timeout, 5*time.Minute),
		retries: retry.Policy{
			Attempts:     1 + min(cmp.Or(opts.Retries, 5), 1<<30),
			FirstPause:   250 * time.Millisecond,
			LongestPause: time.Minute,
		},
	}, nil
}

// String names the server in errors.
func (c *client) String() string {
	return "the server at " + c.base.Scheme + "://" + c.base.Host + c.base.Path
}

// call posts request, or with none gets, and decodes the reply. It tries again while that may help.
func (c *client) call(ctx context.Context, path string, request, reply any) error {
	return c.callForLists(ctx, path, 0, request, reply)
}

// callForLists is call for a reply that lists so many tokens with their probabilities.
func (c *client) callForLists(ctx context.Context, path string, listed int64, request, reply any) error {
	var body, data []byte
	var err error
	if request != nil {
		body, err = json.Marshal(request)
		if err != nil {
			return err
		}
	}
	limit := replyBase + replyPerRequestByte*int64(len(body)) + replyPerListedToken*listed
	err = c.retries.Do(ctx, func() (err error) {
		data, err = c.try(ctx, path, body, limit)
		return err
	})
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	if _, outage := errors.AsType[retry.TransientError](err); outage {
		return fmt.Errorf("%s is %w: asked for %s, it %w", c, ErrUnavailable, path, c.hideKey(err))
	}
	if err != nil {
		return fmt.Errorf("%s, asked for %s, %w", c, path, c.hideKey(err))
	}
	if err := json.Unmarshal(data, reply); err != nil {
		return fmt.Errorf("%s gave a reply to %s that is not the JSON expected: %w", c, path, c.hideKey(err))
	}
	return nil
}

// try makes one request, and returns a reply of at most limit bytes.
func (c *client) try(ctx context.Context, path string, body []byte, limit int64) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	request, err := c.newRequest(ctx, path, body)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, c.noAnswer(ctx, err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, limit+1))
	if err != nil {
		return nil, c.noAnswer(ctx, err)
	}
	if response.StatusCode != http.StatusOK {
		r := &refusal{response.StatusCode, c.withoutKey(messageOf(data))}
		if r.transient() {
			return nil, retry.TransientError{Err: r, Wait: retry.After(response.Header.Get("Retry-After"))}
		}
		return nil, r
	}
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("sent more than %d bytes, which is the most that such a request can need", limit)
	}
	return data, nil
}

func (c *client) newRequest(ctx context.Context, path string, body []byte) (*http.Request, error) {
	method := http.MethodPost
	if body == nil {
		method = http.MethodGet
	}
	path, query, _ := strings.Cut(path, "?")
	address := c.base.JoinPath(path)
	address.RawQuery = query
	request, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.key != "" {
		request.Header.Set("Authorization", "Bearer "+c.key)
	}
	return request, nil
}

// noAnswer describes a try that failed before its reply was whole. The context is the try's own.
func (c *client) noAnswer(ctx context.Context, cause error) error {
	if outer, ok := errors.AsType[*url.Error](cause); ok {
		cause = outer.Err // the outer one repeats the URL
	}
	err := fmt.Errorf("did not answer: %w", cause)
	if ctx.Err() != nil { // not wrapped, or it would pass for the caller's deadline
		err = fmt.Errorf("did not answer within %v", c.timeout)
	}
	if !c.reached {
		return err
	}
	return retry.TransientError{Err: err}
}

// withoutKey blots out the key, and a password in the URL: servers and proxies repeat what they refuse.
func (c *client) withoutKey(text string) string {
	password, _ := c.base.User.Password()
	for _, secret := range []string{c.key, password} {
		if secret != "" {
			escaped, _ := json.Marshal(secret)
			text = strings.NewReplacer(secret, "[key]", string(escaped[1:len(escaped)-1]), "[key]").Replace(text)
		}
	}
	return text
}

// hideKey returns err or, if that holds the key, an error that wraps nothing.
func (c *client) hideKey(err error) error {
	if text := c.withoutKey(err.Error()); text != err.Error() {
		return errors.New(text)
	}
	return err
}
