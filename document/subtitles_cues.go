package document

import (
	"regexp"
	"strconv"
	"strings"
)

// A cue is text that is shown from one time to another, in seconds.
type cue struct {
	from, to float64
	lines    []span
}

const timestamp = `(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2})(?:[.,](\d{1,3}))?`

var (
	timing    = regexp.MustCompile(`^` + timestamp + `[ \t]*-->[ \t]*` + timestamp)
	cueNumber = regexp.MustCompile(`^\d+$`)
)

// seconds returns the time of the four groups that timestamp matches.
func seconds(match []string) float64 {
	total := 0.0
	for _, digits := range match[:3] {
		n, _ := strconv.Atoi(digits) // hours may be left out
		total = 60*total + float64(n)
	}
	fraction, _ := strconv.ParseFloat("0."+match[3], 64)
	return total + fraction
}

// cuesOf returns the cues of a source. In WebVTT an empty line ends a cue, and in SubRip only the next cue does.
func (b *builder) cuesOf(source string, start int) ([]cue, error) {
	var cues []cue
	inCue := false
	for whole := range lineSpans(source, start) {
		line := whole.trimmed(source)
		text := source[line.start:line.end]
		b.checkDeadline()
		if text != "" {
			b.spend(noteCost)
		}
		var match []string
		if strings.Contains(text, "-->") {
			match = timing.FindStringSubmatch(text)
		}
		switch {
		case match != nil:
			if inCue {
				cues[len(cues)-1].dropNumber(source)
			}
			cues = append(cues, cue{from: seconds(match[1:5]), to: seconds(match[5:9])})
			inCue = true
		case strings.Contains(text, "-->") && isDigit(text[0]):
			return nil, syntaxError(source, line.start, "the times are not as in 00:01:02,500 --> 00:01:04,000")
		case text == "":
			if b.format == VTT && whole.start == whole.end { // a line of spaces ends nothing
				inCue = false
			}
		case len(cues) == 0 && strings.HasPrefix(text, "Language:"): // in the header of WebVTT
			if value := (span{line.start + len("Language:"), line.end}).trimmed(source); value.start < value.end {
				b.declare(value, ofLanguage)
			}
		case inCue:
			cues[len(cues)-1].lines = append(cues[len(cues)-1].lines, line)
		}
	}
	content := strings.TrimSpace(source[start:])
	if len(cues) == 0 && content != "" && !strings.HasPrefix(content, "WEBVTT") {
		return nil, syntaxError(source, start, "no cue follows: there is no line of times with -->")
	}
	return cues, nil
}

// dropNumber takes the number of the next cue off the end of a cue's lines.
func (c *cue) dropNumber(source string) {
	if n := len(c.lines) - 1; n >= 0 && cueNumber.MatchString(source[c.lines[n].start:c.lines[n].end]) {
		c.lines = c.lines[:n]
	}
}
