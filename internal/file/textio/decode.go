package textio

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The byte-order marks.
const (
	utf8Mark         = "\ufeff"
	littleEndianMark = "\xff\xfe"
	bigEndianMark    = "\xfe\xff"
)

var (
	errNotUTF8 = errors.New("the text is not UTF-8; save the file as UTF-8, " +
		"or convert it from its encoding, as with iconv -f windows-1252 -t utf-8")
	errNUL = errors.New("there is a NUL byte, so this is not text, " +
		"or it is UTF-32, or UTF-16 without a byte-order mark; save the file as UTF-8")
)

// decode returns the text of a file as valid UTF-8, without its byte-order mark.
//
// [unicode.BOMOverride] comes close, but it checks nothing after a UTF-8 mark, and
// it waits for three bytes, which stalls a pipe whose first line is one letter.
func decode(file io.Reader) io.Reader {
	in := newPeeker(file)
	mark, utf16 := markOf(in)
	_, _ = in.Discard(len(mark))
	if utf16 == nil {
		return transform.NewReader(in, encoding.UTF8Validator)
	}
	validator := utf16Validator{order: binary.LittleEndian}
	if mark == bigEndianMark {
		validator.order = binary.BigEndian
	}
	return transform.NewReader(transform.NewReader(in, validator), utf16.NewDecoder())
}

// markOf returns the byte-order mark that in begins with, if any, and its encoding if that is UTF-16.
func markOf(in *bufio.Reader) (mark string, utf16 encoding.Encoding) {
	switch {
	case hasPrefix(in, utf8Mark):
		return utf8Mark, nil
	case hasPrefix(in, littleEndianMark):
		return littleEndianMark, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case hasPrefix(in, bigEndianMark):
		return bigEndianMark, unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return "", nil
}
