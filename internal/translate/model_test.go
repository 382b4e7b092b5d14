package translate

import (
	"context"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/plumb/plumb/document"
)

// A madeUp model answers by a function, and notes what it is asked.
type madeUp struct {
	answer     func(Request) string
	unreadable string // characters that it can neither read nor write
	longest    int    // in bytes, or 0

	calls    [][]Request
	answered int
}

func (m *madeUp) Translate(ctx context.Context, requests []Request, answer func(int, Reply)) error {
	m.calls = append(m.calls, requests)
	for i, r := range requests {
		if err := ctx.Err(); err != nil {
			return err
		}
		m.answered++
		answer(i, Reply{Text: m.answer(r), Confidence: 0.5})
	}
	return nil
}

func (m *madeUp) Unreadable(_ context.Context, text string) (lost []string) {
	for _, r := range m.unreadable {
		if strings.ContainsRune(text, r) {
			lost = append(lost, string(r))
		}
	}
	return lost
}

func (m *madeUp) Unwritable(ctx context.Context, text string) []string {
	return m.Unreadable(ctx, text)
}

func (m *madeUp) Fits(_ context.Context, text string) bool {
	return m.longest == 0 || len(text) <= m.longest
}

// inputs returns the texts of the first searches.
func (m *madeUp) inputs() (texts []string) {
	for _, r := range slices.Concat(m.calls...) {
		if r.Fault == NoFault {
			texts = append(texts, r.Text)
		}
	}
	return texts
}

// writing returns a model that gives the same answer however it is asked.
func writing(translate func(text string) string) *madeUp {
	return &madeUp{answer: func(r Request) string { return translate(r.Text) }}
}

// shouting shows by its capitals what went through the model.
func shouting() *madeUp { return writing(strings.ToUpper) }

// backward writes the words of a sentence in the other order.
func backward(text string) string {
	body, stop := strings.CutSuffix(text, ".")
	words := strings.Fields(body)
	slices.Reverse(words)
	if stop {
		return strings.Join(words, " ") + "."
	}
	return strings.Join(words, " ")
}

var markerOrNumber = regexp.MustCompile(`[XYZ]\d+|\d+(?:[.,:]\d+)*`)

// garbling returns a model that writes Greek nonsense in any order, and now and then drops or repeats a marker,
// changes a number, or writes what looks like markup. A second search goes wrong at the given rate.
func garbling(seed uint64, again float64) *madeUp {
	rng := rand.New(rand.NewPCG(seed, 1))
	greek := func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return 'α' + rng.Int32N(17)
	}
	harmless := strings.Fields(`- -- + : :: ::: ! !!! ??? " ' ( ) & &amp; $ / . ... , ; — „`)
	markup := strings.Fields("* ** _ # <b> </p> {{ }} { [[ ] [α](β) ` \\ | > ~~ ^ = --> {% <? @α")
	return &madeUp{answer: func(r Request) string {
		rate := 0.25
		if r.Fault != NoFault {
			rate = again
		}
		words := strings.Fields(markerOrNumber.ReplaceAllString(r.Text, " "))
		for i, word := range words {
			words[i] = strings.Map(greek, word)
		}
		for _, held := range markerOrNumber.FindAllString(r.Text, -1) {
			switch {
			case rng.Float64() >= rate:
				words = append(words, held)
			case rng.IntN(2) == 0:
				words = append(words, held+"7")
			case held[0] >= 'X' && rng.IntN(2) == 0:
				words = append(words, held, held)
			}
		}
		if rng.Float64() < rate {
			words = append(words, markup[rng.IntN(len(markup))])
		}
		if rng.IntN(4) == 0 {
			words = append(words, harmless[rng.IntN(len(harmless))])
		}
		rng.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		return strings.Join(words, " ")
	}}
}

func translateWith(t testing.TB, model Model, source Source, opts Options) (last Translation) {
	t.Helper()
	for translation, err := range All(t.Context(), model, []Source{source}, opts) {
		if err != nil {
			t.Fatalf("%.200q: %v", source.Text, err)
		}
		last = translation
	}
	return last
}

func translate(t testing.TB, model Model, format document.Format, text string) Translation {
	t.Helper()
	return translateWith(t, model, Source{Text: text, Format: format}, Options{})
}

// warnings returns those of all sentences, a line each.
func (t Translation) warnings() string {
	var lines []string
	for _, s := range t.Sentences {
		for _, w := range s.Warnings {
			lines = append(lines, string(w.Kind)+": "+w.Text)
		}
	}
	return strings.Join(lines, "\n")
}
