package bitext

import (
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/text/script"
)

// This file says what prose is. It lists no placeholders, paths or formulas: those are whatever is not prose.

// NonWords returns, in order, the stretches of text that are not words with ordinary punctuation.
// Each runs from space to space, less the punctuation of the sentence around it. One that is an
// operator takes in its operands, so that "x + y = z" is one stretch.
func NonWords(text string) []Span {
	var found []Span
	var previous Span // the last chunk, without its punctuation
	for chunk := range chunks(text) {
		core := withoutPunctuation(text, chunk)
		last := len(found) - 1
		switch {
		case areOperands(text, previous, core):
			if last >= 0 && found[last].End == previous.End {
				found[last].End = core.End
			} else {
				found = append(found, Span{previous.Start, core.End})
			}
		case !isProse(chunk.In(text)):
			found = append(found, core)
		}
		previous = core
	}
	return found
}

// chunks yields the stretches between spaces, and between characters that no name in a program holds.
func chunks(text string) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		start := -1
		for at, r := range text + " " {
			parts := unicode.IsSpace(r) || script.Unspaced(r) || strings.ContainsRune("—…“”„«»", r)
			switch {
			case !parts && start < 0:
				start = at
			case parts && start >= 0:
				if !yield(Span{start, at}) {
					return
				}
				start = -1
			}
		}
	}
}

// withoutPunctuation returns a chunk without the quotes and stops around it, and the brackets that it does not pair.
// A chunk that has nothing else stays whole.
func withoutPunctuation(text string, chunk Span) Span {
	inner := chunk.In(text)
	opened := strings.Count(inner, "(") - strings.Count(inner, ")")
	opened += strings.Count(inner, "[") - strings.Count(inner, "]")
	left := strings.TrimLeftFunc(inner, func(r rune) bool {
		if (r == '(' || r == '[') && opened > 0 {
			opened--
			return true
		}
		return isQuote(r)
	})
	// Some signs are closed by a stop, as in :smile: and &amp;, and a="b" keeps its last quote.
	closer := map[byte]rune{':': ':', '&': ';'}[(left + " ")[0]]
	quotesPair := strings.Count(left, `"`)%2 == 0
	core := strings.TrimRightFunc(left, func(r rune) bool {
		switch {
		case (r == ')' || r == ']') && opened < 0:
			opened++
			return true
		case r == '"':
			quotesPair = !quotesPair
			return quotesPair
		case r == closer:
			return false
		}
		return isQuote(r) || isStop(r)
	})
	if core == "" {
		return chunk
	}
	start := chunk.End - len(left)
	return Span{start, start + len(core)}
}

func isStop(r rune) bool { return strings.ContainsRune(".,;:!?", r) }

// isQuote also takes the punctuation outside ASCII, which programs and markup do not use.
func isQuote(r rune) bool {
	return r == '"' || r == '\'' || r > unicode.MaxASCII && unicode.IsPunct(r)
}

func isCurrency(r rune) bool { return unicode.Is(unicode.Sc, r) }

// A word may have these in brackets at its end: "file(s)", or the number of a note.
var bracketedEnding = regexp.MustCompile(`^(\pL{3,})\((?:e?s|\d+)$`)

// isProse reports whether a chunk is a word or a number with its punctuation, or punctuation alone.
func isProse(chunk string) bool {
	word := strings.TrimLeftFunc(chunk, func(r rune) bool { return r == '(' || r == '[' || isQuote(r) })
	word = strings.TrimRightFunc(word, func(r rune) bool { return r == ')' || r == ']' || isQuote(r) || isStop(r) })
	if strings.HasPrefix(word, "...") {
		word = strings.TrimLeft(word, ".")
	}
	if strings.Contains(word, "(") {
		word = bracketedEnding.ReplaceAllString(word, "$1")
	}
	if !strings.ContainsFunc(word, script.InWord) {
		isSignOfProse := strings.ContainsAny(word, "&/%") || isCurrency(script.First(word))
		return strings.Trim(word, "-") == "" || isSignOfProse && utf8.RuneCountInString(word) == 1
	}
	if isName(word) {
		return false
	}
	for at, r := range word {
		if !script.InWord(r) && !joins(word, at, r) {
			return false
		}
	}
	return true
}

var (
	abbreviation = regexp.MustCompile(`^(?:\pL|\p{Lu}\p{Ll})(?:\.(?:\pL|\p{Lu}\p{Ll}))+(?:$|\PL)`)
	dottedDigits = regexp.MustCompile(`\d\.\d+\.\d`)
	grouped      = regexp.MustCompile(`^\d{1,3}(?:\.\d{3})+$`)
)

