package textio

import (
	"bufio"
	"bytes"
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
// sequence of objects and such arrays, however it is indented. An error ends the sequence.
func (r *Reader) Records() iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		next := r.recordReader()
		for {
			record, err := next()
			if err == io.EOF { //nolint:errorlint // only a bare io.EOF is the proper end
				return
			}
			if !yield(record, err) || err != nil {
				return
			}
		}
	}
}

// recordReader returns a function that gives each record in turn, and then io.EOF.
func (r *Reader) recordReader() func() (Record, error) {
	if r.NamedAsTable() {
		return newTableReader(r, tableSeparators[r.extension()]).next
	}
	return newJSONReader(r).next
}
