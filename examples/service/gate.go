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

	"golang.org/x/sync/semaphore"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/rouge"
)

// limits bound what a request can take of the machine.
type limits struct {
	bodyBytes int64
	upload    time.Duration // for its body to arrive
	timeout   time.Duration // for its answer, the wait for a turn included
}

// A badRequestError is the client's fault.
type badRequestError struct{ error }

func (b badRequestError) Unwrap() error { return b.error }

// An endpoint answers a request with one or more lines of JSON.
type endpoint[Request any] func(ctx context.Context, request Request, out *reply) error

// handler returns the HTTP handler of an endpoint that works on so many requests at once.
func handler[Request any](l limits, atOnce int, answer endpoint[Request]) http.HandlerFunc {
	working := semaphore.NewWeighted(int64(atOnce))
	return func(w http.ResponseWriter, r *http.Request) {
		// The body comes first, so that a client that stalls holds up nobody.
		var request Request
		err := decode(http.MaxBytesReader(w, r.Body, l.bodyBytes), &request)
		ctx, cancel := context.WithTimeout(r.Context(), l.timeout)
		defer cancel()
		out := &reply{w: w, cancel: cancel}
		if err != nil {
			err = badRequestError{fmt.Errorf("reading the request: %w", err)}
		} else if err = working.Acquire(ctx, 1); err == nil {
			defer working.Release(1)
			err = answer(ctx, request, out)
		}
		if err != nil {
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
	case tooLarge, errors.Is(err, plumb.ErrTooLong), errors.Is(err, rouge.ErrTooLong):
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return http.StatusRequestTimeout
	case bad, errors.Is(err, plumb.ErrOption):
		return http.StatusBadRequest
	case errors.Is(err, plumb.ErrUnwritable):
		return http.StatusUnprocessableEntity
	case errors.Is(err, context.DeadlineExceeded):
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}
