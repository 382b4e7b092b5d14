package rouge

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A budget is what remains of a length limit while a text is read.
type budget struct {
	left    int
	words   bool // the limit counts words, not bytes
	perl    bool
	perLine bool // only a line that alone reaches the limit is cut, and ends the text
}

// lines yields the lines of parts, as far as b allows. A zero budget is no limit.
func (b budget) lines(parts []string) iter.Seq[string] {
	return func(yield func(string) bool) {
		limited, more := b.left > 0, true
		for _, part := range parts {
			for found := true; found; {
				var line string
				line, part, found = strings.Cut(part, "\n")
				if limited {
					line, more = b.take(line)
				}
				if !yield(line) || !more {
					return
				}
			}
		}
	}
}

// take returns as much of line as the budget allows, and whether any is left.
func (b *budget) take(line string) (_ string, more bool) {
	if b.words {
		return b.takeWords(line)
	}
	if len(line) < b.left {
		if !b.perLine {
			b.left -= len(line)
		}
		return line, true
	}
	end := b.left
	for !b.perl && 0 < end && end < len(line) && !utf8.RuneStart(line[end]) {
		end--
	}
	return line[:end], false
}

func (b *budget) takeWords(line string) (_ string, more bool) {
	inWord, indented := false, false
	for i, r := range line {
		if unicode.IsSpace(r) && (!b.perl || r < utf8.RuneSelf) {
			inWord, indented = false, indented || i == 0
			continue
		}
		if inWord {
			continue
		}
		if indented && b.perl {
			b.left-- // Perl's split finds an empty word before the indentation
		}
		if b.left == 0 {
			return line[:i], false
		}
		b.left--
		inWord, indented = true, false
	}
	return line, b.left > 0
}
