package textio

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// A tableReader reads the rows of a CSV or TSV file as records. The first row
// that is not blank names their fields. Like a [jsonReader], it feeds the parser
// one line at a time.
type tableReader struct {
	file       *Reader
	separators string // those that the header may use
	parser     *csv.Reader
	header     []string

	line    string // the last that was read
	pending string // the part of it, with its end, that the parser has yet to take
	taken   int    // bytes that the parser has taken for this row
}

func newTableReader(file *Reader, separators string) *tableReader {
	t := &tableReader{file: file, separators: separators}
	t.parser = csv.NewReader(t)
	t.parser.FieldsPerRecord = -1
	return t
}

// Read feeds the parser.
func (t *tableReader) Read(p []byte) (int, error) {
	if t.pending == "" {
		if err := t.readLine(); err != nil {
			return 0, err
		}
	}
	n := copy(p, t.pending)
	t.pending = t.pending[n:]
	return n, nil
}

func (t *tableReader) readLine() error {
	line, err := t.file.readRawLine()
	if err != nil {
		return err
	}
	t.line, t.pending = line, line+"\n"
	t.taken += len(line)
	if t.taken > t.file.maxText {
		return t.file.tooLong(t.file.line, "row")
	}
	return nil
}

// next returns the next record, or io.EOF.
func (t *tableReader) next() (Record, error) {
	if t.header == nil {
		if err := t.readHeader(); err != nil {
			return Record{}, err
		}
	}
	for {
		cells, line, err := t.readRow()
		if err != nil {
			return Record{}, err
		}
		// In a table of one column, "" is how an empty text is written.
		if !isBlank(cells...) || len(t.header) == 1 && t.line == `""` {
			return t.record(cells, line)
		}
	}
}

// readHeader also finds the separator: the one that the header has most of.
func (t *tableReader) readHeader() error {
	for t.precedesHeader() {
		if err := t.readLine(); err != nil {
			return err
		}
	}
	t.parser.Comma = slices.MaxFunc([]rune(t.separators), func(a, b rune) int {
		return strings.Count(t.line, string(a)) - strings.Count(t.line, string(b))
	})
	header, _, err := t.readRow()
	t.header = header
	return err
}

// precedesHeader reports whether the last line is blank, or is Excel's note of the separator.
func (t *tableReader) precedesHeader() bool {
	rest := strings.Trim(t.line, t.separators+` "`)
	return rest == "" || rest == "sep="
}

// readRow returns the next row's cells and the line that it starts on.
func (t *tableReader) readRow() (cells []string, line int, err error) {
	t.taken = 0
	cells, err = t.parser.Read()
	fault, isFault := errors.AsType[*csv.ParseError](err)
	switch {
	case isFault && t.parser.Comma == '\t' && fault.StartLine == fault.Line:
		// Most programs write TSV with no quoting, so a quote that is not well formed is text.
		return strings.Split(t.line, "\t"), t.file.line, nil
	case isFault:
		return nil, 0, t.file.Errorf(t.file.line-(fault.Line-fault.StartLine),
			"%w; a cell with a quote in it is put in quotes, and its own are doubled", fault.Err)
	case err != nil:
		return nil, 0, err
	}
	return cells, t.file.line - strings.Count(strings.Join(cells, ""), "\n"), nil
}

func (t *tableReader) record(cells []string, line int) (Record, error) {
	record := Record{File: t.file.name, Line: line, isRow: true}
	if len(cells) < len(t.header) && !isBlank(t.header[len(cells):]...) ||
		len(cells) > len(t.header) && !isBlank(cells[len(t.header):]...) {
		err := record.Errorf("the row has %d cells, and the header, which must be the first row, has %d: %.80q",
			len(cells), len(t.header), strings.Join(t.header, string(t.parser.Comma)))
		return record, badRecordError{err}
	}
	for i := range min(len(cells), len(t.header)) {
		value, err := json.Marshal(cells[i])
		if err != nil {
			return record, err
		}
		record.fields = append(record.fields, field{t.header[i], value})
	}
	return record, nil
}

func isBlank(cells ...string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }
