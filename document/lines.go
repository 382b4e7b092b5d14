package document

import (
	"math"
	"regexp"
	"sort"
	"strings"
	"unicode"

	"github.com/plumb/plumb/internal/text/script"
	"github.com/plumb/plumb/internal/text/sentence"
)

// This file decides which lines are one paragraph of prose, by how prose looks and not by
// any dialect's syntax. Other lines keep their place, and the markup that they begin with.

// An opening is how a line begins.
type opening uint8

const (
	withWord   opening = iota // perhaps after quotes, brackets or the marks of inline markup
	withSigned                // a word that holds signs: @ann, --help, :param, std::map
	withSigns                 // signs alone or many of them: |, ///, --8<--
)

// openers may stand before the first word of prose.
const openers = `"'([*_~!`

func openingOf(line string) opening {
	word := firstWord(line)
	rest := strings.TrimLeft(word, openers)
	signs := len(rest) - len(strings.TrimLeftFunc(rest, isSign))
	switch {
	case rest == "" && (len(word) > 2 || word == "!"):
		return withSigns
	case signs == 0 && strings.Contains(rest, "::"):
		return withSigned
	case signs == 0 || rest[0] == '`' || strings.HasPrefix(rest, "..."):
		return withWord
	case signs == len(rest) && rest[0] != '\\' && rest != word:
		return withWord // such as (?) or [*]
	case rest[0] == '\\' && signs > 1, rest[0] == '<' && signs < len(rest) && rest[1] != '-':
		return withWord // an escape or a tag
	case signs < len(rest) && (signs == 1 || rest[0] == '&' || strings.HasPrefix(rest, "{{")):
		return withSigned
	case signs == 2 && signs < len(rest) && rest[0] == '-' && unicode.IsLetter(script.First(rest[2:])):
		return withSigned
	}
	return withSigns
}

func isSign(r rune) bool { return r < unicode.MaxASCII && isPunctuation(byte(r)) }

func firstWord(line string) string {
	if end := strings.IndexAny(line, spaces); end >= 0 {
		return line[:end]
	}
	return line
}

// readsAsProse reports whether text begins as a sentence or a title does, or else goes on like a sentence.
func readsAsProse(text string) bool {
	word := strings.TrimLeft(firstWord(text), openers+"“„«¿¡")
	first := script.First(word)
	return unicode.IsLetter(first) && !unicode.IsLower(first) && !strings.Contains(word, "=") || continuesProse(text)
}

// severalWords matches the start of four words, of which the first two are plain.
var severalWords = regexp.MustCompile(`^[(*_\x60"]*[\pL\pN][\pL\pM\pN'’._/-]*[\x60*_",]* +` +
	`[\pL\pN\x60*_\[]\S* +\S+ +\S`)

func continuesProse(text string) bool { return severalWords.MatchString(text[:min(len(text), 200)]) }

var (
	// callout matches what marks a paragraph as a note or the like: [!NOTE], NOTE: and *[HTML]:.
	callout = regexp.MustCompile(`^(\[![A-Za-z]+\][+-]?|[A-Z]{3,}:|\*\[[^\]]+\]:)([ \t]+|$)`)
	// directive matches a line such as [TOC].
	directive = regexp.MustCompile(`^\[[A-Z_]{3,}\]\s*$`)
	// blockMark matches Markdown's marks where they stand in HTML, which some dialects then read as Markdown.
	blockMark = regexp.MustCompile(`^([-+*>]|#{1,6}|[0-9]{1,3}\.)[ \t]+`)
)

// markupLen measures the markup that a line begins with, which is all of it if no prose follows.
func markupLen(line string, p place, beginsParagraph bool) int {
	if p != inText && (beginsParagraph || line[0] == '*') {
		if mark := callout.FindString(head(line)); mark != "" {
			return len(mark)
		}
	}
	if p != inText && line[0] == '[' && directive.MatchString(line) {
		return len(line)
	}
	if p == inHTMLBlock && blockMark.MatchString(head(line)) {
		return len(blockMark.FindString(head(line)))
	}
	how := openingOf(line)
	if how == withWord {
		return 0
	}
	size := len(firstWord(line))
	size += spaceLen(line[size:])
	rest := line[size:]
	switch {
	case p != inText && beginsParagraph && how == withSigns && callout.MatchString(head(rest)):
		return size + len(callout.FindString(head(rest)))
	case p == inText && (how == withSigned || script.HasWord(line[:size]) || strings.ContainsAny(line[:size], "{[<")):
		return 0 // such as a placeholder, which must stay in one piece
	case how == withSigns && line[0] == '{':
		return len(line)
	case how == withSigned && strings.IndexByte("$&+-./{<", line[0]) >= 0: // an amount, a name or a placeholder
		return 0
	case how == withSigned && unicode.IsLower(script.First(rest)) && continuesProse(rest): // the subject of a sentence
		return 0
	case p == inText || readsAsProse(rest):
		return size
	}
	return len(line)
}

