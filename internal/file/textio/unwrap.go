package textio

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// A formatError says that a file as a whole is not text.
type formatError string

func (e formatError) Error() string { return string(e) }

const (
	gzipMagic     = "\x1f\x8b"
	byteOrderMark = "\ufeff"
)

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

// A charset is a file's encoding, whatever its byte order.
type charset string

const (
	utf8Encoding    charset = ""
	utf16Encoding   charset = "UTF-16"
	utf32Encoding   charset = "UTF-32"
	windowsEncoding charset = "Windows-1252"
)

// wideEncodings lists UTF-32 first, since one of its marks begins like UTF-16's.
var wideEncodings = []struct {
	mark     string
	charset  charset
	encoding encoding.Encoding
}{
	{"\xff\xfe\x00\x00", utf32Encoding, utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)},
	{"\x00\x00\xfe\xff", utf32Encoding, utf32.UTF32(utf32.BigEndian, utf32.UseBOM)},
	{"\xff\xfe", utf16Encoding, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)},
	{"\xfe\xff", utf16Encoding, unicode.UTF16(unicode.BigEndian, unicode.UseBOM)},
}

// unwrap undoes what the first bytes of a file announce: compression, then an
// encoding wider than a byte. What is left is UTF-8 or Windows-1252.
func (d *decoder) unwrap() error {
	in := bufio.NewReaderSize(&stickyReader{r: d.source}, bufferSize)
	if hasPrefix(in, gzipMagic) {
		z, err := gzip.NewReader(in)
		if err != nil {
			return gzipError(err)
		}
		in = bufio.NewReaderSize(&stickyReader{r: &gzipReader{z: z, limit: d.maxDecompressed}}, bufferSize)
	}
	for _, f := range foreignFormats {
		if hasPrefix(in, f.magic) {
			return formatError(f.advice)
		}
	}
	if e := d.wideEncoding(in); e != nil {
		in = bufio.NewReaderSize(&stickyReader{r: e.NewDecoder().Reader(in)}, bufferSize)
	}
	d.in = in
	return nil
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

// wideEncoding returns the encoding of in if that is UTF-16 or UTF-32, or else nil.
func (d *decoder) wideEncoding(in *bufio.Reader) encoding.Encoding {
	for _, e := range wideEncodings {
		if hasPrefix(in, e.mark) {
			d.encoding, d.bom = e.charset, true
			d.notify("it is read as " + string(e.charset) + ", as its byte-order mark says" + mixedAdvice)
			return e.encoding
		}
	}

	// Without a mark, UTF-16 shows by the zero bytes of its ASCII characters,
	// which all fall on one side.
	head, _ := in.Peek(min(in.Buffered(), 512))
	if bytes.IndexByte(head, 0) < 0 {
		return nil
	}
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	order, most, least := unicode.LittleEndian, zeros[1], zeros[0]
	if least > most {
		order, most, least = unicode.BigEndian, least, most
	}
	if most <= 8*least || 16*most <= len(head) {
		return nil
	}
	d.encoding = utf16Encoding
	d.notify("it has zero bytes and no byte-order mark, so it is read as UTF-16" + mixedAdvice)
	return unicode.UTF16(order, unicode.IgnoreBOM)
}

// Nearly any bytes are valid UTF-16, as when "echo >>" has added UTF-8 to such a file.
const mixedAdvice = "; a part in another encoding would be garbled, so prefer UTF-8"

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
	if g.read += int64(n); g.read > g.limit {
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
