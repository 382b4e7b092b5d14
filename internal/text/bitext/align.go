package bitext

import (
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/text/script"
)

// A Phrase is a part of a source sentence that is looked for in its translation.
type Phrase struct {
	Text     string   // as the source has it
	Hints    []string // what it may have become
	From, To float64  // where it is expected, from 0 to 1
	// Recurs is whether its words are elsewhere in the sentence too, so that their place must tell them apart.
	Recurs bool
}

// Find returns the whole words of text[within] that are most like the phrase or one of its hints, among
// those that fits accepts, and how alike they are, from 0 to 1: Dice's coefficient over runs of three
// letters. Where the words say little, the phrase's place decides. The likeness is -1 if nothing fits.
func (p Phrase) Find(text string, within Span, fits func(Span) bool) (best Span, likeness float64) {
	words := wordsWithin(text, within)
	wanted, longest := []grams{gramsOf(p.Text)}, len(p.Text)
	for _, hint := range p.Hints {
		wanted = append(wanted, gramsOf(hint))
		longest = max(longest, len(hint))
	}
	likeness = -1
	top := math.Inf(-1)
	for i, first := range words {
		w := window{wanted: wanted, shared: make([]int, len(wanted)), have: gramsOf("")}
		for _, last := range words[i:] {
			for start, end := range script.Words(last.In(text)) {
				w.add(last.In(text)[start:end])
			}
			span := Span{first.Start, last.End}
			if !fits(span) {
				continue
			}
			if score := w.likeness() - p.costOfPlace(span, len(text)); score > top {
				top = score
				best, likeness = span, w.likeness()
			}
			if span.End-span.Start > 3*longest {
				break
			}
		}
	}
	if likeness >= 0 {
		best = p.withPunctuation(text, best, within, fits)
	}
	return best, likeness
}

// wordsWithin returns the words of text[within]. A number is one word, with its separators.
func wordsWithin(text string, within Span) []Span {
	var words []Span
	for start, end := range script.Words(within.In(text)) {
		word := Span{within.Start + start, within.Start + end}
		if n := len(words); n > 0 && separatesDigits(text, Span{words[n-1].End, word.Start}) {
			words[n-1].End = word.End
		} else {
			words = append(words, word)
		}
	}
	return words
}

func separatesDigits(text string, gap Span) bool {
	isSeparator := gap.End == gap.Start+1 && strings.ContainsAny(gap.In(text), ".,:")
	return isSeparator && unicode.IsDigit(script.Last(text[:gap.Start])) && unicode.IsDigit(script.First(text[gap.End:]))
}

// costOfPlace is how much likeness a span loses for lying elsewhere than expected, in a text of some size.
func (p Phrase) costOfPlace(span Span, size int) float64 {
	weight := 0.25
	if p.Recurs {
		weight = 1
	}
	from, to := float64(span.Start)/float64(size), float64(span.End)/float64(size)
	return weight * (math.Abs(from-p.From) + math.Abs(to-p.To))
}

// A window compares some words with the wanted texts, and grows a word at a time.
type window struct {
	wanted []grams
	shared []int // with each that is wanted
	have   grams
}

func (w *window) add(word string) {
	w.have.add(word, func(gram [3]rune) {
		for i, wanted := range w.wanted {
			if w.have.counts[gram] <= wanted.counts[gram] {
				w.shared[i]++
			}
		}
	})
}

func (w *window) likeness() (best float64) {
	for i, wanted := range w.wanted {
		best = max(best, 2*float64(w.shared[i])/float64(w.have.total+wanted.total))
	}
	return best
}

// SharesWords reports whether most letters of a phrase are in words that the rest of its sentence has too,
// perhaps with other endings.
func SharesWords(phrase, rest string) bool {
	const stem = 5 // letters
	stemOf := func(word string) string { return fmt.Sprintf("%.*s", stem, strings.ToLower(word)) }
	elsewhere := map[string]bool{}
	for start, end := range script.Words(rest) {
		elsewhere[stemOf(rest[start:end])] = true
	}
	shared, all := 0, 0
	for start, end := range script.Words(phrase) {
		all += end - start
		if elsewhere[stemOf(phrase[start:end])] {
			shared += end - start
		}
	}
	return 2*shared > all
}

// withPunctuation widens a span of words over the marks beside it, as far as the phrase has such marks at its ends.
func (p Phrase) withPunctuation(text string, words, within Span, fits func(Span) bool) Span {
	isMark := func(r rune) bool { return !script.InWord(r) && !unicode.IsSpace(r) }
	wider := words
	for range p.Text[:len(p.Text)-len(strings.TrimLeftFunc(p.Text, isMark))] {
		if before, size := utf8.DecodeLastRuneInString(text[within.Start:wider.Start]); isMark(before) {
			wider.Start -= size
		}
	}
	for range p.Text[len(strings.TrimRightFunc(p.Text, isMark)):] {
		if after, size := utf8.DecodeRuneInString(text[wider.End:within.End]); isMark(after) {
			wider.End += size
		}
	}
	if fits(wider) {
		return wider
	}
	return words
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
	for _, word := range wordsWithin(text, within) {
		off := math.Abs(float64(word.End)/float64(len(text)) - place)
		if word.In(text) == before {
			off--
		}
		if off < least {
			best, least = word.End, off
		}
	}
	return best
}

// QuotationMarks are those of the common languages.
const QuotationMarks = `"“”„«»「」`

// Quoted returns what stands between the first two quotation marks of a text, if it has two.
func Quoted(text string) (inner Span, ok bool) {
	first := strings.IndexAny(text, QuotationMarks)
	if first < 0 {
		return Span{}, false
	}
	start := first + utf8.RuneLen(script.First(text[first:]))
	size := strings.IndexAny(text[start:], QuotationMarks)
	return Span{start, start + max(size, 0)}, size > 0
}
