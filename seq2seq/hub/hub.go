package hub

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

var (
	// ErrNotFound reports that the hub has no such model or revision. A private
	// model looks the same to whoever has no token for it.
	ErrNotFound = errors.New("model not found")
	// ErrGated reports that the hub refuses access to the model.
	ErrGated = errors.New("model is gated")
	// ErrOffline reports that the model is not whole in the cache, and downloading is turned off.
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
// Only a 404 means that a model has no such file. Download never returns a folder
// that may lack some of the model's settings, such as generation_config.json.
//
// Goroutines and processes may download the same model at once.
func Download(ctx context.Context, name string, opts Options) (dir string, err error) {
	dir, err = download(ctx, name, opts)
	if err != nil {
		return "", fmt.Errorf("hub: %s: %w", name, err)
	}
	return dir, nil
}

func download(ctx context.Context, name string, opts Options) (string, error) {
	model, revision, err := parseName(name)
	if err != nil {
		return "", err
	}
	opts, err = opts.withDefaults()
	if err != nil {
		return "", err
	}
	store := newCache(opts.CacheDir, model)
	cached := store.snapshot(revision)
	loadable, unknown := cached.inventory(opts.TokenizerOnly)
	settings := slices.DeleteFunc(slices.Clone(unknown), func(file string) bool { return !cached.holdsSettings(file) })
	inDoubt := func(cause error) error {
		return fmt.Errorf("%w; the cache does not say whether the model has %s: open it once with the hub in reach, "+
			"or give the folder %s to use it as it is", cause, strings.Join(settings, " or "), cached.dir())
	}
	switch {
	case opts.Offline && !loadable:
		return "", ErrOffline
	case opts.Offline && len(settings) > 0:
		return "", inDoubt(ErrOffline)
	case opts.Offline, loadable && len(unknown) == 0 && !opts.Refresh:
		return cached.dir(), nil
	}

	hub, err := newRemote(opts, model)
	if err != nil {
		return "", err
	}
	f := fetcher{
		hub:           hub,
		cache:         store,
		progress:      opts.Progress,
		refresh:       opts.Refresh,
		tokenizerOnly: opts.TokenizerOnly,
	}
	switch {
	case !loadable || opts.Refresh:
		return f.fetchCheckpoint(ctx, revision)
	case len(settings) > 0:
		if _, err := f.fetchCheckpoint(ctx, cached.commit); err != nil {
			return "", inDoubt(err)
		}
	default: // the files in doubt are worth one short try, and no failure
		hub.retries.Attempts = 1
		hub.patience = min(hub.patience, 5*time.Second)
		if _, err := f.fetchCheckpoint(ctx, cached.commit); err != nil && ctx.Err() != nil {
			return "", err
		}
	}
	return cached.dir(), nil
}
