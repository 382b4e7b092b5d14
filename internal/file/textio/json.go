package textio

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
)

// A jsonReader reads the records of a JSON file.
//
// Package encoding/json tells no line numbers and has no limit on a value's size.
// So the jsonReader feeds it one line at a time, and counts what it takes: the
// decoder asks for more only when it needs it, and is thus always in the last line given.
type jsonReader struct {
	file    *Reader
	decoder *json.Decoder

	piece   []byte // the last that was read
	pending []byte // the part of it that the decoder has yet to take
	taken   int64  // bytes that the decoder has taken
	start   int64  // where the last record ended

	arrayLine  int // where the open array starts, or 0
	recordLine int // where the open record starts, or 0

	layout layout
	// An unclosed line of JSON Lines takes the lines after it for its own, so they are kept
	// to be read again. That is done once: from then on a record must end with its line.
	laterLines []byte
	oneLine    bool
}

// A layout is what the records so far show a file to be.
type layout int

const (
	noRecordYet layout = iota
	jsonLines          // the first is neither in an array nor indented, and none has taken two lines
	freeForm
)

// A malformedError is a fault in the syntax, as against a failure to read or a limit.
type malformedError struct{ error }

func (e malformedError) Unwrap() error { return e.error }

var errLineEnds = errors.New("the line ends before its record is closed")

func newJSONReader(file *Reader) *jsonReader {
	j := &jsonReader{file: file}
	j.decoder = json.NewDecoder(j)
	return j
}

// Read feeds the decoder. It leaves out blank lines, which the decoder would scan again for each line more.
func (j *jsonReader) Read(p []byte) (int, error) {
	if j.taken-j.start > int64(j.file.maxText) {
		return 0, j.file.tooLong(j.recordLine, "record")
	}
	for len(j.pending) == 0 {
		startsLine := !j.file.midLine
		if startsLine && j.oneLine && j.recordLine != 0 {
			return 0, errLineEnds
		}
		piece, err := j.file.readPiece()
		if err != nil {
			return 0, err
		}
		if j.layout == jsonLines && j.recordLine != 0 && j.file.line > j.recordLine {
			j.laterLines = append(j.laterLines, piece...)
			if len(j.laterLines) > j.file.maxText {
				return 0, j.file.tooLong(j.recordLine, "record")
			}
		}
		if isWholeLine := startsLine && !j.file.midLine; !isWholeLine || len(bytes.TrimSpace(piece)) > 0 {
			j.piece, j.pending = piece, piece
		}
	}
	n := copy(p, j.pending)
	j.pending = j.pending[n:]
	j.taken += int64(n)
	return n, nil
}

// next returns the next record, or io.EOF.
func (j *jsonReader) next() (Record, error) {
	record, err := j.readRecord()
	_, isMalformed := errors.AsType[malformedError](err)
	canGoOn := j.layout == jsonLines || j.layout == noRecordYet && j.arrayLine == 0
	if !isMalformed || !canGoOn {
		return record, err
	}
	if len(j.laterLines) > 0 {
		j.file.rewind(record.Line, j.laterLines)
		j.oneLine = true
	} else if err := j.file.skipRestOfLine(); err != nil {
		return Record{}, err
	}
	*j = jsonReader{file: j.file, layout: j.layout, oneLine: j.oneLine}
	j.decoder = json.NewDecoder(j)
	return Record{}, badRecordError{err}
}

func (j *jsonReader) malformed(line int, format string, args ...any) error {
	return malformedError{j.file.Errorf(line, format, args...)}
}

func (j *jsonReader) readRecord() (Record, error) {
	for {
		j.start = j.decoder.InputOffset()
		token, err := j.decoder.Token()
		_, isSyntax := errors.AsType[*json.SyntaxError](err)
		switch {
		case token == json.Delim('{'):
			return j.readObject()
		case token == json.Delim('[') && j.arrayLine == 0:
			j.arrayLine = j.file.line
		case token == json.Delim(']'):
			j.arrayLine = 0
		case isEnd(err) && j.arrayLine != 0:
			return Record{}, j.malformed(j.arrayLine, "the file ends before the array that opens here is closed")
		case isSyntax:
			return Record{}, j.malformed(j.file.line, "want a JSON object, found %.30q: %w", j.lineText(), err)
		case err == nil, errors.Is(err, io.ErrUnexpectedEOF):
			return Record{}, j.malformed(j.file.line, "want a JSON object, found %.30q", j.lineText())
		default:
			return Record{}, err
		}
	}
}

func (j *jsonReader) lineText() []byte { return bytes.TrimSpace(j.piece) }

func isEnd(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

// readObject reads the rest of an object whose brace has been read.
func (j *jsonReader) readObject() (Record, error) {
	line := j.file.line
	if j.layout == noRecordYet {
		j.layout = jsonLines
		if j.arrayLine != 0 || string(j.lineText()) == "{" {
			j.layout = freeForm
		}
	}
	j.recordLine = line
	fields, err := j.readFields()
	j.recordLine = 0
	_, isSyntax := errors.AsType[*json.SyntaxError](err)
	switch {
	case err == nil && j.file.line > line:
		j.layout = freeForm
		j.laterLines = nil
	case errors.Is(err, errLineEnds):
		err = j.malformed(line, "not valid JSON: %w", err)
	case isEnd(err):
		err = j.malformed(line, "the file ends before the record that opens here is closed")
	case isSyntax && j.file.line == line:
		err = j.malformed(line, "not valid JSON: %w", err)
	case isSyntax:
		err = j.malformed(line, "the record that opens here is not valid JSON: on line %d, %w", j.file.line, err)
	}
	return Record{File: j.file.name, Line: line, fields: fields}, err
}

// readFields goes token by token, since a map would keep only the last of two fields with one name.
func (j *jsonReader) readFields() ([]field, error) {
	var fields []field
	for {
		token, err := j.decoder.Token()
		name, isName := token.(string)
		if !isName {
			return fields, err // the closing brace, or a fault
		}
		var value json.RawMessage
		if err := j.decoder.Decode(&value); err != nil {
			return nil, err
		}
		fields = append(fields, field{name, value})
	}
}
