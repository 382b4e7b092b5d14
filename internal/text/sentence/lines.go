package sentence

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/text/script"
)

// A Paragraph is a stretch of text that no sentence runs out of: a line, or lines
// joined where the break between them comes from hard wrapping.
type Paragraph struct {
	Span
	Body    int    // where the words begin, after indentation, Marker and a speaker's name
	Marker  string // a bullet, an item's number or a heading's '#' marks
	Speaker string // whose turn it is in, if the text is a transcript
	Heading bool   // by its marks or by how it stands; only [Paragraphs] sets it
}

// paragraphs yields those of text. It holds no list of lines, since a text may have a great many.
func (sp Splitter) paragraphs(text string, cased bool) iter.Seq[Paragraph] {
	return func(yield func(Paragraph) bool) {
		turns := sp.turnsOf(text)
		var (
			p        Paragraph // under way
			previous Span      // the line before
			speaker  string    // of the last turn
			margin   int       // of the block under way, or 0 until it has a second line
		)
		finish := func() bool {
			if p.Speaker != "" {
				speaker = p.Speaker
			} else if p.Speaker, p.Marker = speaker, markerOf(text[p.Body:p.End]); p.Marker != "" {
				p.Body = Trim(text, p.Body+len(p.Marker), p.End).Start
			}
			return yield(p)
		}
		for line, opensBlock := range sp.lines(text, 0) {
			if opensBlock {
				margin = 0
			} else if margin == 0 {
				margin = sp.marginOf(text, previous.Start)
			}
			next := Paragraph{Span: line, Body: Trim(text, line.Start, line.End).Start}
			labelled := len(turns) > 0 && turns[0].start == line.Start
			if labelled {
				next.Speaker, next.Body, turns = turns[0].speaker, turns[0].body, turns[1:]
			}
			if !opensBlock && !labelled &&
				sp.wraps(text[previous.Start:previous.End], text[line.Start:line.End], margin, cased) {
				p.End, previous = line.End, line
				continue
			}
			if p.End > 0 && !finish() {
				return
			}
			p, previous = next, line
		}
		if p.End > 0 {
			finish()
		}
	}
}

// lines yields the lines of text from start on that are not blank, without the
// space at their ends, and whether each is the first or follows a blank one.
func (sp Splitter) lines(text string, start int) iter.Seq2[Span, bool] {
	return func(yield func(Span, bool) bool) {
		for opensBlock := true; start < len(text) && !sp.hasGivenUp(); {
			end, next := lineAt(text, start)
			line := strings.TrimRightFunc(text[start:end], script.Space)
			if line != "" && !yield(Span{start, start + len(line)}, opensBlock) {
				return
			}
			start, opensBlock = next, line == ""
		}
	}
}

// lineAt returns the end of the line that begins at start, and the start of the next.
func lineAt(text string, start int) (end, next int) {
	const window = 256 // so that a text with only one kind of line end is not read to its end for the others
	for end = start; end < len(text); {
		piece := text[end:min(len(text), end+window)]
		whole := len(piece)
		for _, b := range [...]byte{'\n', '\r', '\f'} {
			if i := strings.IndexByte(piece, b); i >= 0 {
				piece = piece[:i]
			}
		}
		end += len(piece)
		if len(piece) < whole {
			break
		}
	}
	if strings.HasPrefix(text[end:], "\r\n") {
		return end, end + 2
	}
	return end, end + 1
}

// marginOf returns the columns of the longest line in the block that begins at start, or any number over maxMargin.
func (sp Splitter) marginOf(text string, start int) (margin int) {
	for line, opensBlock := range sp.lines(text, start) {
		if opensBlock && line.Start > start || margin > maxMargin {
			break
		}
		margin = max(margin, Columns(text[line.Start:min(line.End, line.Start+utf8.UTFMax*(maxMargin+1))]))
	}
	return margin
}

// Text is hard-wrapped only at margins in this range of columns.
const minMargin, maxMargin = 24, 132

// danglers are words that leave a line unfinished.
var danglers = wordSet("a an and as at by for from in of on or that the to with")

// wraps reports whether the text of line may run on into next, in a block whose longest line reaches margin.
func (sp Splitter) wraps(line, next string, margin int, cased bool) bool {
	next = strings.TrimLeftFunc(next, script.Space)
	if isMarkedHeading(line) || !strings.ContainsFunc(line, script.InWord) ||
		!strings.ContainsFunc(next, script.InWord) {
		return false
	}
	if marker := markerOf(next); marker != "" {
		// A wrapped line may begin with an ordinal, or with a number that ends its sentence.
		word := lastWord(line)
		return startsWith(marker, unicode.IsDigit) && (danglers[word] ||
			beforeOrdinals[word]) && markerOf(strings.TrimSpace(line)) == ""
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
	if len(line) > 1 && isASCIILetter(line[0]) && line[1] != '.' && line[1] != ')' {
		return "" // as for most lines
	}
	end := strings.IndexAny(line[:min(len(line), longest)], " \t")
	if end <= 0 {
		return ""
	}
	marker := line[:end]
	number := strings.TrimRight(strings.TrimPrefix(marker, "("), ".)")
	lettered := len(number) == 1 && 'a' <= number[0] && number[0] <= 'z' && strings.HasSuffix(marker, ")")
	if bullets[marker] || strings.Trim(marker, "#") == "" || lettered ||
		!strings.HasSuffix(marker, number) && isItemNumber(number) {
		return marker
	}
	return ""
}

func isASCIILetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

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
		n++
		if isWideRune(r) {
			n++
		}
	}
	return n
}

func isWideRune(r rune) bool { return r >= 0x2E80 && r <= 0xD7A3 || r >= 0xFF01 && r <= 0xFF60 }

// IsUnspaced reports whether r is of Chinese or Japanese, which put no space between words.
func IsUnspaced(r rune) bool { return isWideRune(r) && !unicode.Is(unicode.Hangul, r) }
