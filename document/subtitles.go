package document

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/text/script"
	"github.com/plumb/plumb/internal/text/sentence"
)

// A slot is a stretch of a cue that holds words of one speaker, without the name, dash or tags around them.
type slot struct {
	span
	lines  int
	echoes []span // where later cues repeat it, as rolling captions do
}

var (
	// cueTag matches a tag of WebVTT or SubRip, a time within a cue, or an override such as {\an8}.
	cueTag = regexp.MustCompile(`^(<(/?)([A-Za-z]+)(?:[^<>]*[^<>-])?>|<\d[\d:.]*>|\{\\[^{}]*\})`)
	// wordTime matches the markup that times single words. It has no meaning once the words change.
	wordTime     = regexp.MustCompile(`<\d[\d:.]*>|</?c>`)
	voice        = regexp.MustCompile(`^<v(?:\.[^\s<>]*)?[ \t]+([^<>]*)>`)
	turnMark     = regexp.MustCompile(`^(?:[-–—]|>>|&gt;&gt;)[ \t]*`)
	speakerLabel = regexp.MustCompile(`^([\p{Lu}\p{Lo}][\pL\pM\pN.'’_-]*` +
		`(?:,? [\p{Lu}\pN(][\pL\pM\pN.'’)_-]*){0,3})(?::[ \t]+|：|:$)`)
	// aside matches what is no speech: a sound in brackets, or a line of a song.
	aside = regexp.MustCompile(`^(\[[^\]]*\]$|\([^)]*\)$|[♪♫])`)
)

// A subtitleReader gathers slots into runs, each of which ends with a sentence at the end of a slot.
type subtitleReader struct {
	*builder
	source  string
	named   bool // whether cues begin with speakers' names
	rolling bool // whether each cue repeats the last line of the one before

	speaker   string
	ended     float64 // when the last cue ended, in seconds
	unstopped int     // how many slots the run has had since a sentence ended
}

func (b *builder) readSubtitles(source string, start int) error {
	b.view, b.place = viewOf(source, 0), inSubRip
	cues, err := b.cuesOf(source, start)
	if err != nil {
		return err
	}
	if b.format == VTT {
		b.place = inCue
	}
	r := subtitleReader{builder: b, source: source, rolling: strings.Contains(source, "><c>")}
	r.named = r.hasNames(cues)
	for _, c := range cues {
		r.readCue(c)
	}
	b.flush()
	return nil
}

// hasNames reports whether enough cues begin with a name and a colon for that to be no accident.
func (r *subtitleReader) hasNames(cues []cue) bool {
	const cuesPerName = 20
	r.named = true // so that leadOf looks for names
	names := 0
	for _, c := range cues {
		for _, line := range c.lines {
			if r.leadOf(line).speaker != "" {
				names++
			}
		}
	}
	return names >= max(2, len(cues)/cuesPerName)
}

// A lead is what stands before the words of a line.
type lead struct {
	end     int
	speaker string
	newTurn bool
}

func (r *subtitleReader) leadOf(line span) lead {
	l := lead{end: line.start}
	for {
		r.checkDeadline()
		l.end += spaceLen(r.source[l.end:line.end])
		rest := r.source[l.end:line.end]
		if match := voice.FindStringSubmatch(rest); match != nil {
			l.speaker = html.UnescapeString(strings.TrimSpace(match[1]))
			l.end += len(match[0])
		} else if tag := cueTag.FindString(rest); strings.HasPrefix(tag, "{") {
			l.end += len(tag)
		} else if mark := turnMark.FindString(rest); mark != "" && !l.newTurn {
			l.newTurn = true
			l.end += len(mark)
		} else if match := speakerLabel.FindStringSubmatch(rest); match != nil && r.named && l.speaker == "" {
			l.speaker = match[1]
			l.end += len(match[0])
		} else {
			return l
		}
	}
}

var (
	openingTags = regexp.MustCompile(`^(?:<[A-Za-z][^<>]*>\s*|\{\\[^{}]*\})+`)
	closingTags = regexp.MustCompile(`(?:\s*</[A-Za-z]+>)+$`)
)

// wordsOf returns a stretch of a cue without its lead, and without the tags that hold all of it.
func (r *subtitleReader) wordsOf(s span) (span, lead) {
	l := r.leadOf(s)
	s.start = l.end
	s.end = s.start + len(strings.TrimSuffix(r.source[s.start:s.end], "</v>"))
	text := r.source[s.start:s.end]
	if !strings.Contains(text, "<") || r.rolling {
		return s.trimmed(r.source), l
	}
	inner := span{s.start + len(openingTags.FindString(text)), s.end - len(closingTags.FindString(text))}
	if inner.start >= inner.end || strings.Contains(r.source[inner.start:inner.end], "<") {
		return s.trimmed(r.source), l
	}
	within := r.leadOf(inner)
	inner.start = within.end
	l.speaker = cmp.Or(l.speaker, within.speaker)
	l.newTurn = l.newTurn || within.newTurn
	return inner.trimmed(r.source), l
}

