package hub

import (
	"cmp"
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
	var refusal error
	for name, err := range s.optionalFiles(f.tokenizerOnly) {
		if err == nil {
			_, err = f.fetchIfExists(ctx, s, name, maxSmallFileBytes, &refusal)
		}
		if err != nil {
			return err
		}
	}
	if !tokenizer.Present(os.DirFS(s.dir())) {
		return lacks("no tokenizer", refusal)
	}
	return nil
}

// lacks reports what a model is without, and a refusal that may be why.
func lacks(what string, refusal error) error {
	if refusal != nil {
		return fmt.Errorf("the model has %s that can be fetched; %w", what, refusal)
	}
	return errors.New("the model has " + what + " on the hub")
}

func (f fetcher) fetchWeights(ctx context.Context, s snapshot) error {
	var refusal error
	entries := weights.Files()
	if cached := s.weightsEntry(); cached != "" {
		entries = []string{cached}
	}
	for _, entry := range entries {
		var limit int64 = maxWeightsBytes
		if strings.HasSuffix(entry, weights.IndexSuffix) {
			limit = maxSmallFileBytes
		}
		exists, err := f.fetchIfExists(ctx, s, entry, limit, &refusal)
		if err != nil {
			return err
		}
		if exists {
			return f.fetchShards(ctx, s, entry)
		}
	}
	return lacks("no weights as safetensors or pytorch_model.bin", refusal)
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
		shards, total = append(shards, shard), total+shard.size
	}
	for _, shard := range shards {
		if err := f.fetchFile(ctx, s, shard, maxWeightsBytes); err != nil {
			return err
		}
	}
	return nil
}

// fetchIfExists reports whether the file can be had. Some mirrors answer 403 for
// one that does not exist, so such a refusal is only stored, in case it matters.
//
// Python trusts a note of absence for good. One is written only on the hub's own
// word about this commit, never for a bare 404, which any proxy can send.
func (f fetcher) fetchIfExists(ctx context.Context, s snapshot, name string, limit int64, refusal *error) (bool, error) {
	if s.has(name) {
		return true, nil
	}
	if s.knownAbsent(name) && !f.refresh {
		return false, nil
	}
	file, err := f.hub.describe(ctx, s.commit, name)
	absent, isAbsent := errors.AsType[noFileError](err)
	switch {
	case isAbsent && absent.commit == s.commit:
		s.noteAbsence(name)
		return false, nil
	case isAbsent:
		return false, nil
	case errors.Is(err, errNotServed):
		*refusal = cmp.Or(*refusal, fmt.Errorf("%s was refused: %w", name, err))
		return false, nil
	case err != nil:
		return false, err
	}
	_ = os.Remove(s.absenceNote(name))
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
