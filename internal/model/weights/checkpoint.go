// Package weights reads the tensors of a checkpoint saved by transformers, as
// safetensors or in either of PyTorch's formats, whole or in shards.
//
// Opening a checkpoint reads only its index, and checks every shape and offset
// in it against the size of the file. Nothing in a file is ever executed.
package weights

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Limits on what a file may claim.
const (
	maxIndexBytes    = 16 << 20 // a safetensors header, a pickle or a list of shards
	maxShards        = 1000
	maxRank          = 8
	maxSharing       = 8         // the tensors' bytes over the file's; tied embeddings make at most 4
	maxElements      = 1<<31 - 1 // of one tensor
	maxBufferedBytes = 1<<31 - 1 // of a file that cannot be read at an offset
)

// IndexSuffix turns the name of a weights file into that of its list of shards.
const IndexSuffix = ".index.json"

// A parser lists the tensors of one file.
type parser func(file *io.SectionReader) (map[string]Tensor, error)

// formats is in order of preference.
var formats = []struct {
	name  string
	parse parser
}{
	{"model.safetensors", parseSafetensors},
	{"pytorch_model.bin", parseTorch},
}

// Files lists the files that [Open] looks for. It takes the first that exists.
func Files() []string {
	var names []string
	for _, format := range formats {
		names = append(names, format.name, format.name+IndexSuffix)
	}
	return names
}

// A Checkpoint is a set of named tensors in open files.
type Checkpoint struct {
	tensors map[string]Tensor
	files   []fs.File
}

// Open opens model.safetensors or else pytorch_model.bin, or the shards of
// either. If there is none, the error wraps [fs.ErrNotExist].
func Open(fsys fs.FS) (*Checkpoint, error) {
	for _, format := range formats {
		c := &Checkpoint{tensors: map[string]Tensor{}}
		var err error
		switch {
		case exists(fsys, format.name):
			c.tensors, err = c.openFile(fsys, format.name, format.parse)
		case exists(fsys, format.name+IndexSuffix):
			err = c.openShards(fsys, format.name+IndexSuffix, format.parse)
		default:
			continue
		}
		if err != nil {
			return nil, errors.Join(err, c.Close())
		}
		return c, nil
	}
	return nil, fmt.Errorf("no weights: want model.safetensors or pytorch_model.bin, whole or in shards: %w",
		fs.ErrNotExist)
}

// Tensor returns the tensor of that name. It can be read until Close.
func (c *Checkpoint) Tensor(name string) (Tensor, bool) {
	t, ok := c.tensors[name]
	return t, ok
}

// Names returns the names of all tensors, sorted.
func (c *Checkpoint) Names() []string {
	return slices.Sorted(maps.Keys(c.tensors))
}

// Close closes the checkpoint's files.
func (c *Checkpoint) Close() error {
	var err error
	for _, f := range c.files {
		err = errors.Join(err, f.Close())
	}
	c.files = nil
	return err
}

// Shards reads a list of shards, such as model.safetensors.index.json, and
// returns the names of the tensors in each file. Every file is a plain name in
// the folder of the list.
func Shards(fsys fs.FS, index string) (map[string][]string, error) {
	f, err := fsys.Open(index)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var list struct {
		Files map[string]string `json:"weight_map"`
	}
	if err := json.NewDecoder(io.LimitReader(f, maxIndexBytes)).Decode(&list); err != nil {
		return nil, fmt.Errorf("%s: not JSON of at most %d bytes: %w", index, maxIndexBytes, err)
	}
	shards := map[string][]string{}
	for tensor, file := range list.Files {
		if !filepath.IsLocal(file) || file[0] == '.' || strings.ContainsAny(file, "/\\:\x00") {
			return nil, fmt.Errorf("%s: shard %q is not a plain file name", index, file)
		}
		shards[file] = append(shards[file], tensor)
	}
	if len(shards) == 0 || len(shards) > maxShards {
		return nil, fmt.Errorf("%s: lists %d shards, want 1 to %d", index, len(shards), maxShards)
	}
	return shards, nil
}

func (c *Checkpoint) openShards(fsys fs.FS, index string, parse parser) error {
	shards, err := Shards(fsys, index)
	if err != nil {
		return err
	}
	for _, file := range slices.Sorted(maps.Keys(shards)) {
		tensors, err := c.openFile(fsys, file, parse)
		if err != nil {
			return err
		}
		// The list may name tied tensors that were dropped when the shards were written.
		for name, t := range tensors {
			if _, seen := c.tensors[name]; !seen || slices.Contains(shards[file], name) {
				c.tensors[name] = t
			}
		}
	}
	return nil
}

func (c *Checkpoint) openFile(fsys fs.FS, name string, parse parser) (map[string]Tensor, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	c.files = append(c.files, f)
	content, err := randomAccess(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if hasPrefix(content, "version https://git-lfs") {
		return nil, fmt.Errorf("%s: holds a Git LFS pointer in place of the weights: run git lfs pull", name)
	}
	tensors, err := parse(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for key, t := range tensors {
		t.origin = fmt.Sprintf("%s: tensor %q", name, key)
		tensors[key] = t
	}
	return tensors, nil
}

// randomAccess reads f into memory only if it cannot be read at an offset, as
// in a compressed archive.
func randomAccess(f fs.File) (*io.SectionReader, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if r, ok := f.(io.ReaderAt); ok {
		return io.NewSectionReader(r, 0, info.Size()), nil
	}
	if info.Size() > maxBufferedBytes {
		return nil, fmt.Errorf("%d bytes without random access, the limit is %d", info.Size(), maxBufferedBytes)
	}
	data, err := io.ReadAll(io.LimitReader(f, info.Size()))
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), err
}

func exists(fsys fs.FS, name string) bool {
	_, err := fs.Stat(fsys, name)
	return !errors.Is(err, fs.ErrNotExist)
}

func hasPrefix(r io.ReaderAt, prefix string) bool {
	head := make([]byte, len(prefix))
	return readAt(r, head, 0) == nil && string(head) == prefix
}

// readAt fills p. Unlike ReadAt, it never reports io.EOF.
func readAt(r io.ReaderAt, p []byte, offset int64) error {
	n, err := r.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return errTruncated
	}
	return err
}

var errTruncated = errors.New("the file is truncated")
