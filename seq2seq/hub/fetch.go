package hub

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/internal/model/weights"
)

// Limits on what the hub may announce.
const (
	maxSmallFileBytes = 32 << 20
	maxWeightsBytes   = 128 << 30 // all shards together
)

// A fetcher brings files from the hub into the cache.
type fetcher struct {
	hub      *remote
	cache    cache
	progress func(file string, done, total int64)
	refresh  bool // ask again about files that are noted as absent

	tokenizerOnly bool
}

// fetchCheckpoint completes the snapshot of a revision, and returns its folder.
// The weights come last, so a snapshot that has them has everything.
func (f fetcher) fetchCheckpoint(ctx context.Context, revision string) (string, error) {
	config, err := f.hub.describe(ctx, revision, configFile)
	if _, absent := errors.AsType[noFileError](err); absent {
		return "", fmt.Errorf("%w: the hub has no %s for it", ErrNotFound, configFile)
	}
	if err != nil {
		return "", err
	}
	// From here on the commit is named, in case the branch moves meanwhile.
	s := snapshot{f.cache, config.commit}
	if err := f.fetchFile(ctx, s, config, maxSmallFileBytes); err != nil {
		return "", err
	}
	if err := f.fetchOptionalFiles(ctx, s); err != nil {
		return "", err
	}
	if !f.tokenizerOnly {
		if err := f.fetchWeights(ctx, s); err != nil {
			return "", err
		}
	}
	if revision == s.commit {
		return s.dir(), nil
	}
	return s.dir(), writeFile(s.ref(revision), strings.NewReader(s.commit))
}

func (f fetcher) fetchOptionalFiles(ctx context.Context, s snapshot) error {
	err := s.forOptionalFiles(f.tokenizerOnly, func(name string) error {
		_, err := f.fetchIfExists(ctx, s, name, maxSmallFileBytes)
		return err
	})
	if err != nil {
		return err
	}
	if !tokenizer.Present(os.DirFS(s.dir())) {
		return errors.New("the model has no tokenizer on the hub")
	}
	return nil
}

func (f fetcher) fetchWeights(ctx context.Context, s snapshot) error {
	entries := weights.Files()
	if cached := s.weightsEntry(); cached != "" {
		entries = []string{cached}
	}
	for _, entry := range entries {
		var limit int64 = maxWeightsBytes
		if strings.HasSuffix(entry, weights.IndexSuffix) {
			limit = maxSmallFileBytes
		}
		exists, err := f.fetchIfExists(ctx, s, entry, limit)
		if err != nil {
			return err
		}
		if exists {
			return f.fetchShards(ctx, s, entry)
		}
	}
	return errors.New("the model has no weights as safetensors or pytorch_model.bin on the hub")
}

func (f fetcher) fetchShards(ctx context.Context, s snapshot, entry string) error {
	names, err := s.shards(entry)
	if err != nil {
		return err
	}
	var shards []remoteFile
	var total int64
	for _, name := range slices.DeleteFunc(names, s.has) {
		shard, err := f.hub.describe(ctx, s.commit, name)
		if err != nil {
			return err
		}
		if shard.size > maxWeightsBytes-total {
			return fmt.Errorf("the shards take more than the limit of %d bytes", int64(maxWeightsBytes))
		}
		shards = append(shards, shard)
		total += shard.size
	}
	for _, shard := range shards {
		if err := f.fetchFile(ctx, s, shard, maxWeightsBytes); err != nil {
			return err
		}
	}
	return nil
}

// fetchIfExists reports whether the commit has the file, and leaves a note if it has not.
func (f fetcher) fetchIfExists(ctx context.Context, s snapshot, name string, limit int64) (bool, error) {
	if s.has(name) {
		return true, nil
	}
	if s.knownAbsent(name) && !f.refresh {
		return false, nil
	}
	file, err := f.hub.describe(ctx, s.commit, name)
	if absent, ok := errors.AsType[noFileError](err); ok {
		s.noteAbsence(name, absent.commit == s.commit)
		return false, nil
	}
	if err != nil {
		return false, err
	}
	s.forgetAbsence(name)
	return true, f.fetchFile(ctx, s, file, limit)
}

func (f fetcher) fetchFile(ctx context.Context, s snapshot, file remoteFile, limit int64) error {
	if s.has(file.name) {
		return nil
	}
	if file.size > limit {
		return fmt.Errorf("%s has %d bytes, the limit is %d", file.name, file.size, limit)
	}
	if err := f.fetchBlob(ctx, file); err != nil {
		return fmt.Errorf("%s: %w", file.name, err)
	}
	return s.link(file.name, file.checksum)
}
