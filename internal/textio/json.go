package textio

import (
	"bytes"
	"encoding/json"
	"iter"
)

// This file finds where JSON values begin and end. Package encoding/json judges
// whether they are valid, but its Decoder tells no line numbers, has no limit on
// a value's size, and keeps only the last of two fields with one name.

// A valueScanner finds the end of a string, array or object that arrives in parts.
type valueScanner struct {
	depth    int
	inString bool
	escaped  bool
}

// advance returns how many bytes of part belong to the value, and whether they
// complete it. A line end within a string is never valid, and also ends the value.
func (s *valueScanner) advance(part []byte) (n int, done bool) {
	for i, c := range part {
		switch {
		case s.escaped:
			s.escaped = false
		case s.inString:
			s.escaped, s.inString = c == '\\', c != '"'
			if c == '\n' || c == '"' && s.depth == 0 {
				return i + 1, true
			}
		case c == '"':
			s.inString = true
		case c == '{' || c == '[':
			s.depth++
		case c == '}' || c == ']':
			if s.depth--; s.depth == 0 {
				return i + 1, true
			}
		}
	}
	return len(part), false
}

// members yields the items of a valid array, or the names and values of a valid object in turn.
func members(container []byte) iter.Seq[[]byte] {
	const separators = " \t\r\n,:"
	return func(yield func([]byte) bool) {
		rest := container[1:]
		for {
			rest = bytes.TrimLeft(rest, separators)
			var n int
			switch rest[0] {
			case '}', ']':
				return
			case '"', '{', '[':
				n, _ = new(valueScanner).advance(rest)
			default:
				n = bytes.IndexAny(rest, separators+"}]")
			}
			if !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// unquote returns the text of a valid JSON string.
func unquote(quoted []byte) string {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return string(quoted[1 : len(quoted)-1])
	}
	var text string
	_ = json.Unmarshal(quoted, &text) // valid, so it cannot fail
	return text
}

// kind describes a valid JSON value, for a message.
func kind(value []byte) string {
	switch value[0] {
	case '{':
		return "an object"
	case '[':
		return "a list"
	case 't', 'f', 'n':
		return string(value)
	}
	return "a number"
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }
