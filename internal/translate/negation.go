package translate

import (
	"regexp"
	"strings"
)

// A model may drop a "not", most often beside a marker, and nothing in the translation's shape shows that.
// So the sentence is also translated without it. If the two translations are equal, it was dropped.

var (
	prohibition = regexp.MustCompile(`^(?:Do not|Don['’]t|Never) \pL`)
	negation    = regexp.MustCompile(`\b(?:[Cc]annot|\pL+n['’]t)\b| (?:not|never)\b`)
	// needsNegation matches a word that still reads as negative when the "not" is gone.
	needsNegation = regexp.MustCompile(`\bany\pL*\b`)
	contracted    = strings.NewReplacer("annot", "an", "an't", "an", "won't", "will", "Won't", "Will", "n't", "")
)

// affirmative returns an English sentence without its negations, and any other as it is.
func affirmative(sentence string) string {
	if needsNegation.MatchString(sentence) {
		return sentence
	}
	sentence = prohibition.ReplaceAllStringFunc(sentence, func(opening string) string {
		return strings.ToUpper(opening[strings.LastIndexByte(opening, ' ')+1:])
	})
	return negation.ReplaceAllStringFunc(sentence, func(word string) string {
		if word[0] == ' ' {
			return ""
		}
		return contracted.Replace(strings.ReplaceAll(word, "’", "'"))
	})
}
