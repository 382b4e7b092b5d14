package textio

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// jsonOpening matches the start of an object, or of a list of objects.
var jsonOpening = regexp.MustCompile(`^[\s\[]*\{\s*"[^"]*"\s*:`)

// tableSeparators has, by a file's extension, what may stand between its cells.
var tableSeparators = map[string]string{".csv": ",;\t", ".tsv": "\t"}

// NamedAsTable reports whether the file's name ends in .csv or .tsv, with or without .gz.
func (r *Reader) NamedAsTable() bool { return tableSeparators[r.extension()] != "" }

func (r *Reader) extension() string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(r.name), ".gz"))
}

// HoldsRecords reports whether the file is records rather than prose: it is named
// as a table or as JSON, or begins like a JSON object or a list of them. It
// consumes nothing, and must come before any reading.
func (r *Reader) HoldsRecords() bool {
	if r.NamedAsTable() || slices.Contains([]string{".json", ".jsonl", ".ndjson"}, r.extension()) {
		return true
	}
	var seen bytes.Buffer
	head := io.LimitReader(decode(io.TeeReader(r.source, &seen)), bufferSize)
	isJSON := beginsLikeJSON(bufio.NewReader(head))
	r.source = io.MultiReader(&seen, r.source)
	return isJSON
}

func beginsLikeJSON(text *bufio.Reader) bool {
	// The pattern reads a little ahead, for which a short line on a pipe must not wait.
	if first, _ := text.Peek(1); !bytes.ContainsAny(first, "{[ \t\r\n") {
		return false
	}
	return jsonOpening.MatchReader(text)
}

// Records yields the rows below the header of a file named as CSV or TSV. Of any
// other file it yields the JSON objects: JSON Lines, an array of objects, or any
// sequence of objects and such arrays, however it is indented.
//
// The sequence goes on after an error for which [IsBadRecord] is true. Any other ends it.
func (r *Reader) Records() iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		next := r.recordReader()
		for {
			record, err := next()
			if err == io.EOF { //nolint:errorlint // only a bare io.EOF is the proper end
				return
			}
			if !yield(record, err) || err != nil && !IsBadRecord(err) {
				return
			}
		}
	}
}

// IsBadRecord reports whether an error of [Reader.Records] costs only one record: a malformed
// line of JSON Lines, or a row with too many or too few cells. After any other fault, as
// in an array of JSON or in a table's quotes, it is not known where the next record starts.
func IsBadRecord(err error) bool {
	_, ok := errors.AsType[badRecordError](err)
	return ok
}

type badRecordError struct{ error }

func (e badRecordError) Unwrap() error { return e.error }

// recordReader returns a function that gives each record in turn, and then io.EOF.
func (r *Reader) recordReader() func() (Record, error) {
	if r.NamedAsTable() {
		return newTableReader(r, tableSeparators[r.extension()]).next
	}
	return newJSONReader(r).next
}
