package hub

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"github.com/plumb/plumb/internal/model/retry"
)

var errRedirects = errors.New("too many redirects")

// A noFileError reports a 404 for a file. No other answer means that there is no such file.
type noFileError struct {
	commit string // the one that the hub says lacks it, or "" after a bare 404
}

func (noFileError) Error() string { return "the hub has no such file" }

// statusError says what a reply's status means, or returns nil for success.
// The remedy is what to do about a lack of access.
func statusError(reply *http.Response, remedy string) error {
	status := reply.StatusCode
	describesFile := status/100 == 3 && reply.Request.Method == http.MethodHead // see checkRedirect
	if status == http.StatusOK || status == http.StatusPartialContent || describesFile {
		return nil
	}
	answer := fmt.Sprintf("the hub answers %d %s", status, http.StatusText(status))
	if message := reply.Header.Get("X-Error-Message"); message != "" {
		answer += fmt.Sprintf(", %.200q", message)
	}
	switch code := reply.Header.Get("X-Error-Code"); {
	case code == "GatedRepo":
		return fmt.Errorf("%w: accept its terms on the hub and %s (%s)", ErrGated, remedy, answer)
	case code == "RevisionNotFound":
		return fmt.Errorf("%w: it has no such branch, tag or commit", ErrNotFound)
	case code == "EntryNotFound" && status == http.StatusNotFound:
		return noFileError{reply.Header.Get("X-Repo-Commit")}
	case code == "RepoNotFound", status == http.StatusUnauthorized:
		return fmt.Errorf("%w: check the name, or if it is private, %s (%s)", ErrNotFound, remedy, answer)
	case status == http.StatusForbidden:
		return fmt.Errorf("%w, or this endpoint does not serve it: %s; "+
			"a mirror must answer 404 for a file that the model lacks (%s)", ErrGated, remedy, answer)
	case status == http.StatusNotFound:
		return noFileError{}
	case status == http.StatusRequestTimeout, status == http.StatusTooManyRequests, status/100 == 5:
		return retry.TransientError{Err: errors.New(answer), Wait: requestedWait(reply)}
	}
	return errors.New(answer)
}

// rateLimitPattern matches a quota with no requests left, and the seconds until it is renewed.
var rateLimitPattern = regexp.MustCompile(`"\w+"\s*;\s*r\s*=\s*0+\s*;\s*t\s*=\s*(\d+)`)

// requestedWait returns how long the server asks to be left alone, or 0.
func requestedWait(reply *http.Response) time.Duration {
	quota := rateLimitPattern.FindStringSubmatch(reply.Header.Get("RateLimit"))
	if quota != nil && reply.StatusCode == http.StatusTooManyRequests {
		return retry.After(quota[1]) + time.Second // the figure may be rounded down
	}
	return retry.After(reply.Header.Get("Retry-After"))
}

// connectionError describes a request that got no reply.
func connectionError(host string, err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // its address may be a signed one, which has no place in a log
	}
	err = fmt.Errorf("no reply from %s: %w", host, err)
	dns, isDNS := errors.AsType[*net.DNSError](err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	if isDNS && dns.IsNotFound || badCertificate || errors.Is(err, errRedirects) {
		return err
	}
	return retry.TransientError{Err: err}
}

// A watchdog cancels a request on which nothing arrives for too long.
type watchdog struct {
	ctx      context.Context
	cancel   context.CancelCauseFunc
	timer    *time.Timer
	patience time.Duration
}

func newWatchdog(ctx context.Context, patience time.Duration) *watchdog {
	w := &watchdog{patience: patience}
	w.ctx, w.cancel = context.WithCancelCause(ctx)
	w.timer = time.AfterFunc(patience, func() { w.cancel(fmt.Errorf("the server was silent for %v", patience)) })
	return w
}

func (w *watchdog) stop() {
	w.timer.Stop()
	w.cancel(nil)
}

// explain replaces an error that cancelling caused with the reason for cancelling.
func (w *watchdog) explain(err error) error {
	if err != nil && w.ctx.Err() != nil {
		return context.Cause(w.ctx)
	}
	return err
}

// A watchedBody counts only the time spent waiting in Read, not a slow disk's.
type watchedBody struct {
	body  io.ReadCloser
	watch *watchdog
}

func (b watchedBody) Read(p []byte) (int, error) {
	b.watch.timer.Reset(b.watch.patience)
	n, err := b.body.Read(p)
	b.watch.timer.Stop()
	return n, b.watch.explain(err)
}

func (b watchedBody) Close() error {
	defer b.watch.stop()
	return b.body.Close()
}
