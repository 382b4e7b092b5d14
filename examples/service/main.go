// Service translates, summarizes and scores over HTTP. It is meant to be copied.
//
//	go run ./examples/service
//	curl localhost:8080/translate -d '{"text": "The house is small."}'
//	curl localhost:8080/translate -d '{"text": "Click **Save**.", "format": "markdown", "glossary": {"save": ["Sichern"]}}'
//	curl localhost:8080/summarize -d '{"text": "...", "sentences": 2}'
//	curl localhost:8080/score -d '{"candidate": "a small house", "references": ["a house"]}'
//
// /translate streams JSON Lines: the text so far, and then the whole with "done".
// All requests share one model and its forward passes. Each has a deadline and a
// limit on its body, and its work stops when its client hangs up. An interrupt
// lets the requests in progress finish. There is no authentication, so the default
// address is local.
//
// The first run downloads t5-small, which takes 242 MB.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/plumb/plumb"
)

func main() {
	address := flag.String("addr", "localhost:8080", "where to listen")
	name := flag.String("model", "google-t5/t5-small", "a checkpoint's name on the hub, or its folder")
	prefix := flag.String("prefix", "translate English to German: ", "the task, for a model that needs one")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second interrupt kills at once
	if err := run(ctx, *address, *name, *prefix); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, address, name, prefix string) error {
	model, err := plumb.Open(ctx, name, plumb.Prefix(prefix), plumb.Width(4))
	if err != nil {
		return err
	}
	s, err := newService(model)
	if err != nil {
		return err
	}

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return err
	}
	log.Printf("listening on %s", listener.Addr())
	l := limits{bodyBytes: 256 << 10, upload: 10 * time.Second, timeout: 2 * time.Minute}
	return serve(ctx, listener, s.routes(l), l)
}

// serve answers requests until ctx ends, then gives those in progress their time to finish.
func serve(ctx context.Context, listener net.Listener, handler http.Handler, l limits) error {
	const grace = 5 * time.Second // to tell a client that its time is up
	server := &http.Server{
		Handler:        handler,
		MaxHeaderBytes: 16 << 10,
		ReadTimeout:    l.upload,
		WriteTimeout:   l.upload + l.timeout + grace,
		IdleTimeout:    time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), server.WriteTimeout)
	defer cancel()
	if err := server.Shutdown(closing); err != nil {
		return errors.Join(err, server.Close())
	}
	return nil
}
