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
	perl    bool // count and cut as ROUGE-1.5.5 does
	perLine bool // only a line that alone reaches the limit is cut, and ends the text
}

// lines yields the lines of parts, as far as b allows. A zero budget is no limit.
func (b budget) lines(parts []string) iter.Seq[string] {
	return func(yield func(string) bool) {
		limited := b.left > 0
		for _, part := range parts {
			for goesOn := true; goesOn; { // strings.SplitSeq would allocate here
				var line string
				line, part, goesOn = strings.Cut(part, "\n")
				more := true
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
	return b.takeBytes(line)
}

// takeBytes cuts between characters, except under Perl.
func (b *budget) takeBytes(line string) (_ string, more bool) {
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

// takeWords counts words between spaces. Perl knows only the spaces of ASCII.
func (b *budget) takeWords(line string) (_ string, more bool) {
	inWord := false
	indented := false // the line began with a space, and no word has come yet
	for i, r := range line {
		if unicode.IsSpace(r) && (!b.perl || r < utf8.RuneSelf) {
			inWord = false
			indented = indented || i == 0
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
		inWord = true
		indented = false
	}
	return line, b.left > 0
}
