package sentence

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type span struct{ start, end int }

// paragraphs returns the stretches of text that no sentence runs out of: lines,
// joined where the break between them comes from hard wrapping.
func paragraphs(text string, cased bool) []span {
	var out, block []span
	for start := 0; start <= len(text); {
		end, next := lineAt(text, start)
		line := strings.TrimRightFunc(text[start:end], isBlank)
		if line != "" {
			block = append(block, span{start, start + len(line)})
		}
		if line == "" || next > len(text) {
			out, block = appendUnwrapped(out, text, block, cased), block[:0]
		}
		start = next
	}
	return out
}

// lineAt returns the end of the line that begins at start, and the start of the next.
func lineAt(text string, start int) (end, next int) {
	for end = start; end < len(text); end++ {
		switch text[end] {
		case '\r':
			if strings.HasPrefix(text[end:], "\r\n") {
				return end, end + 2
			}
			return end, end + 1
		case '\n', '\f':
			return end, end + 1
		}
	}
	return end, end + 1
}

// appendUnwrapped appends the paragraphs of a block of lines that has no blank one.
func appendUnwrapped(out []span, text string, block []span, cased bool) []span {
	margin := 0
	for _, line := range block {
		margin = max(margin, columns(text[line.start:line.end]))
	}
	for i, line := range block {
		if i > 0 && wraps(text[block[i-1].start:block[i-1].end], text[line.start:line.end], margin, cased) {
			out[len(out)-1].end = line.end
		} else {
			out = append(out, line)
		}
	}
	return out
}

// Text is hard-wrapped only at margins in this range of columns.
const minMargin, maxMargin = 24, 132

// danglers are words that leave a line unfinished.
var danglers = wordSet("a an and as at by for from in of on or that the to with")

// wraps reports whether the text of line may run on into next, in a block whose longest line reaches margin.
func wraps(line, next string, margin int, cased bool) bool {
	next = strings.TrimLeftFunc(next, isBlank)
	if isMarkedHeading(line) || isMarkedHeading(next) || isListItem(next, line) || strings.IndexFunc(line, isWordRune) < 0 {
		return false
	}
	last, _ := utf8.DecodeLastRuneInString(line)
	small := cased && startsWith(next, unicode.IsLower)
	if last == ',' || danglers[lastWord(line)] || small && !isStop(last) {
		return true
	}
	if last == '.' && abbreviationOf(lastWord(line[:len(line)-1])) == prefixed {
		return true
	}
	if margin < minMargin || margin > maxMargin || !isStop(last) && isTitle(line) && !isTitle(next) {
		return false
	}
	// A wrapper breaks a line only when the next word would not fit. People leave more slack.
	word, _, _ := strings.Cut(next, " ")
	if startsWith(word, isWideRune) {
		word = "  "
	}
	return columns(line)+1+columns(word) > margin*17/20
}

func isMarkedHeading(line string) bool {
	rest := strings.TrimLeft(line, "#")
	return rest != line && strings.HasPrefix(rest, " ")
}

var bullets = wordSet("- * + • ‣ ◦ ▪ ●")

// isListItem reports whether line begins with a bullet or an item's number.
func isListItem(line, previous string) bool {
	marker, _, spaced := strings.Cut(line, " ")
	if !spaced || marker == "" {
		return false
	}
	if bullets[marker] {
		return true
	}
	number := strings.TrimRight(marker, ".)")
	return number != marker && isItemNumber(number) && !danglers[lastWord(previous)]
}

// isTitle reports whether every word of more than three letters has a capital.
func isTitle(line string) bool {
	capitals := false
	for word := range strings.FieldsSeq(line) {
		if len(word) > 3 && startsWith(word, unicode.IsLower) {
			return false
		}
		capitals = capitals || startsWith(word, unicode.IsUpper)
	}
	return capitals
}

// columns estimates the width of line on a terminal.
func columns(line string) int {
	n := 0
	for _, r := range line {
		if n++; isWideRune(r) {
			n++
		}
	}
	return n
}

func isWideRune(r rune) bool { return r >= 0x2E80 && r <= 0xD7A3 || r >= 0xFF01 && r <= 0xFF60 }
