package textio

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"path/filepath"
	"strings"
)

// HoldsRecords reports whether the file is JSON rather than prose, by its name
// (.json, .jsonl or .ndjson, with or without .gz) or because it begins like an
// object or a list of objects. It consumes nothing.
func (r *Reader) HoldsRecords() bool {
	switch filepath.Ext(strings.TrimSuffix(strings.ToLower(r.name), ".gz")) {
	case ".json", ".jsonl", ".ndjson":
		return true
	}
	r.decoder.keep = true // in case Whole follows
	defer func() { r.decoder.keep = false }()
	var seen string // so far, without white space and the key's letters
	for n := 1; ; n++ {
		head, err := r.text.Peek(n)
		if err != nil {
			return false
		}
		c := head[n-1]
		if isSpace(c) || seen == `{"` && c != '"' || seen == "" && c == '[' {
			continue
		}
		const opening = `{"":`
		if seen += string(c); seen == opening || !strings.HasPrefix(opening, seen) {
			return seen == opening
		}
	}
}

// Records yields the objects of a file that is JSON Lines, a JSON array of
// objects, or any sequence of objects and such arrays, however it is indented.
// An error ends the sequence.
func (r *Reader) Records() iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		arrayAt := 0 // the line of the open "[", or 0
		for {
			c, err := r.skipSeparators()
			switch {
			case errors.Is(err, io.EOF) && arrayAt == 0:
				return
			case errors.Is(err, io.EOF):
				err = r.Errorf(arrayAt, "the file ends before the array that opens here is closed")
			case err != nil:
				err = r.readError(err)
			case c == '[' && arrayAt == 0:
				arrayAt = r.line + 1
				r.consume(1)
				continue
			case c == ']' && arrayAt != 0:
				arrayAt = 0
				r.consume(1)
				continue
			case c != '{':
				found, _, _ := bytes.Cut(r.buffered(), []byte{'\n'})
				err = r.Errorf(r.line+1, "want a JSON object, found %.30q", found)
			}

			var record Record
			if err == nil {
				record, err = r.readRecord()
			}
			if !yield(record, err) || err != nil {
				return
			}
		}
	}
}

// skipSeparators consumes white space and commas, and returns the byte after them.
func (r *Reader) skipSeparators() (byte, error) {
	for {
		head, err := r.text.Peek(1)
		if err != nil {
			return 0, err
		}
		if c := head[0]; !isSpace(c) && c != ',' {
			return c, nil
		}
		r.consume(1)
	}
}

// readRecord reads the object that the next byte opens.
func (r *Reader) readRecord() (Record, error) {
	record := Record{File: r.name, Line: r.line + 1}
	r.buf = r.buf[:0]
	var scan valueScanner
	for done := false; !done; {
		if _, err := r.text.Peek(1); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return Record{}, r.readError(err)
		}
		var n int
		n, done = scan.advance(r.buffered())
		if len(r.buf)+n > r.maxText {
			return Record{}, r.tooLong(record.Line, "record")
		}
		r.buf = append(r.buf, r.buffered()[:n]...)
		r.consume(n)
	}
	if !valid(r.buf) {
		return Record{}, r.syntaxError(record.Line, r.buf)
	}

	var name []byte
	for member := range members(bytes.Clone(r.buf)) {
		if name == nil {
			name = member
			continue
		}
		record.fields = append(record.fields, field{unquote(name), member})
		name = nil
	}
	return record, nil
}

// syntaxError explains why object, which opens on the given line, is not JSON.
func (r *Reader) syntaxError(line int, object []byte) error {
	var raw json.RawMessage
	err := json.NewDecoder(bytes.NewReader(object)).Decode(&raw)
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return r.Errorf(line, "the file ends before the record that opens here is closed")
	}
	if at := line + bytes.Count(object[:syntax.Offset-1], []byte{'\n'}); at != line {
		return r.Errorf(line, "the record that opens here is not valid JSON: on line %d, %w", at, err)
	}
	return r.Errorf(line, "not valid JSON: %w", err)
}

// buffered returns the text that can be had without waiting.
func (r *Reader) buffered() []byte {
	b, _ := r.text.Peek(r.text.Buffered())
	return b
}

// consume moves past n buffered bytes.
func (r *Reader) consume(n int) {
	r.line += bytes.Count(r.buffered()[:n], []byte{'\n'})
	_, _ = r.text.Discard(n)
}
