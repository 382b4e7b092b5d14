package textio

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// A decoder turns a file into UTF-8 with "\n". It works a piece at a time: a
// line, or bufferSize bytes of a longer one. Pieces depend on the content alone,
// so a pipe is read as the same bytes in a file would be.
//
// The first piece that is not ASCII decides between UTF-8 and Windows-1252, and
// a later piece that contradicts it is an error.
type decoder struct {
	source          io.Reader
	maxDecompressed int64
	notify          func(message string)

	in        *bufio.Reader // nil before the first Read
	lineEnd   byte          // '\n', or '\r' in a file that has no other; 0 until known
	line      int           // line ends passed
	midLine   bool          // the last piece did not end its line
	utf8At    int           // the first line that is UTF-8 and not ASCII, or 0
	windowsAt int           // the first line that is Windows-1252, or 0

	encoding charset
	bom      bool   // the file begins with a byte-order mark
	keep     bool   // add each piece to kept
	kept     []byte // UTF-8 with the file's own line ends

	buf     []byte
	pending []byte // the part of buf that was not handed out yet
	err     error
}

func (d *decoder) Read(p []byte) (int, error) {
	if d.in == nil && d.err == nil {
		d.err = d.unwrap()
	}
	for len(d.pending) == 0 && d.err == nil {
		d.err = d.decodePiece()
	}
	if len(d.pending) == 0 {
		return 0, d.err
	}
	n := copy(p, d.pending)
	d.pending = d.pending[n:]
	return n, nil
}

func (d *decoder) decodePiece() error {
	piece, last, err := d.nextPiece()
	if err != nil {
		return err
	}
	if !d.midLine {
		// Files joined by cat have a mark at the start of each part.
		if rest, ok := bytes.CutPrefix(piece, []byte(byteOrderMark)); ok && d.windowsAt == 0 {
			piece, d.utf8At = rest, d.line+1
			if d.line == 0 && !d.bom {
				d.bom = true
			} else if d.keep {
				d.kept = append(d.kept, byteOrderMark...)
			}
		}
	}
	text, ended := bytes.CutSuffix(piece, []byte{d.lineEnd})
	if ended || last {
		text = bytes.TrimRight(text, "\r")
	}
	if d.buf, err = d.appendUTF8(d.buf[:0], text); err != nil {
		return err
	}
	if d.keep {
		d.kept = append(append(d.kept, d.buf...), piece[len(text):]...)
	}
	if ended {
		d.buf = append(d.buf, '\n')
		d.line++
	}
	d.pending, d.midLine = d.buf, !ended
	return nil
}

// nextPiece consumes a piece, which stays valid until the next call, and says
// whether it is a last line that lacks an end.
func (d *decoder) nextPiece() (piece []byte, last bool, err error) {
	for searched := 0; ; {
		_, err := d.in.Peek(searched + 1)
		piece, _ := d.in.Peek(d.in.Buffered())
		full := errors.Is(err, bufio.ErrBufferFull)
		if err != nil && !full && (len(piece) == 0 || !errors.Is(err, io.EOF)) {
			return nil, false, err
		}

		if d.lineEnd == 0 {
			// A lone "\r" ends lines only in a file without "\n". Elsewhere it
			// is a stray character, which must not shift the lines after it.
			switch {
			case bytes.IndexByte(piece[searched:], '\n') >= 0:
				d.lineEnd = '\n'
			case err == nil:
				searched = len(piece)
				continue
			case bytes.IndexByte(bytes.TrimRight(piece, "\r"), '\r') >= 0:
				d.lineEnd, searched = '\r', 0
			default:
				d.lineEnd = '\n'
			}
		}

		switch i := bytes.IndexByte(piece[searched:], d.lineEnd); {
		case i >= 0:
			piece = piece[:searched+i+1]
		case full:
			piece = piece[:safeCut(piece)]
		case err == nil:
			searched = len(piece)
			continue
		default:
			_, err = d.in.Discard(len(piece))
			return piece, true, err
		}
		_, err = d.in.Discard(len(piece))
		return piece, false, err
	}
}

// safeCut returns a place near the end of a full buffer that divides neither a
// UTF-8 character nor "\r\n".
func safeCut(b []byte) int {
	for i := len(b) - 1; i >= len(b)-utf8.UTFMax; i-- {
		if utf8.RuneStart(b[i]) && b[i-1] != '\r' {
			return i
		}
	}
	return len(b) - 1
}

func (d *decoder) appendUTF8(dst, piece []byte) ([]byte, error) {
	if bytes.IndexByte(piece, 0) >= 0 {
		return dst, errors.New("there is a NUL byte, so this is not text, or it is UTF-16 without a byte-order mark; save it as UTF-8")
	}
	if utf8.Valid(piece) {
		if d.utf8At == 0 && utf8.RuneCount(piece) < len(piece) {
			if d.windowsAt != 0 {
				return dst, fmt.Errorf("this line is UTF-8, but line %d is not; save the file in one encoding", d.windowsAt)
			}
			d.utf8At = d.line + 1
		}
		return append(dst, piece...), nil
	}

	wide, invalid, first := surveyUTF8(piece)
	switch {
	case d.utf8At != 0:
		return dst, fmt.Errorf("byte %#x is not UTF-8, though line %d is; save the file in one encoding", first, d.utf8At)
	case d.windowsAt == 0 && wide > invalid:
		return dst, fmt.Errorf("byte %#x is not UTF-8, though the rest of the line is", first)
	case !looksWestern(piece):
		return dst, errors.New("the text is neither UTF-8, UTF-16 nor Windows-1252; save it as UTF-8")
	case d.windowsAt == 0:
		d.windowsAt, d.encoding = d.line+1, windowsEncoding
		d.notify(fmt.Sprintf("line %d is not UTF-8, so the file is read as Windows-1252; if it is in another encoding, save it as UTF-8", d.windowsAt))
	}
	for _, b := range piece {
		dst = utf8.AppendRune(dst, charmap.Windows1252.DecodeByte(b))
	}
	return dst, nil
}

// surveyUTF8 counts the characters of several bytes in b and the runs of bytes
// that belong to no character, and returns the first such byte.
func surveyUTF8(b []byte) (wide, invalid int, first byte) {
	for inRun := false; len(b) > 0; {
		r, size := utf8.DecodeRune(b)
		bad := r == utf8.RuneError && size == 1
		switch {
		case size > 1:
			wide++
		case bad && !inRun:
			if invalid++; invalid == 1 {
				first = b[0]
			}
		}
		b, inRun = b[size:], bad
	}
	return wide, invalid, first
}

// looksWestern reports whether b is plausible as Windows-1252. Cyrillic, Greek
// and East Asian code pages are not: read that way, they give whole words of
// accented letters, or bytes that have no character.
func looksWestern(b []byte) bool {
	const (
		firstAccented = 0xc0
		longestRun    = 4
	)
	run := 0
	for _, c := range b {
		switch {
		case c < utf8.RuneSelf:
			run = 0
		case charmap.Windows1252.DecodeByte(c) == utf8.RuneError:
			return false
		case c >= firstAccented:
			if run++; run > longestRun {
				return false
			}
		}
	}
	return true
}
