package document

import (
	"math"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/text/script"
	"github.com/plumb/plumb/internal/text/sentence"
)

// subRipMarkup matches what a player of SubRip would not show as it stands.
var subRipMarkup = regexp.MustCompile(`-->|<[A-Za-z/0-9]|\{\\`)

// escapeSubRip breaks markup with a word joiner, which shows nothing. SubRip has no escapes.
func escapeSubRip(text string) string {
	return subRipMarkup.ReplaceAllStringFunc(text, func(markup string) string {
		return markup[:1] + "\u2060" + markup[1:]
	})
}

// A word is the least that a cue or a line can hold.
type word struct {
	segments []segment
	spaced   bool // whether a space comes before it
	width    int  // in characters
	last     rune
}

// wordsIn cuts segments into words. In a script without spaces, that is each letter with the punctuation after it.
func wordsIn(segments []segment) []word {
	words := []word{{}}
	current := func() *word { return &words[len(words)-1] }
	spaced := false
	for _, s := range segments {
		if !s.fresh {
			if s.Kind == Open && spaced && current().width > 0 {
				words = append(words, word{spaced: true})
				spaced = false
			}
			current().segments = append(current().segments, s)
			continue
		}
		start := -1 // in s.Text, of the current word's last segment
		for at, r := range s.Text {
			if r == ' ' {
				spaced = true
				start = -1
				continue
			}
			unspaced := script.Unspaced(current().last) && unicode.IsLetter(r) && script.Unspaced(r)
			standsAlone := strings.ContainsRune("!?:;»", r) // French puts a space before these
			if current().width > 0 && (spaced && !standsAlone || unspaced) {
				words = append(words, word{spaced: spaced})
				start = -1
			} else if spaced && current().width > 0 {
				current().segments = append(current().segments, newProse(" "))
			}
			spaced = false
			w := current()
			if start < 0 {
				start = at
				w.segments = append(w.segments, segment{})
			}
			_, size := utf8.DecodeRuneInString(s.Text[at:])
			w.segments[len(w.segments)-1] = newProse(s.Text[start : at+size])
			w.width++
			w.last = r
		}
	}
	return words
}

// share cuts words into as many stretches as there are sizes, and returns the end of each.
// The stretches keep to the proportions of the sizes, and end at punctuation if there is some near.
// None is empty if there are words enough.
func share(words []word, sizes []float64) []int {
	offsets := make([]float64, len(words)+1) // of each word, in characters
	for i, w := range words {
		offsets[i+1] = offsets[i] + float64(w.width)
		if w.spaced {
			offsets[i+1]++
		}
	}
	total := 0.0
	for _, size := range sizes {
		total += size
	}
	scale := offsets[len(words)] / max(total, 1)
	ends := make([]int, len(sizes))
	goal := 0.0 // the offset at which the stretch should end
	end := 0
	for i, size := range sizes {
		goal += size * scale
		latest := len(words) - (len(sizes) - 1 - i) // which leaves a word for each later stretch
		if end < latest {
			end = bestCut(words[:latest], offsets, end+1, goal, punctuationPull*size*scale)
		}
		ends[i] = end
	}
	ends[len(ends)-1] = len(words)
	return ends
}

// punctuationPull is how far a cut moves to reach punctuation, as a share of its stretch.
const punctuationPull = 0.3

// bestCut returns the number of words, at least earliest, whose end is nearest to the offset goal.
// An end at punctuation counts as nearer by pull.
func bestCut(words []word, offsets []float64, earliest int, goal, pull float64) int {
	cost := func(cut int) float64 {
		distance := math.Abs(offsets[cut] - goal)
		if unicode.IsPunct(words[cut-1].last) {
			return distance - pull
		}
		return distance
	}
	best := earliest
	for cut := earliest + 1; cut <= len(words) && offsets[cut-1] < goal+pull; cut++ {
		if cost(cut) < cost(best) {
			best = cut
		}
	}
	return best
}

