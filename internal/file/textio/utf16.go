package textio

import (
	"encoding/binary"
	"errors"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

// ErrNotUTF16 is wrapped by the error for a file that has the byte-order mark of UTF-16, and then breaks its rules.
var ErrNotUTF16 = errors.New("the file begins as UTF-16, but this line is not: it has been cut short, " +
	"or text in another encoding was added to it, as by >>; save each part as UTF-8, and join them again")

// narrowCRLF is what the two bytes "\r\n" spell in little-endian UTF-16. Unicode has no such character.
const narrowCRLF = 0x0a0d

// A utf16Validator passes UTF-16 through, and fails at the first code unit that cannot be text.
// The decoder of golang.org/x/text would put U+FFFD in its place, and say nothing.
//
// It cannot notice every addition in another encoding, since most pairs of bytes are
// characters: "Hi.\n" in UTF-8 is also a Chinese and a Gurmukhi letter in UTF-16.
type utf16Validator struct {
	transform.NopResetter
	order binary.ByteOrder
}

func (v utf16Validator) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	n := 0
	for n < len(src) {
		size, isValid := v.firstCharacter(src[n:])
		isCut := n+size > len(src)
		switch {
		case isCut && !atEOF:
			return n, n, transform.ErrShortSrc
		case !isValid:
			return n, n, ErrNotUTF16
		case n+size > len(dst):
			return n, n, transform.ErrShortDst
		}
		n += copy(dst[n:], src[n:n+size])
	}
	return n, n, nil
}

// firstCharacter returns how many bytes the first character of src needs, and whether it is whole and valid.
func (v utf16Validator) firstCharacter(src []byte) (size int, isValid bool) {
	if len(src) < 2 {
		return 2, false
	}
	first := rune(v.order.Uint16(src))
	if !utf16.IsSurrogate(first) {
		return 2, first != narrowCRLF
	}
	if len(src) < 4 {
		return 4, false
	}
	second := rune(v.order.Uint16(src[2:]))
	return 4, utf16.DecodeRune(first, second) != utf8.RuneError
}
