package textio

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
)

// A formatError says that a file as a whole is not text.
type formatError string

func (e formatError) Error() string { return string(e) }

const gzipMagic = "\x1f\x8b"

// foreignFormats are the files most often given in place of text.
var foreignFormats = []struct{ magic, advice string }{
	{"PK\x03\x04", "is a zip archive or an Office document; unpack it or save it as text"},
	{"\xd0\xcf\x11\xe0", "is an Office document; save it as text"},
	{"%PDF-", "is a PDF; save it as text"},
	{"{\\rtf", "is rich text; save it as plain text"},
	{"PAR1\x15", "is a Parquet file; export it as JSON Lines"},
	{"ARROW1\x00", "is an Arrow file; export it as JSON Lines"},
	{"\x28\xb5\x2f\xfd", "is compressed with zstd; unpack it or use gzip"},
	{"\xfd7zXZ", "is compressed with xz; unpack it or use gzip"},
	{"BZh91AY&SY", "is compressed with bzip2; unpack it or use gzip"},
}

// An unpacker reads a file, decompressed if it is gzip, and refuses the foreignFormats.
// It does not touch the file before its first Read.
type unpacker struct {
	file  io.Reader
	limit int64 // on what gzip may expand to

	content io.Reader
}

func (u *unpacker) Read(p []byte) (int, error) {
	if u.content == nil {
		content, err := u.open()
		u.content = &stickyReader{r: content, err: err}
	}
	return u.content.Read(p)
}

func (u *unpacker) open() (io.Reader, error) {
	in := newPeeker(u.file)
	if hasPrefix(in, gzipMagic) {
		z, err := gzip.NewReader(in)
		if err != nil {
			return nil, gzipError(err)
		}
		in = newPeeker(&gzipReader{z: z, limit: u.limit})
	}
	for _, f := range foreignFormats {
		if hasPrefix(in, f.magic) {
			return nil, formatError(f.advice)
		}
	}
	return in, nil
}

// newPeeker returns a buffered reader of r whose Peek loses no error.
func newPeeker(r io.Reader) *bufio.Reader {
	return bufio.NewReaderSize(&stickyReader{r: r}, bufferSize)
}

// hasPrefix reports whether in begins with prefix, waiting for a byte only if all before it matched.
func hasPrefix(in *bufio.Reader, prefix string) bool {
	for i := range len(prefix) {
		if head, err := in.Peek(i + 1); err != nil || head[i] != prefix[i] {
			return false
		}
	}
	return true
}

// A stickyReader repeats its first error. A bufio.Reader reports an error once
// only, so a Peek would swallow it, and a terminal would be read past its end.
type stickyReader struct {
	r   io.Reader
	err error
}

func (s *stickyReader) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.r.Read(p)
	}
	return n, s.err
}

// A gzipReader decompresses up to a limit, and explains its failures.
type gzipReader struct {
	z           *gzip.Reader
	read, limit int64
}

func (g *gzipReader) Read(p []byte) (int, error) {
	n, err := g.z.Read(p)
	g.read += int64(n)
	if g.read > g.limit {
		return 0, formatError(fmt.Sprintf("decompresses to more than the limit of %d bytes", g.limit))
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return n, gzipError(err)
	}
	return n, err
}

func gzipError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the gzip data is cut short")
	}
	return fmt.Errorf("decompressing: %w", err)
}
