package tokenizer

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// space is how SentencePiece writes one.
const space = "▁"

// A normalizer prepares text for a unigram model, as SentencePiece's does.
type normalizer struct {
	rules          charMap
	verbatim       trie // user-defined pieces, which the rules leave alone
	leadingSpace   bool // the first word gets a space before it, like the others
	collapseSpaces bool // runs of spaces become one, and none is left at the ends
}

func (n *normalizer) normalize(text string) string {
	if text == "" {
		return ""
	}
	var out strings.Builder
	out.Grow(len(text) + len(text)/2 + len(space))
	if n.leadingSpace {
		out.WriteString(space)
	}
	afterSpace := true
	for text != "" {
		var normal string
		normal, text = n.next(text)
		if afterSpace && n.collapseSpaces {
			normal = strings.TrimLeft(normal, " ")
		}
		for i := range len(normal) {
			if afterSpace = normal[i] == ' '; afterSpace {
				out.WriteString(space)
			} else {
				out.WriteByte(normal[i])
			}
		}
	}
	if n.collapseSpaces {
		return strings.TrimRight(out.String(), space)
	}
	return out.String()
}

// next returns the normal form of the start of text, and the rest of text.
func (n *normalizer) next(text string) (normal, rest string) {
	if length, _ := n.verbatim.longest(text); length > 0 {
		return text[:length], text[length:]
	}
	if length, replacement := n.rules.longest(text); length > 0 {
		return replacement, text[length:]
	}
	r, length := utf8.DecodeRuneInString(text)
	if r == utf8.RuneError {
		return string(utf8.RuneError), text[length:]
	}
	return text[:length], text[length:]
}

// A charMap is SentencePiece's precompiled character map: rewriting rules,
// usually NFKC's and a few more. The zero value has no rule.
type charMap struct {
	units        []unit // a double-array trie of what is replaced
	replacements string // each ends in a zero byte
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
	m := charMap{make([]unit, size/4), string(data[size:])}
	for i := range m.units {
		m.units[i] = unit(binary.LittleEndian.Uint32(data[4*i:]))
	}
	for replacement := range strings.SplitSeq(m.replacements, "\x00") {
		if len(replacement) > maxTokenBytes {
			return charMap{}, fmt.Errorf("the character map has a replacement of %d bytes, the limit is %d", len(replacement), maxTokenBytes)
		}
	}
	return m, nil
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