// joins reports whether a sign r at some place of a word is one that prose has there.
func joins(word string, at int, r rune) bool {
	_, size := utf8.DecodeRuneInString(word[at:])
	head, tail := word[:at], word[at+size:]
	before, after := script.Last(head), script.First(tail)
	inNumber := unicode.IsDigit(before) && unicode.IsDigit(after)
	switch {
	case r == '-':
		return at > 0 || unicode.IsDigit(after) // and so no flag
	case r == '.' && inNumber:
		return !dottedDigits.MatchString(word) || grouped.MatchString(word) // and so no version or address
	case r == '.':
		isEllipsis := strings.HasPrefix(tail, "..") || before == '.' && (after == '.' || strings.HasSuffix(head, ".."))
		endsNumbering := unicode.IsUpper(after) && at > 0 && strings.Trim(head, "0123456789.") == ""
		return isEllipsis || endsNumbering || abbreviation.MatchString(word) || at > 0 && after == ','
	case r == '(':
		return unicode.IsDigit(script.First(word)) && (unicode.IsDigit(before) || before == ')') // Article 3(2)(a)
	case r == ':':
		return inNumber
	case r == '/':
		return inNumber || at > 0 && script.InWord(after) && strings.Count(word, "/") == 1 // and so no path
	case r == '%':
		return unicode.IsDigit(before) && !script.InWord(after)
	case isCurrency(r):
		isArgument := r == '$' && at == 0 && len(tail) == 1 // $1
		return !isArgument && (unicode.IsDigit(after) || unicode.IsDigit(before) && tail == "")
	case r == ',' || r == ')' || r == ']':
		return at > 0
	}
	return isQuote(r) || unicode.Is(unicode.Cf, r)
}

// isName reports whether letters and digits make no word: they are too many, alternate as those of a
// checksum do, or have a capital after a small first letter.
func isName(word string) bool {
	const longestChunk, longestWord, mostChanges = 2000, 200, 2
	if len(word) > longestChunk {
		return true
	}
	for start, end := range script.Words(word) {
		changes, previous := 0, script.First(word[start:])
		beginsSmall := 'a' <= previous && previous <= 'z'
		for _, r := range word[start:end] {
			if unicode.IsDigit(r) != unicode.IsDigit(previous) {
				changes++
			}
			if end-start > longestWord || changes > mostChanges || beginsSmall && 'A' <= r && r <= 'Z' {
				return true
			}
			previous = r
		}
	}
	return false
}

// areOperands reports whether two neighbours in text are an operator and its operand, in either order.
func areOperands(text string, left, right Span) bool {
	if left.End == 0 || right.Start != left.End+1 || text[left.End] != ' ' {
		return false
	}
	a, b := left.In(text), right.In(text)
	return isOperator(a) && isOperand(b) || isOperand(a) && isOperator(b)
}

func isOperator(chunk string) bool {
	isSign := func(r rune) bool { return r == '*' || r == '^' || r != '|' && unicode.Is(unicode.Sm, r) }
	return strings.TrimFunc(strings.TrimPrefix(chunk, "!"), isSign) == "" && chunk != "!"
}

// isOperand reports whether a chunk is a number, a single letter, or no prose.
func isOperand(chunk string) bool {
	isNumber := strings.Trim(chunk, "0123456789.,") == ""
	isVariable := utf8.RuneCountInString(chunk) == 1 && unicode.IsLetter(script.First(chunk))
	return script.HasWord(chunk) && (isNumber || isVariable || !isProse(chunk))
}

// Dividers returns the dots that stand between labels, as in "Docs • Blog". One between operands is a product.
func Dividers(text string) []Span {
	var found []Span
	var before, dot Span
	for after := range chunks(text) {
		isDot := dot.In(text) == "•" || dot.In(text) == "·"
		if isDot && (!isFactor(before.In(text)) || !isFactor(withoutPunctuation(text, after).In(text))) {
			found = append(found, dot)
		}
		before, dot = dot, after
	}
	return found
}

func isFactor(chunk string) bool { return isOperand(chunk) || len(chunk) <= len("kg") }

// Ornaments returns the stretches of text that play no part in a sentence: emoji and the like, the mark
// of a note after a stop, and the star that ends the label of a required field.
func Ornaments(text string) []Span {
	var found []Span
	for at := 0; at < len(text); {
		size := ornamentLen(text, at)
		if size == 0 {
			_, size = utf8.DecodeRuneInString(text[at:])
		} else {
			found = append(found, Span{at, at + size})
		}
		at += size
	}
	return found
}

var noteMark = regexp.MustCompile(`^(?:\[\d{1,3}\]|[⁰¹²³⁴-⁹]+(?:,[⁰¹²³⁴-⁹]+)*)+`)

// label matches a few words that begin with a capital, as the name of a form's field does.
var label = regexp.MustCompile(`^\p{Lu}(?:[\pL'’-]*[ ]){0,4}[\pL-]*\p{Ll}\s*$`)

// ornamentLen measures the ornament that begins at some place of text, if there is one.
func ornamentLen(text string, at int) int {
	rest := text[at:]
	if at > 0 && isStop(rune(text[at-1])) && (rest[0] == '[' || rest[0] >= utf8.RuneSelf) {
		if mark := noteMark.FindString(rest); mark != "" {
			return len(mark)
		}
	}
	if (rest == "*" || rest == "*:") && label.MatchString(text[:at]) {
		return len("*")
	}
	if !isPicture(script.First(rest)) {
		return 0
	}
	const joinerSelectorKeycap = "\u200D\uFE0F\u20E3"
	after := strings.TrimLeftFunc(rest, func(r rune) bool {
		return isPicture(r) || strings.ContainsRune(joinerSelectorKeycap, r)
	})
	return len(rest) - len(after)
}

// isPicture also takes the bytes that are not UTF-8.
func isPicture(r rune) bool {
	const firstArrow = '←'
	return r >= firstArrow && unicode.In(r, unicode.So, unicode.Sk, unicode.Co)
}
