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

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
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
	var text strings.Builder
	for {
		line, err := r.readRawLine()
		if errors.Is(err, io.EOF) {
			return strings.TrimRight(text.String(), " \t\r\n"), nil
		}
		if err != nil {
			return "", err
		}
		if text.Len()+len(line) > r.maxText {
			return "", r.tooLong(0, "text")
		}
		text.WriteString(line)
		text.WriteByte('\n')
	}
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
		line, err := f.readLine()
		if errors.Is(err, io.EOF) {
			over = append(over, f)
		} else if err != nil {
			return nil, err
		}
		row[i] = line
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
	return fmt.Errorf("%s has %d %s but %s has %d; they must match line by line",
		short.name, short.line, unit, long.name, length)
}

// readLine returns the next line, "" for a blank one, or io.EOF.
func (r *Reader) readLine() (string, error) {
	line, err := r.readRawLine()
	if strings.TrimSpace(line) == "" {
		return "", err
	}
	return line, err
}

// readRawLine returns the next line without its end, or io.EOF.
func (r *Reader) readRawLine() (string, error) {
	var line strings.Builder
	for {
		piece, err := r.readPiece()
		lacksEnd := errors.Is(err, io.EOF) && line.Len() > 0
		if err != nil && !lacksEnd {
			return "", err
		}
		line.Write(piece)
		if line.Len() > r.maxText+len("\r\n") {
			return "", r.tooLong(r.line, "line")
		}
		if lacksEnd || !r.midLine {
			return strings.TrimRight(line.String(), "\r\n"), nil
		}
	}
}

// readPiece returns the next line with its end, or bufferSize bytes of a longer
// one, or io.EOF. The piece is valid until the next call.
func (r *Reader) readPiece() ([]byte, error) {
	if r.text == nil {
		r.text = withLineFeeds(decode(r.source))
	}
	piece, err := r.text.ReadSlice('\n')
	if errors.Is(err, io.EOF) && len(piece) == 0 {
		return nil, io.EOF
	}
	if !r.midLine {
		r.line++
		// Files joined by cat have a mark at the start of each part.
		piece = bytes.TrimPrefix(piece, []byte(utf8Mark))
	}
	r.midLine = err != nil
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
		return nil, r.readError(r.line, err)
	}
	if bytes.IndexByte(piece, 0) >= 0 {
		return nil, r.readError(r.line, errNUL)
	}
	return piece, nil
}

// rewind makes the line after the given one the next to be read. Text is all that has been read beyond that line.
func (r *Reader) rewind(line int, text []byte) {
	r.text = newPeeker(io.MultiReader(bytes.NewReader(text), r.text))
	r.line = line
	r.midLine = false
}

// skipRestOfLine passes over what is left of the line of the last piece.
func (r *Reader) skipRestOfLine() error {
	for r.midLine {
		_, err := r.readPiece()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// withLineFeeds returns text in which every line ends in "\n" or "\r\n". A lone "\r"
// ends lines only in a file that starts with no "\n". Elsewhere it is a stray
// character, which must not shift the lines after it.
func withLineFeeds(text io.Reader) *bufio.Reader {
	in := newPeeker(text)
	var head []byte
	for {
		searched := len(head)
		_, err := in.Peek(searched + 1)
		head, _ = in.Peek(in.Buffered())
		if bytes.IndexByte(head[searched:], '\n') >= 0 {
			return in
		}
		if err != nil {
			break
		}
	}
	if !bytes.Contains(bytes.TrimRight(head, "\r"), []byte("\r")) {
		return in
	}
	return newPeeker(transform.NewReader(in, runes.Map(func(c rune) rune {
		if c == '\r' {
			return '\n'
		}
		return c
	})))
}
