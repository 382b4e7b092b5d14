package main

import (
	"context"
	"errors"
	"fmt"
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

func TestWorkWaitsItsTurn(t *testing.T) {
	c := newChore()
	server := start(t, handler(roomy, 1, c.answer))
	first := server.postLater(t.Context())
	<-c.started
	impatient, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if <-server.postLater(impatient); len(c.started) > 0 {
		t.Error("the second request did not wait for the first")
	}
	third := server.postLater(t.Context())
	close(c.release)
	if a, b := <-first, <-third; a != http.StatusOK || b != http.StatusOK {
		t.Errorf("the requests got status %d and %d", a, b)
	}
}

func TestStalledUploadsHoldUpNobody(t *testing.T) {
	c := newChore()
	close(c.release)
	server := start(t, handler(roomy, 1, c.answer))
	for range 100 {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", server.address)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		fmt.Fprint(conn, "POST / HTTP/1.1\r\nHost: test\r\nContent-Length: 100\r\n\r\n{")
	}
	if status := <-server.postLater(t.Context()); status != http.StatusOK {
		t.Errorf("a whole request got status %d", status)
	}
}

func TestDeadlineEndsTheWork(t *testing.T) {
	l := limits{bodyBytes: 100, timeout: 20 * time.Millisecond}
	status, lines := start(t, handler(l, 1, newChore().answer)).post(t.Context(), "/", "{}")
	if status != http.StatusServiceUnavailable || !strings.Contains(lines[0], "deadline") {
		t.Errorf("got %d %q", status, lines)
	}
}

func TestHangingUpEndsTheWork(t *testing.T) {
	c := newChore()
	ctx, hangUp := context.WithCancel(t.Context())
	start(t, handler(roomy, 1, c.answer)).postLater(ctx)
	<-c.started
	hangUp()
	if err := <-c.ended; !errors.Is(err, context.Canceled) {
		t.Errorf("the work ended with %v", err)
	}
}

func TestShutdownLetsWorkFinish(t *testing.T) {
	c := newChore()
	server := start(t, handler(roomy, 1, c.answer))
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
