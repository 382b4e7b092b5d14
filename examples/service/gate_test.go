package main

import (
	"context"
	"errors"
	"net"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"time"
)

// A chore is an endpoint that works until it is released or called off.
type chore struct {
	started, release chan struct{}
	ended            chan error
}

func newChore() *chore {
	return &chore{started: make(chan struct{}, 8), release: make(chan struct{}), ended: make(chan error, 8)}
}

func (c *chore) answer(ctx context.Context, _ struct{}, out *reply) error {
	c.started <- struct{}{}
	select {
	case <-c.release:
		out.send("done")
	case <-ctx.Done():
	}
	c.ended <- ctx.Err()
	return ctx.Err()
}

// postLater sends an empty request in the background, and delivers its status.
func (s *testServer) postLater(ctx context.Context) <-chan int {
	answered := make(chan int, 1)
	go func() {
		status, _ := s.post(ctx, "/", "{}")
		answered <- status
	}()
	return answered
}

func waitUntil(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			stacks := make([]byte, 1<<16)
			t.Fatalf("gave up waiting until %s:\n%s", what, stacks[:runtime.Stack(stacks, true)])
		}
	}
}

func TestWorkQueuesAndThenIsRefused(t *testing.T) {
	c, g := newChore(), newGate(limits{bodyBytes: 100, working: 1, waiting: 1, timeout: time.Minute})
	server := start(t, handler(g, c.answer))
	first := server.postLater(t.Context())
	<-c.started
	second := server.postLater(t.Context())
	waitUntil(t, "the second request queues", func() bool { return len(g.admitted) == 2 })

	if third := <-server.postLater(t.Context()); third != http.StatusServiceUnavailable {
		t.Errorf("a request beyond the queue got status %d", third)
	}
	if len(c.started) > 0 {
		t.Error("the second request did not wait for the first")
	}
	close(c.release)
	if a, b := <-first, <-second; a != http.StatusOK || b != http.StatusOK {
		t.Errorf("the admitted requests got status %d and %d", a, b)
	}
}

func TestDeadlineEndsTheWork(t *testing.T) {
	g := newGate(limits{bodyBytes: 100, working: 1, timeout: 20 * time.Millisecond})
	status, lines := start(t, handler(g, newChore().answer)).post(t.Context(), "/", "{}")
	if status != http.StatusServiceUnavailable || !strings.Contains(lines[0], "deadline") {
		t.Errorf("got %d %q", status, lines)
	}
}

func TestHangingUpEndsTheWork(t *testing.T) {
	c := newChore()
	ctx, hangUp := context.WithCancel(t.Context())
	start(t, handler(newGate(roomy), c.answer)).postLater(ctx)
	<-c.started
	hangUp()
	if err := <-c.ended; !errors.Is(err, context.Canceled) {
		t.Errorf("the work ended with %v", err)
	}
}

func TestShutdownLetsWorkFinish(t *testing.T) {
	c := newChore()
	server := start(t, handler(newGate(roomy), c.answer))
	answered := server.postLater(t.Context())
	<-c.started

	stopped := make(chan error, 1)
	go func() { stopped <- server.shutDown() }()
	waitUntil(t, "the server stops listening", func() bool {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", server.address)
		return err != nil || conn.Close() != nil
	})
	close(c.release)
	if status, err := <-answered, <-stopped; status != http.StatusOK || err != nil {
		t.Errorf("the request got status %d, and the shutdown %v", status, err)
	}
}
