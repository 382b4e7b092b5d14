// Package hub downloads checkpoints from the Hugging Face Hub: encoder-decoders,
// decoder-only models and sentence encoders.
//
// It keeps them in the cache of the Hub's Python client, in the same layout and
// under the same locks, so that neither fetches what the other already has.
package hub

import (
	"context"
	"errors"
	"fmt"
	"time"
)

var (
	// ErrNotFound reports that the hub has no such model or revision. A private
	// model looks the same to whoever has no token for it.
	ErrNotFound = errors.New("model not found")
	// ErrGated reports that the hub refuses access to the model.
	ErrGated = errors.New("model is gated")
	// ErrOffline reports that the model is not in the cache and downloading is turned off.
	ErrOffline = errors.New("model is not in the cache, and downloading is turned off")
)

// Download returns the folder of a checkpoint, ready to load. The name is the
// hub's, such as "google-t5/t5-small", and may end in "@" and a branch, tag or commit.
//
// A checkpoint that is whole in the cache is returned without touching the
// network. Otherwise Download fetches just the files that loading needs, and
// refuses an unknown architecture before it fetches any weights. It retries what
// fails for a passing reason and resumes what was cut off, in an earlier run too.
// A file gets its name only once it has the checksum that the hub gives for it.
//
// Goroutines and processes may download the same model at once.
func Download(ctx context.Context, name string, opts Options) (dir string, err error) {
	if dir, err = download(ctx, name, opts); err != nil {
		return "", fmt.Errorf("hub: %s: %w", name, err)
	}
	return dir, nil
}

func download(ctx context.Context, name string, opts Options) (string, error) {
	model, revision, err := parseName(name)
	if err != nil {
		return "", err
	}
	if opts, err = opts.withDefaults(); err != nil {
		return "", err
	}
	store := newCache(opts.CacheDir, model)
	cached := store.snapshot(revision)
	state := cached.state(opts.TokenizerOnly)
	switch {
	case opts.Offline && state == lacking:
		return "", ErrOffline
	case opts.Offline, state == whole && !opts.Refresh:
		return cached.dir(), nil
	}

	hub, err := newRemote(opts, model)
	if err != nil {
		return "", err
	}
	f := fetcher{hub: hub, cache: store, progress: opts.Progress, refresh: opts.Refresh, tokenizerOnly: opts.TokenizerOnly}
	if state == lacking || opts.Refresh {
		return f.fetchCheckpoint(ctx, revision)
	}
	// The cache has no word on some optional files.
	// They are worth one try, but a hub out of reach is no reason to fail.
	hub.attempts, hub.patience = 1, min(hub.patience, 5*time.Second)
	if _, err := f.fetchCheckpoint(ctx, cached.commit); err != nil && ctx.Err() != nil {
		return "", err
	}
	return cached.dir(), nil
}
