package sentence

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/plumb/plumb/internal/text/script"
)

// A turn is a line that begins with a label, among others that do.
type turn struct {
	start, body int    // of the line, and of its words
	speaker     string // empty if the label names none, and is then part of the words
}

// turnsOf returns the labelled lines of a text that has no others, or that is a
// transcript: two people or more take turns in it, and come back.
func (sp Splitter) turnsOf(text string) []turn {
	const linesATurn = 12 // at most, on average
	total, possible := 0, 0
	for line := range sp.lines(text, 0) {
		total++
		if mayHaveLabel(text[Trim(text, line.Start, line.End).Start:line.End]) {
			possible++
		}
	}
	if possible < 2 || possible*linesATurn < total {
		return nil
	}

	turns, counts := make([]turn, 0, possible), map[string]int{}
	for line := range sp.lines(text, 0) {
		body := Trim(text, line.Start, line.End).Start
		if speaker, size := speakerOf(text[body:line.End]); size > 0 {
			turns = append(turns, turn{line.Start, Trim(text, body+size, line.End).Start, speaker})
			if !fields[strings.ToLower(speaker)] {
				counts[speaker]++
			}
		}
	}
	returns := 0
	for _, n := range counts {
		returns += n - 1
	}
	transcript := len(counts) > 1 && 4*returns >= len(turns) && len(turns)*linesATurn >= total
	allLabelled, kept := len(turns) == total, turns[:0]
	for _, t := range turns {
		switch {
		// A wrapped line may happen to begin with a small word and a colon.
		case transcript && counts[t.speaker] > 0 && (allLabelled || counts[t.speaker] > 1 ||
			!startsWith(t.speaker, unicode.IsLower)):
			kept = append(kept, t)
		case allLabelled:
			kept = append(kept, turn{t.start, len(text) - len(strings.TrimLeftFunc(text[t.start:], script.Space)), ""})
		}
	}
	return kept
}

// fields label lines as speakers do, in manuals, forms and logs.
var fields = wordSet(`address author caution cc date default description error example from important info name note price
	reason result see source status subject summary tip title to todo type usage version warning`)

const (
	clock = `\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d+)?(?:\s?[AaPp][Mm])?`
	stamp = `(?:[\[(](?:[\d./-]+,? )?` + clock + `[\])]|(?:[\d./-]+,? )?` + clock + `(?: -)?)`
	name  = `[\pL@][\pL\pM\d .'’_@-]{0,60}?`
)

// label matches "Ann:", "[10:02] Ann Lee (Chair):", "Ann (10:02):" and "10:02 <ann>".
var label = regexp.MustCompile(`^(?:` + stamp + `\s+)?(?:<(` + name + `)>\s|(` + name + `)(?:\s?\([^:]*\))?(?:\s` +
	stamp + `)?(?:[ \x{A0}]?:(?:\s|$)|：))`)

const longestLabel, mostWords = 160, 6

// mayHaveLabel is a quick test that passes every line which has one.
func mayHaveLabel(line string) bool {
	const stampWords = 2 // before a clock's colon
	line = line[:min(len(line), longestLabel)]
	if !strings.Contains(line, ":") && !strings.Contains(line, "：") {
		return strings.HasPrefix(line, "<")
	}
	words := 0
	for range strings.FieldsSeq(line[:strings.IndexAny(line, ":：([<")]) {
		words++
	}
	return words <= mostWords+stampWords
}

// speakerOf returns the name that labels a line, and the size of the label, or 0 if it has none.
func speakerOf(line string) (speaker string, size int) {
	const widestUnspaced = 12
	if !mayHaveLabel(line) {
		return "", 0
	}
	match := label.FindStringSubmatch(line[:min(len(line), longestLabel)])
	if match == nil {
		return "", 0
	}
	speaker = strings.TrimSpace(match[1] + match[2])
	words := strings.Fields(speaker)
	if len(words) > mostWords || startsWith(speaker, IsUnspaced) && Columns(speaker) > widestUnspaced {
		return "", 0
	}
	for _, word := range words {
		if len(words) > 1 && word == strings.ToLower(word) && startsWith(word, unicode.IsLower) && !particles[word] &&
			word != "the" {
			return "", 0
		}
	}
	return speaker, len(match[0])
}
