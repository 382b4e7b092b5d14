package metric

import (
	"encoding/json"
	"fmt"
	"iter"
	"slices"

	"github.com/plumb/plumb/internal/file/textio"
)

// A rowCell is one file's part of a row: a line of text, or a record.
type rowCell struct {
	file   *textio.Reader
	number int // of the row, from 1
	line   string
	record *textio.Record // nil in a file of text
}

func (c rowCell) errorf(format string, args ...any) error {
	if c.record != nil {
		return c.record.Errorf(format, args...)
	}
	return c.file.Errorf(c.number, format, args...)
}

// id returns the record's id, or nil.
func (c rowCell) id() json.RawMessage {
	var id json.RawMessage
	if c.record == nil || !c.record.Has("id") || c.record.Decode("id", &id) != nil {
		return nil
	}
	return id
}

// rowsOf reads files in step, each as lines or as records. A row is valid until
// the next, and an error ends the sequence.
func rowsOf(files []*textio.Reader, holdsRecords []bool) iter.Seq2[[]rowCell, error] {
	if slices.Contains(holdsRecords, true) {
		return mixedRows(files, holdsRecords)
	}
	return func(yield func([]rowCell, error) bool) {
		row, number := make([]rowCell, len(files)), 0
		for lines, err := range textio.Aligned(files...) {
			number++
			for i, line := range lines {
				row[i] = rowCell{file: files[i], number: number, line: line}
			}
			if !yield(row, err) {
				return
			}
		}
	}
}

// A cellSource reads the cells of one file on demand.
type cellSource struct {
	file  *textio.Reader
	unit  string                        // "line" or "record"
	next  func() (rowCell, error, bool) // from iter.Pull2
	count int
}

// pull returns the next cell, or false at the end of the file.
func (s *cellSource) pull() (rowCell, bool, error) {
	cell, err, ok := s.next()
	if ok {
		s.count++
	}
	cell.file, cell.number = s.file, s.count
	return cell, ok, err
}

// size says how many cells the file has had so far.
func (s *cellSource) size() string {
	size := fmt.Sprintf("%s has %d %s", s.file.Name(), s.count, s.unit)
	if s.count != 1 {
		size += "s"
	}
	return size
}

func cellsOf(file *textio.Reader, holdsRecords bool) (cells iter.Seq2[rowCell, error], unit string) {
	if holdsRecords {
		return func(yield func(rowCell, error) bool) {
			for record, err := range file.Records() {
				if !yield(rowCell{record: &record}, err) {
					return
				}
			}
		}, "record"
	}
	return func(yield func(rowCell, error) bool) {
		for line, err := range file.Lines() {
			if !yield(rowCell{line: line}, err) {
				return
			}
		}
	}, "line"
}

func mixedRows(files []*textio.Reader, holdsRecords []bool) iter.Seq2[[]rowCell, error] {
	return func(yield func([]rowCell, error) bool) {
		sources := make([]cellSource, len(files))
		for i, file := range files {
			cells, unit := cellsOf(file, holdsRecords[i])
			next, stop := iter.Pull2(cells)
			defer stop()
			sources[i] = cellSource{file: file, unit: unit, next: next}
		}
		row := make([]rowCell, len(files))
		for {
			for i := range sources {
				cell, ok, err := sources[i].pull()
				if err != nil {
					yield(nil, err)
					return
				}
				if !ok {
					if err := checkEqualLengths(sources); err != nil {
						yield(nil, err)
					}
					return
				}
				row[i] = cell
			}
			if !yield(row, nil) {
				return
			}
		}
	}
}

// checkEqualLengths reads each source to its end.
func checkEqualLengths(sources []cellSource) error {
	first := &sources[0]
	for i := range sources {
		s := &sources[i]
		for more := true; more; {
			var err error
			_, more, err = s.pull()
			if err != nil {
				return err
			}
		}
		if s.count != first.count {
			return fmt.Errorf("%s but %s; they must match one to one", first.size(), s.size())
		}
	}
	return nil
}
