package hub

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/plumb/plumb/internal/model/retry"
)

const partialSuffix = ".incomplete"

// fetchBlob makes sure that the cache has the file's content, verified.
func (f fetcher) fetchBlob(ctx context.Context, file remoteFile) error {
	blob := f.cache.blob(file.checksum)
	for _, dir := range []string{filepath.Dir(blob), f.cache.locks} {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
	}
	lock := flock.New(f.cache.lock(file.checksum), flock.SetPermissions(0o666))
	defer lock.Close()
	path := blob + partialSuffix
	for {
		held, err := lock.TryLock()
		if err != nil { // the file system has no locks, so share nothing
			path = blob + "." + rand.Text() + partialSuffix
			defer os.Remove(path) //nolint:errcheck // it is gone already if all went well
		}
		if held || err != nil {
			break
		}
		f.progress(file.name, sizeOf(path), file.size) // of whoever has the lock
		if err := retry.Sleep(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
	if info, err := os.Stat(blob); err == nil && info.Size() == file.size {
		return nil
	}

	p, err := openPartial(path, file)
	if err != nil {
		return err
	}
	if err := cmp.Or(f.complete(ctx, p), p.file.Sync(), p.file.Close()); err != nil {
		return err
	}
	return os.Rename(path, blob)
}

// complete downloads the rest of p. It goes on for as long as attempts bring
// bytes that no earlier one reached.
func (f fetcher) complete(ctx context.Context, p *partial) error {
	furthest := p.size
	return f.hub.retries.Do(ctx, func() error {
		err := f.extend(ctx, p)
		progressed := p.size > furthest
		furthest = max(furthest, p.size)
		if err == nil {
			err = p.verify()
		}
		if transient, ok := errors.AsType[retry.TransientError](err); ok {
			transient.Progressed = progressed
			return transient
		}
		return err
	})
}

// extend makes one request for the bytes that p lacks.
func (f fetcher) extend(ctx context.Context, p *partial) error {
	f.progress(p.want.name, p.size, p.want.size)
	if p.size == p.want.size {
		return nil
	}
	body, fromStart, err := f.hub.open(ctx, p.want, p.size)
	if err != nil {
		return err
	}
	defer body.Close()
	if fromStart {
		if err := p.reset(); err != nil {
			return err
		}
	}
	buffer := make([]byte, 256<<10)
	for p.size < p.want.size {
		n, readErr := body.Read(buffer[:min(int64(len(buffer)), p.want.size-p.size)])
		if err := p.append(buffer[:n]); err != nil {
			return err
		}
		f.progress(p.want.name, p.size, p.want.size)
		if readErr != nil && p.size < p.want.size {
			err := fmt.Errorf("the download broke off at byte %d of %d: %w", p.size, p.want.size, readErr)
			return retry.TransientError{Err: err}
		}
	}
	return nil
}

// A partial is the start of a blob on disk, with its running checksum.
type partial struct {
	want remoteFile
	file *os.File
	size int64
	sum  checksum
}

// openPartial takes up whatever an earlier download left at path.
func openPartial(path string, want remoteFile) (*partial, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	p := &partial{want: want, file: file, sum: newChecksum(want)}
	if sizeOf(path) > want.size {
		err = p.reset()
	} else {
		p.size, err = io.Copy(p.sum, file)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return p, nil
}

func (p *partial) append(data []byte) error {
	if _, err := p.file.WriteAt(data, p.size); err != nil {
		return err
	}
	_, _ = p.sum.Write(data)
	p.size += int64(len(data))
	return nil
}

func (p *partial) reset() error {
	p.size = 0
	p.sum = newChecksum(p.want)
	return p.file.Truncate(0)
}

// verify empties p unless it has the right checksum.
func (p *partial) verify() error {
	got := p.sum.values()
	if slices.Contains(got, p.want.checksum) {
		return nil
	}
	if err := p.reset(); err != nil {
		return err
	}
	err := fmt.Errorf("wrong bytes arrived: the checksum is %s, want %s (%s)", got[0], p.want.checksum, etagRule)
	return retry.TransientError{Err: err}
}

// sizeOf returns 0 for a missing file.
func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}