// wraps reports whether a line plainly goes on in the next: it is long, and stops within a sentence.
func wraps(line string) bool {
	const narrowest = 40
	line = strings.TrimRight(line, spaces)
	return sentence.Columns(line) >= narrowest && !strings.ContainsRune(".!?:>}|*", script.Last(line))
}

// A lineShaper follows the lines of a paragraph.
type lineShaper struct {
	place    place
	previous string // the line before, if there is one
	odd      bool   // whether that began with anything but a word
}

// next reports whether a line stands apart from the one before, and measures the markup that it begins with.
// The line has no indentation, and is not empty.
func (s *lineShaper) next(line string) (apart bool, markup int) {
	previous, wasOdd := s.previous, s.odd
	markup = markupLen(line, s.place, previous == "")
	s.previous = line
	s.odd = markup > 0 || openingOf(line) != withWord
	if previous == "" {
		return markup > 0, markup
	}
	if s.odd || wasOdd {
		if wraps(previous) && !s.mustBeginLine(line) {
			s.odd = false
			return false, 0
		}
		return true, markup
	}
	if s.place == inText { // whose lines have been joined only if they were wrapped
		return false, 0
	}
	tags := line[0] == '<' && strings.HasSuffix(strings.TrimRight(previous, spaces), ">")
	fields := fieldName.MatchString(head(line)) && fieldName.MatchString(head(previous)) && !wraps(previous)
	return tags || fields, 0
}

// fieldName matches the start of a line in a list of fields: "Date: " or a name in bold.
var fieldName = regexp.MustCompile(`^(\*\*|[\pL_-]+( \pL+)?: )`)

// mustBeginLine reports whether a line begins with marks that no wrapped sentence would put there.
func (s *lineShaper) mustBeginLine(line string) bool {
	word := firstWord(line)
	manySigns := openingOf(line) == withSigns && len(word) > len("->")
	isBlockMark := s.place == inHTMLBlock && blockMark.MatchString(head(line))
	return line[0] == '|' || manySigns || isBlockMark
}

// shapeLine is lineShaper.next for the line at view.text[from:to].
func (b *builder) shapeLine(s *lineShaper, from, to int) (apart bool, markup int) {
	switch {
	case b.undivided:
		return false, 0
	case b.rewritten != nil:
		return b.shapeOutputLine(s, from, to)
	}
	return s.next(b.view.text[from:to])
}

// shapeOutputLine shapes a line of output as it was shaped in the source. New prose may look
// like markup, as "NOTE:" does, but where each run stands is known and need not be judged.
func (b *builder) shapeOutputLine(s *lineShaper, from, to int) (apart bool, markup int) {
	line := b.view.text[from:to]
	isMarkup := markupLen(line, s.place, s.previous == "") > 0 || openingOf(line) != withWord
	s.previous = line
	at := b.source(from)
	next := math.MaxInt // the start of the run that the line is in, or that follows it
	if i := sort.Search(len(b.rewritten), func(i int) bool { return b.rewritten[i].end > at }); i < len(b.rewritten) {
		next = b.rewritten[i].start
	}
	if next > at && isMarkup {
		return true, min(next-at, len(line))
	}
	return next == at, 0
}

// proseLines is like prose, and begins a new run at each line that stands apart.
func (b *builder) proseLines(from, to int, unescape unescaper) {
	text := b.view.text[:to]
	shaper := lineShaper{place: b.place}
	for line := range lineSpans(text, from) {
		b.checkDeadline()
		startsLine := line.start == 0 || isLineEnd(text[line.start-1])
		line = line.trimmed(text)
		if line.start == line.end {
			continue
		}
		if !startsLine {
			shaper.previous = text[line.start:line.end]
			continue
		}
		if apart, markup := b.shapeLine(&shaper, line.start, line.end); apart {
			speaker := b.run.Speaker
			b.prose(from, line.start, unescape)
			b.flush()
			b.run.Speaker = speaker
			from = line.start + markup
		}
	}
	b.prose(from, to, unescape)
}
