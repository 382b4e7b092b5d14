package tokenizer

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/dlclark/regexp2"
)

// A pattern appends the start and the end of each of its matches in text.
type pattern func(spans []int, text string) []int

func (s *stage) pattern() (pattern, error) {
	if s.Pattern.Regex == "" {
		return literal(s.Pattern.String), nil
	}
	return regex(s.Pattern.Regex)
}

func literal(sought string) pattern {
	return func(spans []int, text string) []int {
		for end := 0; sought != ""; {
			i := strings.Index(text[end:], sought)
			if i < 0 {
				break
			}
			end += i + len(sought)
			spans = append(spans, end-len(sought), end)
		}
		return spans
	}
}

// runes matches single characters.
func runes(matches func(rune) bool) pattern {
	return func(spans []int, text string) []int {
		for i, r := range text {
			if matches(r) {
				spans = append(spans, i, i+utf8.RuneLen(r))
			}
		}
		return spans
	}
}

// regex compiles one of Oniguruma's expressions. Package regexp lacks the
// look-ahead that nearly all of them use.
func regex(expression string) (pattern, error) {
	if strings.Contains(expression, "&&") || strings.Contains(expression, "[:") { // regexp2 would misread them
		return nil, fmt.Errorf("the pattern %q: && and [:name:] in a class are not supported", expression)
	}
	re, err := regexp2.Compile(expression, regexp2.Multiline)
	if err != nil {
		return nil, fmt.Errorf("a pattern is not supported: %w", err)
	}
	return func(spans []int, text string) []int {
		var index, offset int // of one place, in runes and in bytes
		advance := func(to int) int {
			for ; index < to; index++ {
				_, n := utf8.DecodeRuneInString(text[offset:])
				offset += n
			}
			return offset
		}
		// The only error is a timeout, and none is set.
		for m, _ := re.FindRunesMatch([]rune(text)); m != nil; m, _ = re.FindNextMatch(m) {
			spans = append(spans, advance(m.Index), advance(m.Index+m.Length))
		}
		return spans
	}, nil
}

// A behavior says what becomes of the matches at which a text is split.
type behavior string

const (
	removed            behavior = "Removed"
	isolated           behavior = "Isolated"
	contiguous         behavior = "Contiguous"
	mergedWithPrevious behavior = "MergedWithPrevious"
	mergedWithNext     behavior = "MergedWithNext"
)

func (s *stage) behavior() (behavior, error) {
	switch b := cmp.Or(behavior(s.Behavior), isolated); b {
	case removed, isolated, contiguous, mergedWithPrevious, mergedWithNext:
		return b, nil
	}
	return "", fmt.Errorf("the behavior %q is not supported", s.Behavior)
}

// joins reports whether two neighbouring stretches stay one word, given which of them are matches.
func (b behavior) joins(left, right bool) bool {
	return b == contiguous && left == right ||
		b == mergedWithPrevious && !left && right ||
		b == mergedWithNext && left && !right
}

// split cuts a text at the matches of p or, with invert, at what lies between them.
func split(p pattern, b behavior, invert bool, next encoder) encoder {
	return func(e *encoding, text string) {
		base := len(e.spans)
		e.spans = append(p(e.spans, text), len(text))
		var word, start int // where the pending word starts, and the stretch at hand
		previous := false
		for i, top := base, len(e.spans); i < top; i++ {
			end, match := e.spans[i], ((i-base)%2 == 1) != invert
			if end == start {
				continue
			}
			if word < start && !b.joins(previous, match) {
				next(e, text[word:start])
				word = start
			}
			if match && b == removed {
				word = end
			}
			start, previous = end, match
		}
		e.spans = e.spans[:base]
		if word < len(text) {
			next(e, text[word:])
		}
	}
}
