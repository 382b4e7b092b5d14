package bitext

import (
	"math"
	"strings"
	"unicode"

	"github.com/plumb/plumb/internal/text/script"
)

// A Phrase is a part of a source sentence that is looked for in its translation.
type Phrase struct {
	Text     string   // as the source has it
	Hints    []string // what it may have become
	From, To float64  // its place in the source, from 0 to 1
}

// Find returns the whole words of text[within] that are most like the phrase or
// one of its hints, among those that fits accepts, and how alike they are, from 0
// to 1. Where the words say little, the phrase's place decides. The likeness is -1 if nothing fits.
func (p Phrase) Find(text string, within Span, fits func(Span) bool) (best Span, likeness float64) {
	var words []Span
	for start, end := range script.Words(text[within.Start:within.End]) {
		words = append(words, Span{within.Start + start, within.Start + end})
	}
	wanted, longest := []grams{gramsOf(p.Text)}, len(p.Text)
	for _, hint := range p.Hints {
		wanted, longest = append(wanted, gramsOf(hint)), max(longest, len(hint))
	}
	const placeWeight = 0.25
	likeness, top := -1, math.Inf(-1)
	for i, first := range words {
		// The counts grow with the window, a word at a time.
		have, shared := grams{counts: map[[3]rune]int{}}, make([]int, len(wanted))
		for _, last := range words[i:] {
			have.add(text[last.Start:last.End], func(g [3]rune) {
				for k, w := range wanted {
					if have.counts[g] <= w.counts[g] {
						shared[k]++
					}
				}
			})
			window := Span{first.Start, last.End}
			if !fits(window) {
				continue
			}
			dice := 0.0
			for k, w := range wanted {
				dice = max(dice, 2*float64(shared[k])/float64(have.total+w.total))
			}
			size := float64(len(text))
			off := math.Abs(float64(window.Start)/size-p.From) + math.Abs(float64(window.End)/size-p.To)
			if score := dice - placeWeight*off; score > top {
				best, likeness, top = window, dice, score
			}
			if window.End-window.Start > 3*longest {
				break
			}
		}
	}
	if likeness >= 0 {
		best = p.withPunctuation(text, best, within, fits)
	}
	return best, likeness
}

// withPunctuation widens a window over the marks beside it, as far as the phrase has such marks at its ends.
func (p Phrase) withPunctuation(text string, window, within Span, fits func(Span) bool) Span {
	isMark := func(r rune) bool { return !script.InWord(r) && !unicode.IsSpace(r) }
	wider := window
	for _, r := range p.Text {
		if before := script.Last(text[within.Start:wider.Start]); isMark(r) && wider.Start > within.Start && isMark(before) {
			wider.Start -= len(string(before))
		} else {
			break
		}
	}
	for range p.Text[len(strings.TrimRightFunc(p.Text, isMark)):] {
		if after := script.First(text[wider.End:within.End]); wider.End < within.End && isMark(after) {
			wider.End += len(string(after))
		}
	}
	if fits(wider) {
		return wider
	}
	return window
}

// grams counts the runs of three letters in some words, in lower case and with their edges.
type grams struct {
	counts map[[3]rune]int
	total  int
}

func gramsOf(text string) grams {
	g := grams{counts: map[[3]rune]int{}}
	for start, end := range script.Words(text) {
		g.add(text[start:end], func([3]rune) {})
	}
	return g
}

func (g *grams) add(word string, added func([3]rune)) {
	var gram [3]rune
	for _, r := range word + " " {
		gram = [3]rune{gram[1], gram[2], unicode.ToLower(r)}
		g.counts[gram]++
		g.total++
		added(gram)
	}
}

// After returns the place in text[within] for something that followed the word
// before, at a place from 0 to 1 of the source: after the same word, or else after the nearest one.
func After(text string, within Span, before string, place float64) int {
	best, least := within.Start, math.Inf(1)
	for start, end := range script.Words(text[within.Start:within.End]) {
		start, end = within.Start+start, within.Start+end
		off := math.Abs(float64(end)/float64(len(text)) - place)
		if text[start:end] == before {
			off--
		}
		if off < least {
			best, least = end, off
		}
	}
	return best
}

// Quoted returns what stands between the first two quotation marks of a text, or "".
func Quoted(text string) string {
	const marks = `"“”„«»「」`
	_, rest, _ := cutAny(text, marks)
	if inner, _, closed := cutAny(rest, marks); closed {
		return strings.TrimSpace(inner)
	}
	return ""
}

func cutAny(text, marks string) (before, after string, found bool) {
	i := strings.IndexAny(text, marks)
	if i < 0 {
		return text, "", false
	}
	return text[:i], text[i+len(string(script.First(text[i:]))):], true
}
