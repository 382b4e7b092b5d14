package textio

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
)

// Lines yields each line without its end; the nth value is line n. A line of
// nothing but white space is yielded as "", unless only such lines follow it.
// An error ends the sequence.
func (r *Reader) Lines() iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for blanks := 0; ; {
			line, err := r.readLine()
			switch {
			case errors.Is(err, io.EOF):
				return
			case err == nil && line == "":
				blanks++
				continue
			}
			for ; blanks > 0; blanks-- {
				if !yield("", nil) {
					return
				}
			}
			if !yield(line, err) || err != nil {
				return
			}
		}
	}
}

// ReadLines returns the [Reader.Lines] of the named file.
func ReadLines(path string) ([]string, error) {
	r, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer r.Close()

	var lines []string
	for line, err := range r.Lines() {
		if err != nil {
			return nil, err
		}
		lines = append(lines, line)
	}
	return lines, nil
}

// Text returns the whole file, without white space at its end.
func (r *Reader) Text() (string, error) {
	text, err := io.ReadAll(io.LimitReader(r.text, int64(r.maxText)+1))
	r.line += bytes.Count(text, []byte{'\n'})
	switch {
	case err != nil:
		return "", r.readError(err)
	case len(text) > r.maxText:
		return "", r.tooLong(0, "text")
	}
	return string(bytes.TrimRight(text, " \t\r\n")), nil
}

// Aligned yields line n of every file as its nth value, in a new slice. Blank
// lines count like any other, but at the end, where all files are blank or over.
// If one file ends while another still has text, the error gives both lengths.
// An error ends the sequence.
func Aligned(files ...*Reader) iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		for blanks := 0; ; {
			row, err := readRow(files)
			switch {
			case errors.Is(err, io.EOF):
				return
			case err != nil:
				yield(nil, err)
				return
			case !slices.ContainsFunc(row, hasText):
				blanks++
				continue
			}
			for ; blanks > 0; blanks-- {
				if !yield(make([]string, len(files)), nil) {
					return
				}
			}
			if !yield(row, nil) {
				return
			}
		}
	}
}

func hasText(line string) bool { return line != "" }

// readRow reads a line of each file, or returns io.EOF if all are over.
func readRow(files []*Reader) ([]string, error) {
	row := make([]string, len(files))
	var over []*Reader
	for i, f := range files {
		var err error
		if row[i], err = f.readLine(); errors.Is(err, io.EOF) {
			over = append(over, f)
		} else if err != nil {
			return nil, err
		}
	}
	if len(over) == len(files) {
		return nil, io.EOF
	}
	if i := slices.IndexFunc(row, hasText); i >= 0 && len(over) > 0 {
		return nil, lengthMismatch(over[0], files[i])
	}
	return row, nil
}

// lengthMismatch reads the rest of long, to say by how much it outruns short.
func lengthMismatch(short, long *Reader) error {
	length := long.line
	for _, err := range long.Lines() {
		if err != nil {
			return err
		}
		length++
	}
	unit := "lines"
	if short.line == 1 {
		unit = "line"
	}
	return fmt.Errorf("%s has %d %s but %s has %d; they must match line by line", short.name, short.line, unit, long.name, length)
}

// readLine returns the next line, "" for a blank one, or io.EOF.
func (r *Reader) readLine() (string, error) {
	r.buf = r.buf[:0]
	for {
		part, err := r.text.ReadSlice('\n')
		if err == nil {
			part = part[:len(part)-1]
		}
		if len(r.buf)+len(part) > r.maxText {
			return "", r.tooLong(r.line+1, "line")
		}
		r.buf = append(r.buf, part...)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case errors.Is(err, io.EOF):
			if len(r.buf) == 0 {
				return "", io.EOF
			}
		case err != nil:
			return "", r.readError(err)
		}
		r.line++
		if line := string(r.buf); strings.TrimSpace(line) != "" {
			return line, nil
		}
		return "", nil
	}
}
