package ranker

import "strings"

// marks are the punctuation before a token, in classes that raw and tokenized text share.
type marks uint8

const (
	comma marks = 1 << iota
	colon
	dash
	quote
	opensBracket
	closesBracket
	endsQuestion // after the token
)

// brackets spells out the Treebank's names for them.
var brackets = strings.NewReplacer("-lrb-", "(", "-rrb-", ")", "-lsb-", "[", "-rsb-", "]", "-lcb-", "{", "-rcb-", "}")

// marksIn returns the marks of the gap that stands before word.
func marksIn(gap string, word []byte) (m marks) {
	if len(gap) >= len("-lrb-") {
		gap = brackets.Replace(strings.ToLower(gap))
	}
	switch string(word) {
	case "s", "d", "m", "ll", "re", "ve":
		gap = strings.TrimSuffix(strings.TrimSuffix(gap, "'"), "’")
	}
	for _, r := range gap {
		switch r {
		case ',':
			m |= comma
		case ':', ';':
			m |= colon
		case '-', '–', '—':
			m |= dash
		case '"', '\'', '`', '‘', '’', '“', '”':
			m |= quote
		case '(', '[', '{':
			m |= opensBracket
		case ')', ']', '}':
			m |= closesBracket
		}
	}
	return m
}
