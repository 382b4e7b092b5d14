package sentence

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Paragraph is a stretch of text that no sentence runs out of: a line, or lines
// joined where the break between them comes from hard wrapping.
type Paragraph struct {
	Span
	Body    int    // where the words begin, after indentation, Marker and a speaker's name
	Marker  string // a bullet, an item's number or a heading's '#' marks
	Speaker string // whose turn it is in, if the text is a transcript

	labelled bool // whether a line begins like a turn, among others that do
}

// Paragraphs cuts plain text into paragraphs, in time linear in its length.
func Paragraphs(text string) []Paragraph {
	return paragraphs(text, strings.ContainsFunc(text, unicode.IsUpper), Splitter{abbreviations: anyLanguage})
}

func paragraphs(text string, cased bool, sp Splitter) []Paragraph {
	var lines []Paragraph
	var blocks []int // where each block of lines with no blank one ends
	for start := 0; start <= len(text); {
		end, next := lineAt(text, start)
		line := strings.TrimRightFunc(text[start:end], isBlank)
		if line != "" {
			end = start + len(line)
			lines = append(lines, Paragraph{Span: Span{start, end}, Body: Trim(text, start, end).Start})
		}
		if (line == "" || next > len(text)) && len(lines) > 0 && (blocks == nil || blocks[len(blocks)-1] < len(lines)) {
			blocks = append(blocks, len(lines))
		}
		start = next
	}
	markTurns(text, lines)
	out, start := lines[:0], 0
	for _, end := range blocks {
		out, start = sp.appendUnwrapped(out, text, lines[start:end], cased), end
	}
	for i := range out {
		p := &out[i]
		if p.Speaker != "" {
			continue
		}
		if p.Marker = markerOf(text[p.Body:p.End]); p.Marker != "" {
			p.Body = Trim(text, p.Body+len(p.Marker), p.End).Start
		}
		if i > 0 {
			p.Speaker = out[i-1].Speaker
		}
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
// The block may lie in out's own array, past its end.
func (sp Splitter) appendUnwrapped(out []Paragraph, text string, block []Paragraph, cased bool) []Paragraph {
	margin := 0
	if len(block) > 1 {
		for _, line := range block {
			margin = max(margin, Columns(text[line.Start:line.End]))
		}
	}
	previous := ""
	for i, line := range block {
		if i > 0 && !line.labelled && sp.wraps(previous, text[line.Start:line.End], margin, cased) {
			out[len(out)-1].End = line.End
		} else {
			out = append(out, line)
		}
		previous = text[line.Start:line.End]
	}
	return out
}

// Text is hard-wrapped only at margins in this range of columns.
const minMargin, maxMargin = 24, 132

// danglers are words that leave a line unfinished.
var danglers = wordSet("a an and as at by for from in of on or that the to with")

// wraps reports whether the text of line may run on into next, in a block whose longest line reaches margin.
func (sp Splitter) wraps(line, next string, margin int, cased bool) bool {
	next = strings.TrimLeftFunc(next, isBlank)
	if isMarkedHeading(line) || !strings.ContainsFunc(line, isWordRune) || !strings.ContainsFunc(next, isWordRune) {
		return false
	}
	if marker := markerOf(next); marker != "" {
		// A wrapped line may begin with an ordinal, or with a number that ends its sentence.
		word := lastWord(line)
		return startsWith(marker, unicode.IsDigit) && (danglers[word] || beforeOrdinals[word]) && markerOf(strings.TrimSpace(line)) == ""
	}
	last, _ := utf8.DecodeLastRuneInString(line)
	small := cased && startsWith(next, unicode.IsLower)
	if last == ',' || danglers[lastWord(line)] || small && !isStop(last) {
		return true
	}
	if last == '.' && sp.abbreviationOf(lastWord(line[:len(line)-1])) == prefixed {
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
	return Columns(line)+1+Columns(word) > margin*17/20
}

func isMarkedHeading(line string) bool {
	rest := strings.TrimLeft(line, "#")
	return rest != line && strings.HasPrefix(rest, " ")
}

var bullets = wordSet("- * + • ‣ ◦ ▪ ●")

// markerOf returns the bullet, item's number or heading's marks that begin a line.
func markerOf(line string) string {
	const longest = 16
	end := strings.IndexAny(line[:min(len(line), longest)], " \t")
	if end <= 0 {
		return ""
	}
	marker := line[:end]
	number := strings.TrimRight(strings.TrimPrefix(marker, "("), ".)")
	lettered := len(number) == 1 && 'a' <= number[0] && number[0] <= 'z' && strings.HasSuffix(marker, ")")
	if bullets[marker] || strings.Trim(marker, "#") == "" || lettered || !strings.HasSuffix(marker, number) && isItemNumber(number) {
		return marker
	}
	return ""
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

// Columns estimates the width of line on a terminal.
func Columns(line string) int {
	n := 0
	for _, r := range line {
		if n++; isWideRune(r) {
			n++
		}
	}
	return n
}

func isWideRune(r rune) bool { return r >= 0x2E80 && r <= 0xD7A3 || r >= 0xFF01 && r <= 0xFF60 }

// IsUnspaced reports whether r is of Chinese or Japanese, which put no space between words.
func IsUnspaced(r rune) bool { return isWideRune(r) && !unicode.Is(unicode.Hangul, r) }
