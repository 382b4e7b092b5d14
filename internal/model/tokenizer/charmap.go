package tokenizer

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// A charMap is SentencePiece's precompiled character map: rewriting rules,
// usually NFKC's and a few more. The zero value has no rule.
type charMap struct {
	units        []unit // a double-array trie of what is replaced
	replacements string // each ends in a zero byte
	verbatim     trie   // user-defined pieces, which the rules leave alone
}

// A unit is a node in the layout of the darts-clone library.
type unit uint32

func (u unit) label() uint32  { return uint32(u & (1<<31 | 0xff)) }
func (u unit) offset() uint32 { return uint32(u >> 10 << (u & (1 << 9) >> 6)) }
func (u unit) hasLeaf() bool  { return u&(1<<8) != 0 }
func (u unit) value() uint32  { return uint32(u &^ (1 << 31)) }

// parseCharMap reads the trie's size in bytes, the trie, and the replacements.
func parseCharMap(data []byte) (charMap, error) {
	if len(data) == 0 {
		return charMap{}, nil
	}
	if len(data) < 4 || int64(binary.LittleEndian.Uint32(data)) > int64(len(data)-4) {
		return charMap{}, errors.New("the character map is truncated")
	}
	size, data := binary.LittleEndian.Uint32(data), data[4:]
	m := charMap{units: make([]unit, size/4), replacements: string(data[size:])}
	for i := range m.units {
		m.units[i] = unit(binary.LittleEndian.Uint32(data[4*i:]))
	}
	for replacement := range strings.SplitSeq(m.replacements, "\x00") {
		if len(replacement) > maxTokenBytes {
			return charMap{}, fmt.Errorf("the character map has a replacement of %d bytes, the limit is %d",
				len(replacement), maxTokenBytes)
		}
	}
	return m, nil
}

// apply rewrites text by the longest rule at each place. Ill-formed UTF-8 becomes U+FFFD.
func (m *charMap) apply(text string) string {
	var out strings.Builder
	kept := 0 // text is unchanged from here
	for i := 0; i < len(text); {
		if length, _ := m.verbatim.longest(text[i:]); length > 0 {
			i += length
			continue
		}
		length, replacement := m.longest(text[i:])
		if length == 0 {
			var r rune
			r, length = utf8.DecodeRuneInString(text[i:])
			if r != utf8.RuneError {
				i += length
				continue
			}
			replacement = string(r)
		}
		out.WriteString(text[kept:i])
		out.WriteString(replacement)
		i += length
		kept = i
	}
	if kept == 0 {
		return text
	}
	out.WriteString(text[kept:])
	return out.String()
}

// longest finds the longest rule for the start of text. Its length is 0 if there is none.
func (m *charMap) longest(text string) (length int, replacement string) {
	var start uint32
	node := m.at(0).offset()
	for i := range min(len(text), maxTokenBytes) {
		node ^= uint32(text[i])
		u := m.at(node)
		if u.label() != uint32(text[i]) {
			break
		}
		node ^= u.offset()
		if u.hasLeaf() {
			length, start = i+1, m.at(node).value()
		}
	}
	if length == 0 || start >= uint32(len(m.replacements)) {
		return 0, ""
	}
	replacement, _, _ = strings.Cut(m.replacements[start:], "\x00")
	return length, replacement
}

// at returns a unit that matches nothing if i is out of range.
func (m *charMap) at(i uint32) unit {
	if i >= uint32(len(m.units)) {
		return 1 << 31
	}
	return m.units[i]
}