// cueEdits shares the new parts of a run among its slots.
func (d *Document) cueEdits(r *Run, parts []Part) []edit {
	first := sort.Search(len(d.slots), func(i int) bool { return d.slots[i].end > r.Start })
	last := sort.Search(len(d.slots), func(i int) bool { return d.slots[i].start >= r.End })
	slots := d.slots[first:last]
	words := wordsIn(d.segments(r, parts, nil))
	if words[0].width == 0 {
		return nil // a cue cannot be empty
	}
	w := cueWriter{escape: spellings[r.place].escape, newline: newlineOf(d.Source), closers: closersOf(d.Source, r)}
	texts := make([]string, len(slots))
	start := 0
	for i, end := range share(words, d.slotSizes(r, slots, parts)) {
		texts[i] = w.write(words[start:end], slots[i].lines)
		start = end
	}
	var edits []edit
	for i, s := range slices.Backward(slots) {
		if texts[i] == "" { // with too few words, one stays on the screen for longer
			texts[i] = texts[i+1]
		}
		edits = append(edits, edit{span{max(s.start, r.Start), min(s.end, r.End)}, texts[i]})
		for _, echo := range s.echoes {
			edits = append(edits, edit{echo, texts[i]})
		}
	}
	return sorted(edits)
}

// slotSizes returns how much of the new text each slot should get. If that has as many sentences
// as the old, a slot gets of each sentence the part that it had, so that none is shown early or late.
func (d *Document) slotSizes(r *Run, slots []slot, parts []Part) []float64 {
	var text strings.Builder
	for _, p := range parts {
		text.WriteString(p.Text)
	}
	before, after := sentence.Split(r.Text), sentence.Split(text.String())
	growth := make([]float64, len(before))
	for i, s := range before {
		growth[i] = 1
		if len(after) == len(before) {
			length := utf8.RuneCountInString(text.String()[after[i].Start:after[i].End])
			growth[i] = float64(length) / float64(utf8.RuneCountInString(r.Text[s.Start:s.End]))
		}
	}
	sizes := make([]float64, len(slots))
	slot, current := 0, 0
	for at := range r.Text {
		for slot+1 < len(slots) && d.anchors.startOf(r.Parts[0].at+at) >= slots[slot+1].start {
			slot++
		}
		for current+1 < len(before) && at >= before[current+1].Start {
			current++
		}
		sizes[slot] += growth[current]
	}
	return sizes
}

// closersOf returns the closing tags of a run, by the start of their opening ones.
func closersOf(source string, r *Run) map[int]string {
	closers := map[int]string{}
	var open []int
	for _, p := range r.Parts {
		switch p.Kind {
		case Open:
			open = append(open, p.Start)
		case Close:
			closers[open[len(open)-1]] = source[p.Start:p.End]
			open = open[:len(open)-1]
		}
	}
	return closers
}

// A cueWriter writes slots in turn. A tag that is open at the end of one is closed there, and opened again in the next.
type cueWriter struct {
	escape  func(string) string
	newline string
	closers map[int]string
	open    []segment
}

// write returns words in lines of even length, no more than the given number.
func (w *cueWriter) write(words []word, lines int) string {
	const shortestLine = 16 // characters
	const deepest = 8       // of the tags that are carried from one slot to the next
	if len(words) == 0 {
		return ""
	}
	var out, prose strings.Builder
	writeTag := func(tag string) {
		out.WriteString(w.escape(prose.String()) + tag)
		prose.Reset()
	}
	for _, s := range w.open[:min(len(w.open), deepest)] {
		writeTag(s.raw)
	}
	width := 0
	for _, word := range words {
		width += word.width + 1
	}
	lines = max(1, min(lines, len(words), width/shortestLine))
	ends := share(words, slices.Repeat([]float64{1}, lines))
	for i, word := range words {
		if i == ends[0] {
			writeTag(w.newline)
			ends = ends[1:]
		} else if i > 0 && word.spaced {
			prose.WriteByte(' ')
		}
		for _, s := range word.segments {
			if s.fresh {
				prose.WriteString(s.raw)
				continue
			}
			writeTag(s.raw)
			if s.Kind == Open {
				w.open = append(w.open, s)
			} else if s.Kind == Close && len(w.open) > 0 {
				w.open = w.open[:len(w.open)-1]
			}
		}
	}
	writeTag("")
	for _, s := range slices.Backward(w.open[:min(len(w.open), deepest)]) {
		writeTag(w.closers[s.Start])
	}
	return out.String()
}
