package sentence

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/text/script"
)

// dotEndsSentence decides on a single dot after before. The word next is the first of rest.
func (s *splitter) dotEndsSentence(before, closers, next, rest string) bool {
	if len(before) < 16 && isItemNumber(strings.TrimLeft(before, " \t\r\n#")) {
		return false
	}
	word := lastWord(before)
	head := strings.TrimRightFunc(before[:len(before)-len(word)], script.Space)
	if closers == "" && (isItemNumber(word) || isRoman(word)) && s.isOrdinal(head, word, next, rest) {
		return false
	}
	kind := s.abbreviationOf(word)
	if strings.HasSuffix(head, ".") { // "z. B.", "т. д."
		if joined := s.listed(lastWord(head) + word); joined != unabbreviated {
			kind = joined
		}
	}
	switch kind {
	case prefixed:
		return closers != ""
	case numbered:
		return !startsWith(next, unicode.IsDigit) && (!isRoman(next) || next == "I") && !strings.HasSuffix(next, ".")
	case trailing:
		return opensSentences(next) || isTitleCase(next)
	case dated:
		// "В 2021 г." is too short for a sentence, and "в г. Казани" has no year.
		const shortest = 4
		previous := lastWord(head)
		return (startsWith(previous, unicode.IsDigit) || isRoman(previous) || startsWith(word, unicode.IsDigit)) &&
			(opensSentences(next) ||
				isTitleCase(next) && strings.Count(head[max(0, len(head)-4*maxWord):], " ") >= shortest)
	case initial:
		if head == "" && !strings.Contains(word, ".") { // "Q." and "a." label what follows
			return false
		}
		if isTitleCase(next) && len(word) == 1 && lettered[lastWord(head)] {
			return true
		}
		return opensSentences(next) && !particles[strings.ToLower(next)] ||
			closers != "" && startsWith(next, unicode.IsUpper)
	case ambiguous:
		return opensSentences(next) || closers != "" && startsWith(next, unicode.IsUpper)
	}
	return true
}

// isOrdinal reports whether the dot after a number makes it an ordinal or part of a date, as in "am 3. Oktober".
func (s *splitter) isOrdinal(head, number, next, rest string) bool {
	previous := strings.ToLower(lastWord(head))
	if startsWith(next, unicode.IsDigit) { // "4. 10. 2021"
		month, _, _ := strings.Cut(rest[:min(len(rest), len("10. "))], ". ")
		day, dotted := strings.CutSuffix(previous, ".")
		return len(number) <= 2 && (len(month) <= 2 && isItemNumber(month) || dotted && isItemNumber(day))
	}
	if opensSentences(next) || strings.HasSuffix(head, "I am") {
		return false
	}
	return beforeOrdinals[previous] || afterOrdinals[strings.ToLower(next)] ||
		s.ordinals && startsWith(previous, unicode.IsLower) && len(number) <= 2
}

func isRoman(word string) bool { return word != "" && strings.Trim(word, "IVX") == "" }

// isTitleCase reports whether word is a capital and then small letters.
func isTitleCase(word string) bool {
	r, size := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(r) && startsWith(word[size:], unicode.IsLower)
}
