package sentence

import (
	"regexp"
	"strings"
	"unicode"
)

// markTurns gives a speaker to the lines that begin a turn, if the text is a
// transcript: two people or more take turns in it, or it has nothing but turns.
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
			counts[speaker]++
		}
	}
	returns := len(turns) - len(counts)
	if len(counts) < 2 || len(turns) < len(lines) && (4*returns < len(turns) || len(turns)*linesATurn < len(lines)) {
		return
	}
	for _, t := range turns {
		// A wrapped line may happen to begin with a small word and a colon.
		if counts[t.speaker] > 1 || len(turns) == len(lines) || !startsWith(t.speaker, unicode.IsLower) {
			line := &lines[t.line]
			line.Speaker, line.Body = t.speaker, Trim(text, line.Body+t.size, line.End).Start
		}
	}
}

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
