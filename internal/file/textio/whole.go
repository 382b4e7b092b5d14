package textio

import (
	"errors"
	"io"
	"unicode/utf16"
)

// A Whole is all of a file as UTF-8, with its own line ends and trailing space.
type Whole struct {
	Text string // without the byte-order mark
	BOM  bool   // the file began with one

	encoding   charset
	index, pos int // the last answer of Offset, less the mark
}

// Whole returns the file as it was saved, but for its compression and encoding.
// It may follow [Reader.HoldsRecords].
func (r *Reader) Whole() (*Whole, error) {
	r.decoder.keep = true
	for len(r.decoder.kept) <= r.maxText {
		if _, err := r.text.Peek(1); errors.Is(err, io.EOF) {
			return &Whole{Text: string(r.decoder.kept), BOM: r.decoder.bom, encoding: r.decoder.encoding}, nil
		} else if err != nil {
			return nil, r.readError(err)
		}
		r.consume(r.text.Buffered())
	}
	return nil, r.tooLong(0, "text")
}

// Offset returns where the character at Text[index] lay in the bytes of the
// file, once decompressed. It takes time in the distance from the last index.
func (w *Whole) Offset(index int) int {
	if index >= w.index {
		w.pos += w.encoding.size(w.Text[w.index:index])
	} else {
		w.pos -= w.encoding.size(w.Text[index:w.index])
	}
	w.index = index
	if w.BOM {
		return w.pos + w.encoding.size(byteOrderMark)
	}
	return w.pos
}

// size returns how many bytes text takes in the encoding.
func (e charset) size(text string) (size int) {
	if e == utf8Encoding {
		return len(text)
	}
	for _, r := range text {
		switch e {
		case utf16Encoding:
			size += 2 * utf16.RuneLen(r)
		case utf32Encoding:
			size += 4
		default:
			size++
		}
	}
	return size
}
