package sentence

import (
	"regexp"
	"strings"
	"unicode"
)

// markTurns gives a speaker to the lines that begin a turn, if the text is a
// transcript: two people or more take turns in it, and come back.
func markTurns(text string, lines []Paragraph) {
	const linesATurn = 12 // at most, on average
	type turn struct {
		line, size int
		speaker    string
	}
	var turns []turn
	counts := map[string]int{}
	for i, line := range lines {
		if speaker, size := speakerOf(text[line.Body:line.End]); size > 0 {
			turns = append(turns, turn{i, size, speaker})
			if !fields[strings.ToLower(speaker)] {
				counts[speaker]++
			}
		}
	}
	returns := 0
	for _, n := range counts {
		returns += n - 1
	}
	transcript := len(counts) > 1 && 4*returns >= len(turns) && len(turns)*linesATurn >= len(lines)
	for _, t := range turns {
		line := &lines[t.line]
		line.labelled = len(turns) == len(lines)
		// A wrapped line may happen to begin with a small word and a colon.
		if transcript && counts[t.speaker] > 0 && (line.labelled || counts[t.speaker] > 1 || !startsWith(t.speaker, unicode.IsLower)) {
			line.labelled, line.Speaker, line.Body = true, t.speaker, Trim(text, line.Body+t.size, line.End).Start
		}
	}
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
var label = regexp.MustCompile(`^(?:` + stamp + `\s+)?(?:<(` + name + `)>\s|(` + name + `)(?:\s?\([^:]*\))?(?:\s` + stamp + `)?(?:[ \x{A0}]?:(?:\s|$)|：))`)

// speakerOf returns the name that labels a line, and the size of the label, or 0 if it has none.
func speakerOf(line string) (speaker string, size int) {
	const longestLabel, mostWords, widestUnspaced = 160, 6, 12
	line = line[:min(len(line), longestLabel)]
	if !strings.Contains(line, ":") && !strings.Contains(line, "：") && !strings.HasPrefix(line, "<") {
		return "", 0
	}
	match := label.FindStringSubmatch(line)
	if match == nil {
		return "", 0
	}
	speaker = strings.TrimSpace(match[1] + match[2])
	words := strings.Fields(speaker)
	if len(words) > mostWords || startsWith(speaker, IsUnspaced) && Columns(speaker) > widestUnspaced {
		return "", 0
	}
	for _, word := range words {
		if len(words) > 1 && word == strings.ToLower(word) && startsWith(word, unicode.IsLower) && !particles[word] && word != "the" {
			return "", 0
		}
	}
	return speaker, len(match[0])
}