// readCue adds the slots of a cue. Lines share one if nothing but a line break lies between their words.
func (r *subtitleReader) readCue(c cue) {
	const longestPause = 5 // seconds, within a sentence
	if c.from-r.ended > longestPause {
		r.endRun()
	}
	r.ended = c.to
	for lines := c.lines; len(lines) > 0; {
		n := 1
		for n < len(lines) && !r.rolling && r.continues(lines[n-1], lines[n]) {
			n++
		}
		words, l := r.wordsOf(span{lines[0].start, lines[n-1].end})
		lines = lines[n:]
		if r.rolling && r.echoes(words) {
			continue
		}
		if l.newTurn || l.speaker != "" && l.speaker != r.speaker {
			r.endRun()
			r.speaker = l.speaker
		}
		if words.start < words.end {
			r.addSlot(slot{span: words, lines: n})
		}
	}
}

// continues reports whether the next line of a cue goes on with the same speech, and so shares a slot.
func (r *subtitleReader) continues(line, next span) bool {
	before, after := r.source[line.start:line.end], r.source[next.start:next.end]
	if aside.MatchString(before) || aside.MatchString(after) || strings.HasSuffix(before, ">") && after[0] == '<' {
		return false
	}
	l := r.leadOf(span{next.start + len(openingTags.FindString(after)), next.end})
	return !l.newTurn && l.speaker == "" && !voice.MatchString(after)
}

// echoes reports whether words repeat the last slot, and notes it if so.
func (r *subtitleReader) echoes(words span) bool {
	if len(r.slots) == 0 {
		return false
	}
	last := &r.slots[len(r.slots)-1]
	const longestLine = 2000
	if last.end-last.start > longestLine {
		return false
	}
	if wordTime.ReplaceAllString(r.source[last.start:last.end], "") != r.source[words.start:words.end] {
		return false
	}
	last.echoes = append(last.echoes, words)
	return true
}

func (r *subtitleReader) endRun() {
	r.flush()
	r.unstopped = 0
}

// addSlot adds a slot to the run under way, or begins a run with it after a sentence or an aside.
func (r *subtitleReader) addSlot(s slot) {
	const mostUnstopped = 12 // speech without stops is cut after so many slots
	text := r.source[s.start:s.end]
	isAside := aside.MatchString(text) || !script.HasWord(text)
	if isAside || r.unstopped == mostUnstopped || r.endsSentence(text) {
		r.endRun()
	}
	if n := len(r.run.Parts); n > 0 {
		gap := span{r.run.Parts[n-1].End, s.start}
		r.add(Prose, gap.start, gap.end)
		if !script.Unspaced(r.lastRune()) || !script.Unspaced(script.First(text)) {
			r.show(" ", gap.start, gap.end)
		}
	}
	r.run.Speaker = r.speaker
	r.slots = append(r.slots, s)
	r.readWords(s.span)
	r.unstopped++
	if strings.ContainsFunc(text, isStop) {
		r.unstopped = 0
	}
	if isAside {
		r.endRun()
	}
}

func isStop(r rune) bool { return unicode.Is(unicode.Sentence_Terminal, r) }

func (r *subtitleReader) lastRune() rune {
	last, _ := utf8.DecodeLastRune(r.text)
	return last
}

// endsSentence reports whether the run under way ends a sentence, given the words that come next.
func (r *subtitleReader) endsSentence(next string) bool {
	const context = 80 // bytes
	if len(r.run.Parts) == 0 {
		return false
	}
	before := strings.TrimRight(string(r.text[max(r.run.Parts[0].at, len(r.text)-context):]), spaces)
	next = firstWord(next[len(openingTags.FindString(next)):])
	return slices.ContainsFunc(sentence.Split(before+" "+head(next)), func(s sentence.Span) bool {
		return s.End == len(before)
	})
}

// readWords adds the prose and tags of a slot. A tag is paired only within its slot.
func (r *subtitleReader) readWords(s span) {
	unescape := spellings[r.place].unescape
	done := s.start
	timed := false // whether the last c tag holds a timed word, and no style
	for at := s.start; at < s.end; at = indexAnyFrom(r.source[:s.end], at+1, "<{") {
		match := cueTag.FindStringSubmatch(r.source[at:s.end])
		if match == nil {
			continue
		}
		r.prose(done, at, unescape)
		done = at + len(match[0])
		name := strings.ToLower(match[3])
		switch {
		case name == "" && match[0][0] == '<':
			r.add(Prose, at, done)
		case r.rolling && match[0] == "<c>":
			timed = true
			r.add(Prose, at, done)
		case r.rolling && match[0] == "</c>" && (timed || r.open.innermost[name] == 0):
			timed = false
			r.add(Prose, at, done)
		case name != "" && match[2] == "":
			r.openInline(r.open.child(name), at, done)
		case name != "" && r.open.innermost[name] > 0:
			r.closeInline(r.open.innermost[name], at, done)
		default:
			r.add(Kept, at, done)
		}
		at = done - 1
	}
	r.prose(done, s.end, unescape)
	r.open.popTo(1)
}
