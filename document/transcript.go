package document

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/plumb/plumb/internal/text/sentence"
)

// readParagraphs adds the runs of plain text, with their speakers if it is a transcript.
func (b *builder) readParagraphs(v view, of Kind) {
	var turns []spokenTurn
	preamble := len(v.text)
	if of == Paragraph {
		turns, preamble = b.spokenTurns(v.text)
	}
	b.view, b.place = v, inText
	for p := range sentence.Paragraphs(b.ctx, v.text[:preamble]) {
		kind := of
		switch {
		case of != Paragraph:
		case p.Heading:
			kind = Heading
		case p.Marker != "":
			kind = Item
		}
		b.open.top().kind = kind
		b.run.Speaker = p.Speaker
		b.open.top().level = uint8(min(strings.Count(p.Marker, "#"), 6))
		b.proseLines(p.Body, p.End, noEscapes)
		b.flush()
	}
	b.checkDeadline() // at which the paragraphs end early
	for _, turn := range turns {
		b.view = joinedView(v.text, turn.lines)
		for i := range b.view.pieces {
			b.view.pieces[i].start = v.source(b.view.pieces[i].start)
		}
		b.open.top().kind = Paragraph
		b.run.Speaker = turn.speaker
		b.prose(0, len(b.view.text), noEscapes)
		b.flush()
	}
}

// A spokenTurn is what one speaker says before another does, without times and names.
type spokenTurn struct {
	speaker string
	lines   []span
}

// A spokenCue is a line of a transcript that gives a time, a speaker or both.
type spokenCue struct {
	span            // of the whole line
	words   int     // where speech begins on it, which may be its end
	speaker string  // or ""
	seconds float64 // or -1
	ranged  bool    // whether it has an arrow to a second time, as only subtitles do
}

// spokenTurns reads a transcript whose lines have times, or have their speakers' names above them.
// It also returns the length of what comes before the first turn, which for any other text is all of it.
// Names that begin lines, as in "Ann: Yes", are found by package sentence.
func (b *builder) spokenTurns(text string) (turns []spokenTurn, preamble int) {
	cues := b.spokenCuesOf(text)
	if !takesTurns(text, cues) {
		cues = slices.DeleteFunc(cues, func(c spokenCue) bool { return c.seconds < 0 }) // lone words, and no names
		if !isTimed(cues) {
			return nil, len(text)
		}
	}
	for i, c := range cues {
		if len(turns) == 0 || c.speaker != "" && c.speaker != turns[len(turns)-1].speaker {
			turns = append(turns, spokenTurn{speaker: c.speaker})
		}
		end := len(text)
		if i+1 < len(cues) {
			end = cues[i+1].start
		}
		turn := &turns[len(turns)-1]
		at := c.words
		for line := range strings.Lines(text[at:end]) {
			turn.lines = append(turn.lines, span{at, at + len(line)})
			at += len(line)
		}
	}
	return turns, cues[0].start
}

const (
	cueClock = `(\d{1,2}(?::\d\d?){1,2}(?:[.,]\d+)?)`
	cueName  = `(\p{Lu}[\pL\pM\d_.'’-]*(?:,? (?:\p{Ll}{1,3} )?[\p{Lu}\d][\pL\pM\d_.'’-]*){0,3}|\p{Lo}{2,6}(?: ?\d+)?)`
)

var (
	timeFirst = regexp.MustCompile(`^[\[(]?` + cueClock + `(?: *(-->|[-–]) *` + cueClock + `)?[\])]?(?:[ \t]+|$)`)
	nameFirst = regexp.MustCompile(`^\[?` + cueName + `\]?[ \t|–-]+[\[(]?` + cueClock + `(?: ?[AP]M)?[\])]?:?$`)
	nameLabel = regexp.MustCompile(`^\[?` + cueName + `\]?(?::(?:[ \t]+|$)|：)`)
	nameAlone = regexp.MustCompile(`^` + cueName + `$`)
)

