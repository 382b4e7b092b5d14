// Package textio reads text files as people save them.
//
// A file is UTF-8, or UTF-16 with its byte-order mark. It may be gzipped, and
// have any kind of line end. The caller sees UTF-8 with "\n", and can take that as
// lines, as one text, as lines in step with other files, or as the records of JSON
// or of a table. All but the whole text stream, in memory proportional to the
// longest line or record. Errors name the file and, where there is one, the line.
package textio

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"golang.org/x/text/encoding"
)

// The limits on input, far above real use.
const (
	// MaxTextBytes bounds what is held in memory at once: a line, a record, or
	// a file that is read as one text.
	MaxTextBytes = 64 << 20
	// MaxDecompressedBytes bounds what one gzip file may expand to.
	MaxDecompressedBytes = 64 << 30
)

// bufferSize is also how far a file is searched for its first line feed, or its first field.
const bufferSize = 64 << 10

// An Error is a fault in a file's content, or a failure to read it.
type Error struct {
	File string
	Line int // from 1, or 0 if the error is about the whole file
	Err  error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s: line %d: %v", e.File, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// A Reader reads one file, once, through one of [Reader.Lines], [Reader.Text],
// [Reader.Whole], [Reader.Bytes], [Reader.Records] and [Aligned]. It is not safe
// for concurrent use.
type Reader struct {
	name    string
	source  io.Reader // the file's bytes, decompressed
	closer  io.Closer // nil unless the Reader opened the file
	maxText int       // MaxTextBytes, but for tests

	text    *bufio.Reader // source as UTF-8; nil before the first piece is read
	line    int           // the line of the last piece, from 1
	midLine bool          // the last piece did not end its line
}

// Open opens the named file.
func Open(path string) (*Reader, error) {
	return OpenContext(context.Background(), path)
}

// OpenContext is like [Open], but once ctx ends, reading fails with its error,
// even in the middle of a wait for a named pipe.
func OpenContext(ctx context.Context, path string) (*Reader, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, &Error{File: path, Err: withoutPath(err)}
	}
	if info, err := f.Stat(); err == nil && info.IsDir() {
		_ = f.Close()
		return nil, &Error{File: path, Err: errors.New("is a folder, not a file")}
	}
	source := &cancellableFile{ctx: ctx, file: f}
	source.stop = context.AfterFunc(ctx, func() { _ = f.SetReadDeadline(time.Now()) })
	r := NewReader(path, source)
	r.closer = source
	return r, nil
}

type cancellableFile struct {
	ctx  context.Context
	file *os.File
	stop func() bool
}

func (c *cancellableFile) Read(p []byte) (int, error) {
	n, err := c.file.Read(p)
	return n, cmp.Or(c.ctx.Err(), err)
}

func (c *cancellableFile) Close() error {
	c.stop()
	return c.file.Close()
}

// NewReader returns a Reader of src, which errors call name. It never waits for
// more than the line that it is asked for, so src may be a terminal or a pipe.
func NewReader(name string, src io.Reader) *Reader {
	return newReader(name, src, MaxTextBytes, MaxDecompressedBytes)
}

func newReader(name string, src io.Reader, maxText int, maxDecompressed int64) *Reader {
	return &Reader{name: name, source: &unpacker{file: src, limit: maxDecompressed}, maxText: maxText}
}

// Name returns what errors call the file.
func (r *Reader) Name() string { return r.name }

// Close closes the file if [Open] opened it.
func (r *Reader) Close() error {
	if r.closer == nil {
		return nil
	}
	return r.closer.Close()
}

// Errorf returns an [Error] about a line of the file, or about all of it if line is 0.
func (r *Reader) Errorf(line int, format string, args ...any) error {
	return &Error{File: r.name, Line: line, Err: fmt.Errorf(format, args...)}
}

// readError places a failure to read on a line, unless it is about the whole file.
func (r *Reader) readError(line int, err error) error {
	if _, ok := errors.AsType[formatError](err); ok {
		return &Error{File: r.name, Err: err}
	}
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		err = errNotUTF8
	}
	return &Error{File: r.name, Line: line, Err: withoutPath(err)}
}

func (r *Reader) tooLong(line int, what string) error {
	return r.Errorf(line, "the %s is longer than the limit of %d bytes", what, r.maxText)
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
