package textio

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"iter"
	"math/bits"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// This file finds where JSON values begin and end. Package encoding/json judges
// whether they are valid, but its Decoder tells no line numbers, has no limit on
// a value's size, keeps only the last of two fields with one name, and is slow
// on long strings.

// A valueScanner finds the end of a string, array or object that arrives in parts.
type valueScanner struct {
	depth    int
	inString bool
	escaped  bool
}

// advance returns how many bytes of part belong to the value, and whether they
// complete it. A line end within a string is never valid, and also ends the value.
func (s *valueScanner) advance(part []byte) (n int, done bool) {
	for n < len(part) {
		if s.inString && !s.escaped {
			if n += plainPrefix(part[n:]); n == len(part) {
				break
			}
		}
		c := part[n]
		n++
		switch {
		case s.escaped:
			s.escaped = false
		case s.inString:
			s.escaped, s.inString = c == '\\', c != '"'
			if c == '\n' || c == '"' && s.depth == 0 {
				return n, true
			}
		case c == '"':
			s.inString = true
		case c == '{' || c == '[':
			s.depth++
		case c == '}' || c == ']':
			if s.depth--; s.depth == 0 {
				return n, true
			}
		}
	}
	return n, false
}

// plainPrefix returns how many bytes at the start of b stand for themselves
// within a string: all but quotes, backslashes and control characters.
func plainPrefix(b []byte) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	n := 0
	for ; n+8 <= len(b); n += 8 {
		// Subtracting sets the top bit of the first ASCII byte that is smaller.
		w := binary.LittleEndian.Uint64(b[n:])
		special := (w - ' '*ones) | ((w ^ '"'*ones) - ones) | ((w ^ '\\'*ones) - ones)
		if special &= tops &^ w; special != 0 {
			return n + bits.TrailingZeros64(special)/8
		}
	}
	for n < len(b) && b[n] >= ' ' && b[n] != '"' && b[n] != '\\' {
		n++
	}
	return n
}

// valid is [json.Valid], which is slow on long strings, so it is shown only the
// first bytes of each plain run in them: enough for the digits of an escape.
func valid(value []byte) bool {
	const kept = len("XXXX")
	outline := make([]byte, 0, 1024)
	for inString := false; len(value) > 0; {
		if inString {
			n := plainPrefix(value)
			outline, value = append(outline, value[:min(n, kept)]...), value[n:]
		}
		if len(value) == 0 {
			break
		}
		n := 1
		switch value[0] {
		case '"':
			inString = !inString
		case '\\':
			n = min(2, len(value))
		}
		outline, value = append(outline, value[:n]...), value[n:]
	}
	return json.Valid(outline)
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
	rest := quoted[1 : len(quoted)-1]
	var text strings.Builder
	text.Grow(len(rest))
	for {
		plain, escape, found := bytes.Cut(rest, []byte{'\\'})
		text.Write(plain)
		if !found {
			return text.String()
		}
		if escape[0] != 'u' {
			text.WriteByte("\"\\/\b\f\n\r\t"[strings.IndexByte(`"\/bfnrt`, escape[0])])
			rest = escape[1:]
			continue
		}
		r := hexRune(escape[1:])
		rest = escape[len("uXXXX"):]
		if low, ok := bytes.CutPrefix(rest, []byte(`\u`)); ok {
			if pair := utf16.DecodeRune(r, hexRune(low)); pair != utf8.RuneError {
				r, rest = pair, low[len("XXXX"):]
			}
		}
		text.WriteRune(r) // half a pair becomes U+FFFD
	}
}

// hexRune reads the four hexadecimal digits that b starts with.
func hexRune(b []byte) rune {
	var code [2]byte
	_, _ = hex.Decode(code[:], b[:4])
	return rune(binary.BigEndian.Uint16(code[:]))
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