// spokenCuesOf returns the lines that look like cues, or none as soon as they prove too rare for a transcript.
func (b *builder) spokenCuesOf(text string) []spokenCue {
	const linesACue = 12 // at most, on average
	var cues []spokenCue
	lines, at := 0, 0
	opensBlock := true // whether the line follows a blank one or a bare time
	for line := range strings.Lines(text) {
		b.checkDeadline()
		s := span{at, at + len(line)}
		at = s.end
		if strings.TrimSpace(line) == "" {
			opensBlock = true
			continue
		}
		lines++
		if lines > (len(cues)+1)*linesACue {
			return nil
		}
		c, ok := timedCue(text, s)
		// A colon after a time is a label only in a transcript that has one from its start.
		if ok && c.speaker == "" && (len(cues) == 0 || cues[0].speaker != "") {
			c.takeLabel(text)
		}
		if !ok && opensBlock {
			c, ok = namedCue(text, s)
		}
		if ok {
			b.spend(noteCost)
			cues = append(cues, c)
		}
		opensBlock = ok && c.speaker == "" && c.words == c.end
	}
	return cues
}

// timedCue reads "[0:04 --> 0:08] words", "0:04 words", a time alone, or "Ann Lee  0:04".
func timedCue(text string, s span) (spokenCue, bool) {
	const longest = 100
	line := strings.TrimSpace(text[s.start:s.end])
	head := line[:min(len(line), longest)]
	if !strings.Contains(head, ":") || !strings.ContainsAny(head, "0123456789") {
		return spokenCue{}, false
	}
	if match := timeFirst.FindStringSubmatch(head); match != nil {
		c := spokenCue{span: s, words: s.end, seconds: secondsOf(match[1]), ranged: match[2] == "-->"}
		if len(match[0]) < len(line) {
			c.words = s.start + strings.Index(text[s.start:s.end], match[0]) + len(match[0])
		}
		return c, true
	}
	if match := nameFirst.FindStringSubmatch(head); match != nil {
		return spokenCue{span: s, words: s.end, speaker: match[1], seconds: secondsOf(match[2])}, true
	}
	return spokenCue{}, false
}

func (c *spokenCue) takeLabel(text string) {
	if match := nameLabel.FindStringSubmatch(text[c.words:c.end]); match != nil {
		c.speaker = match[1]
		c.words += len(match[0])
	}
}

// namedCue reads a name that stands alone, right above a line of text.
func namedCue(text string, s span) (spokenCue, bool) {
	const longest = 48
	line := strings.TrimSpace(text[s.start:s.end])
	hasTextBelow := s.end < len(text) && !isSpace(text[s.end])
	if len(line) > longest || !hasTextBelow || strings.HasSuffix(line, ".") || !nameAlone.MatchString(line) {
		return spokenCue{}, false
	}
	return spokenCue{span: s, words: s.end, speaker: line, seconds: -1}, true
}

func secondsOf(clock string) float64 {
	seconds := 0.0
	for field := range strings.SplitSeq(strings.ReplaceAll(clock, ",", "."), ":") {
		value, _ := strconv.ParseFloat(field, 64)
		seconds = 60*seconds + value
	}
	return seconds
}

// isTimed reports whether the cues' times are those of a recording: they begin near zero and rise in
// small steps. The times of an agenda, a log or a list of chapters do not, and are part of the text.
func isTimed(cues []spokenCue) bool {
	const minute = 60
	if len(cues) > 1 && cues[0].ranged && cues[1].ranged {
		return true
	}
	rising := slices.IsSortedFunc(cues, func(a, b spokenCue) int { return cmp.Compare(a.seconds, b.seconds) })
	return len(cues) >= 3 && rising && cues[0].seconds < minute && cues[len(cues)-1].seconds < minute*float64(len(cues))
}

// takesTurns reports whether the speakers stand above their lines, and come back. Headings
// that come back, as in a manual, have no times and are above only some of the paragraphs.
func takesTurns(text string, cues []spokenCue) bool {
	speakers := map[string]bool{}
	named, unnamed := 0, 0 // paragraphs
	for i, c := range cues {
		end := len(text)
		if i+1 < len(cues) {
			end = cues[i+1].start
		}
		speech := strings.TrimSpace(text[c.words:end])
		switch {
		case speech == "":
		case c.speaker == "" || c.words < c.end:
			unnamed++
		default:
			speakers[c.speaker] = true
			named++
			if c.seconds < 0 {
				unnamed += strings.Count(speech, "\n\n") + strings.Count(speech, "\n\r\n")
			}
		}
	}
	returns := named - len(speakers)
	return len(speakers) > 1 && 3*returns >= named && 4*unnamed <= named
}
