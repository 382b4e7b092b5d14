package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"
)

// limits bound what requests can take of the machine.
type limits struct {
	bodyBytes int64
	working   int           // requests that compute at once
	waiting   int           // further requests that may queue; the rest are refused
	timeout   time.Duration // for a request, its wait included
}

// A gate holds requests to the limits.
type gate struct {
	limits
	admitted, workers chan struct{} // semaphores
}

func newGate(l limits) *gate {
	return &gate{
		limits:   l,
		admitted: make(chan struct{}, l.working+l.waiting),
		workers:  make(chan struct{}, l.working),
	}
}

var errBusy = errors.New("too many requests are waiting; try again shortly")

// A badRequestError is the client's fault.
type badRequestError struct{ error }

func (b badRequestError) Unwrap() error { return b.error }

// An endpoint answers a request with one or more lines of JSON.
type endpoint[Request any] func(ctx context.Context, request Request, out *reply) error

// handler returns the HTTP handler of an endpoint behind g.
func handler[Request any](g *gate, answer endpoint[Request]) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), g.timeout)
		defer cancel()
		out := &reply{w: w, cancel: cancel}

		select {
		case g.admitted <- struct{}{}:
			defer func() { <-g.admitted }()
		default:
			w.Header().Set("Retry-After", "1")
			out.fail(errBusy)
			return
		}

		// The body comes first, so that a slow client holds up no worker.
		var request Request
		if err := decode(http.MaxBytesReader(w, r.Body, g.bodyBytes), &request); err != nil {
			out.fail(badRequestError{fmt.Errorf("reading the request: %w", err)})
			return
		}

		select {
		case g.workers <- struct{}{}:
			defer func() { <-g.workers }()
		case <-ctx.Done():
			out.fail(ctx.Err())
			return
		}
		if err := answer(ctx, request, out); err != nil {
			out.fail(err)
		}
	}
}

// decode reads body to its end: only then does the server watch for a client that hangs up.
func decode(body io.Reader, request any) error {
	decoder := json.NewDecoder(body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(request); err != nil {
		return err
	}
	switch _, err := decoder.Token(); {
	case err == nil:
		return errors.New("there is more than one JSON value")
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}

// A reply is the lines of JSON that answer one request.
type reply struct {
	w       http.ResponseWriter
	cancel  context.CancelFunc
	started bool
}

// send delivers a line at once. If that fails the client is gone, and the work is called off.
func (r *reply) send(line any) {
	r.start(http.StatusOK)
	if json.NewEncoder(r.w).Encode(line) != nil || http.NewResponseController(r.w).Flush() != nil {
		r.cancel()
	}
}

// fail ends the reply with an error. After the first line, the status can no longer change.
func (r *reply) fail(err error) {
	r.start(statusOf(err))
	r.send(map[string]string{"error": err.Error()})
}

func (r *reply) start(status int) {
	if !r.started {
		r.started = true
		r.w.Header().Set("Content-Type", "application/x-ndjson")
		r.w.WriteHeader(status)
	}
}

func statusOf(err error) int {
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	_, bad := errors.AsType[badRequestError](err)
	switch {
	case tooLarge:
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return http.StatusRequestTimeout
	case bad:
		return http.StatusBadRequest
	case errors.Is(err, errBusy), errors.Is(err, context.DeadlineExceeded):
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}
