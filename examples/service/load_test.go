package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"runtime"
	"sync"
	"testing"
	"time"
)

var requestsPerClient = flag.Int("requests", 25, "what each client of the load test sends in a round")

const clients, rounds = 8, 4

// A third of the requests hang up: within their body, at a random moment, or once the answer begins.
func (s *testServer) playClient(t *testing.T, rng *rand.Rand, all []exchange) {
	for range *requestsPerClient {
		e := all[rng.IntN(len(all))]
		switch rng.IntN(9) {
		case 0:
			conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", s.address)
			if err != nil {
				t.Error(err)
				return
			}
			fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: test\r\nContent-Length: %d\r\n\r\n%s", e.path, len(e.body), e.body[:len(e.body)/2])
			_ = conn.Close()
		case 1:
			ctx, cancel := context.WithTimeout(t.Context(), time.Duration(rng.IntN(3000))*time.Microsecond)
			s.post(ctx, e.path, e.body)
			cancel()
		case 2:
			if response, err := s.open(t.Context(), e.path, e.body); err == nil {
				_ = response.Body.Close()
			}
		default:
			if status, lines := s.post(t.Context(), e.path, e.body); status != http.StatusOK || lines[len(lines)-1] != e.want {
				t.Errorf("%s %s: got %d %q, want %s", e.path, e.body, status, lines, e.want)
			}
		}
	}
}

func liveBytes() int64 {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestLoad(t *testing.T) {
	s := tinyService(t)
	all := exchanges(t, s)
	goroutines := runtime.NumGoroutine() + 2 // the server's own, which may be slow to start
	server := start(t, s.routes(roomy))

	var live []int64
	for round := range uint64(rounds) {
		var wg sync.WaitGroup
		for client := range uint64(clients) {
			wg.Go(func() { server.playClient(t, rand.New(rand.NewPCG(round, client)), all) })
		}
		wg.Wait()
		waitUntil(t, "every goroutine is gone", func() bool {
			server.client.CloseIdleConnections()
			return runtime.NumGoroutine() <= goroutines
		})
		live = append(live, liveBytes())
	}
	t.Logf("live bytes after each round of %d requests: %d", clients**requestsPerClient, live)
	if growth := live[rounds-1] - live[0]; growth > 128<<10 {
		t.Errorf("the heap grew by %d bytes after the first round", growth)
	}
}
