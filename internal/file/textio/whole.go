package textio

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding"
)

// A Whole is all of a file, with its own line ends and trailing space.
// One that has only its Text set stands for a file of just those bytes.
type Whole struct {
	Text string // without the byte-order mark
	BOM  bool   // the file began with one

	// Encoding is that of the file, or nil if Text has the file's own bytes.
	Encoding encoding.Encoding

	markSize      int
	index, offset int // the last answer of Offset, less the mark
}

// Bytes returns the file as it was saved, but for its compression. It is for a
// format that declares its own encoding, and may follow [Reader.HoldsRecords].
func (r *Reader) Bytes() ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r.source, int64(r.maxText)+1))
	if err != nil {
		return nil, r.readError(0, err)
	}
	if len(data) > r.maxText {
		return nil, r.tooLong(0, "text")
	}
	return data, nil
}

// Whole returns the file as it was saved, but for its compression and encoding.
// It may follow [Reader.HoldsRecords].
func (r *Reader) Whole() (*Whole, error) {
	data, err := r.Bytes()
	if err != nil {
		return nil, err
	}
	return r.Decode(data)
}

// Decode is the second half of [Reader.Whole], for a caller that has looked at the [Reader.Bytes].
func (r *Reader) Decode(data []byte) (*Whole, error) {
	text, err := io.ReadAll(decode(bytes.NewReader(data)))
	if nul := bytes.IndexByte(text, 0); nul >= 0 {
		text, err = text[:nul], errNUL
	}
	if err != nil {
		return nil, r.readError(1+bytes.Count(text, []byte("\n")), err)
	}
	mark, utf16 := markOf(newPeeker(bytes.NewReader(data)))
	return &Whole{Text: string(text), BOM: mark != "", Encoding: utf16, markSize: len(mark)}, nil
}

// Offset returns where the character at Text[index] lay in the bytes of the
// file, once decompressed. It takes time in the distance from the last index.
func (w *Whole) Offset(index int) int {
	if index >= w.index {
		w.offset += w.size(w.Text[w.index:index])
	} else {
		w.offset -= w.size(w.Text[index:w.index])
	}
	w.index = index
	return w.markSize + w.offset
}

// size returns how many bytes a part of Text took in the file.
func (w *Whole) size(text string) int {
	if w.Encoding == nil {
		return len(text)
	}
	encoded, _ := w.Encoding.NewEncoder().String(text) // what was decoded can be encoded
	return len(encoded)
}
