package remote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	maxReplyBytes = 1 << 30
	firstPause    = 250 * time.Millisecond
	maxPause      = time.Minute
)

// A client exchanges JSON with one server.
type client struct {
	http    *http.Client
	base    *url.URL
	key     string
	timeout time.Duration
	retries int
	reached bool // it has answered before, so a connection that fails is worth another try
}

func newClient(address string, opts Options) (*client, error) {
	base, err := url.Parse(address)
	// The address is not repeated, as it may hold a secret.
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" || base.RawQuery != "" {
		return nil, errors.New("the server's URL must have the form http://host:port or https://host/path, with no query")
	}
	base.Path, base.RawPath = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/v1"), ""
	if opts.Timeout < 0 {
		return nil, fmt.Errorf("the Timeout is %v, want 0 or more", opts.Timeout)
	}
	return &client{
		http: cmp.Or(opts.Client, http.DefaultClient), base: base, key: strings.TrimSpace(opts.Key),
		timeout: cmp.Or(opts.Timeout, 5*time.Minute), retries: cmp.Or(opts.Retries, 5),
	}, nil
}

// String names the server in errors.
func (c *client) String() string {
	return "the server at " + c.base.Scheme + "://" + c.base.Host + c.base.Path
}

// call posts request, or with none gets, and decodes the reply. It tries again while that may help.
func (c *client) call(ctx context.Context, path string, request, reply any) error {
	var body []byte
	if request != nil {
		var err error
		if body, err = json.Marshal(request); err != nil {
			return err
		}
	}
	for try, pause := 1, firstPause; ; try, pause = try+1, min(2*pause, maxPause/2) {
		data, err := c.try(ctx, path, body)
		if err == nil {
			if err = json.Unmarshal(data, reply); err != nil {
				err = fmt.Errorf("%s gave a reply to %s that is not the JSON expected: %w", c, path, err)
			}
			return c.hideKey(err)
		}
		wait, passing := pause+rand.N(pause/4), c.reached
		if r, ok := errors.AsType[*refusal](err); ok {
			wait, passing = cmp.Or(r.wait, wait), r.passing() && r.wait <= maxPause
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if !passing || try > c.retries {
			if try > 1 {
				err = fmt.Errorf("%w (tried %d times)", err, try)
			}
			return c.hideKey(fmt.Errorf("%s, asked for %s, %w", c, path, err))
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
	}
}

func (c *client) try(ctx context.Context, path string, body []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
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
	response, err := c.http.Do(request)
	var data []byte
	if err == nil {
		defer response.Body.Close()
		data, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	}
	if inner, ok := errors.AsType[*url.Error](err); ok {
		err = inner.Err // the outer one repeats the URL
	}
	switch {
	case err != nil && ctx.Err() != nil: // not wrapped, since the caller's deadline has not passed
		return nil, fmt.Errorf("did not answer within %v", c.timeout)
	case err != nil:
		return nil, fmt.Errorf("did not answer: %w", err)
	case response.StatusCode != http.StatusOK:
		return nil, &refusal{response.StatusCode, c.withoutKey(messageOf(data)), retryAfter(response.Header.Get("Retry-After"))}
	}
	return data, nil
}

// A refusal is a reply with another status than 200.
type refusal struct {
	status  int
	message string
	wait    time.Duration // what the server asked for, or 0
}

func (r *refusal) Error() string {
	text := fmt.Sprintf("answered %d %s", r.status, http.StatusText(r.status))
	if r.message != "" {
		text += fmt.Sprintf(": %.300q", r.message)
	}
	switch {
	case r.status == http.StatusUnauthorized || r.status == http.StatusForbidden:
		text += "; it wants a valid key"
	case r.wait > 0:
		text += fmt.Sprintf("; it asks for a pause of %v", r.wait)
	}
	return text
}

func (r *refusal) passing() bool {
	return slices.Contains([]int{
		http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusBadGateway,
		http.StatusServiceUnavailable, http.StatusGatewayTimeout,
	}, r.status)
}

// Is knows each server's words for a full context.
func (r *refusal) Is(target error) bool {
	message := strings.ToLower(r.message)
	return target == ErrTooLong && slices.ContainsFunc([]string{"context size", "context length", "maximum model length"},
		func(words string) bool { return strings.Contains(message, words) })
}

// messageOf finds the message in the body of a refusal.
func messageOf(body []byte) string {
	var reply struct {
		Error           struct{ Message string }
		Message, Detail string
	}
	_ = json.Unmarshal(body, &reply) // any other body is its own message
	return cmp.Or(reply.Error.Message, reply.Message, reply.Detail, string(bytes.TrimSpace(body)))
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return max(0, time.Until(date).Round(time.Second))
	}
	return 0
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
	if err != nil {
		if text := c.withoutKey(err.Error()); text != err.Error() {
			return errors.New(text)
		}
	}
	return err
}
