package plumb_test

import (
	"context"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/bleu"
	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/testkit"
)

var (
	testSet = flag.String("set", "wmt/newstest2019.en-de.ref.de", "the references of TestFigures, within PLUMB_DATA")
)

var openT5 = sync.OnceValues(func() (*plumb.Generator, error) {
	return plumb.Open(context.Background(), "google-t5/t5-small", plumb.To("de"))
})

func t5Small(t *testing.T) *plumb.Generator {
	t.Helper()
	testkit.Published(t)
	return must(openT5())
}

func TestPublishedGenerate(t *testing.T) {
	g := t5Small(t)
	generate := func(text string, opts ...plumb.Option) plumb.Result {
		return must(g.Generate(t.Context(), text, append(opts, plumb.Width(4))...))
	}
	if got := generate("The house is small."); got.Text != "Das Haus ist klein." || len(got.Warnings) > 0 {
		t.Errorf("got %q with %v", got.Text, got.Warnings)
	}
	for text, lost := range map[string]string{"Mr Díaz lives in Łódź.": `"í", "Ł", "ź"`, "Open the dashboard.": `"ffnen`} {
		if got := generate(text); !strings.Contains(warningOf(got.Warnings, plumb.WarnLost), lost) {
			t.Errorf("%q gives %q with %v", text, got.Text, got.Warnings)
		}
	}
	if got := generate("The price is <s>20</s> 15 euros today."); !strings.Contains(got.Text, "15") {
		t.Errorf("the text after </s> is lost: %q", got.Text)
	}
	if got := generate("The dog barks.", plumb.Ban("Hund")); strings.Contains(got.Text, "Hund ") {
		t.Errorf("under the ban: %q", got.Text)
	}
	if got := generate("The customer opened a ticket yesterday.", plumb.Require("Supportanfrage")); !strings.Contains(got.Text, "Supportanfrage") || len(got.Tokens) > 20 {
		t.Errorf("with the term required: %q", got.Text)
	}
	if _, err := g.Generate(t.Context(), "Hello.", plumb.Width(16000)); !errors.Is(err, plumb.ErrOption) {
		t.Errorf("a width of 16,000 gives %v", err)
	}
	if _, err := g.Generate(t.Context(), "Hello.", plumb.To("ja")); err == nil || !strings.Contains(err.Error(), "en to de, en to fr, en to ro") {
		t.Errorf("an unknown language gives %v", err)
	}
}

func TestPublishedTranslate(t *testing.T) {
	g := t5Small(t)
	for name, sentences := range map[string]int{"paragraph.txt": 9, "document.md": 55} {
		text := string(must(os.ReadFile(filepath.Join("testdata", name))))
		got := must(g.Translate(t.Context(), text, plumb.Format(document.FormatOf(name))))
		if len(got.Sentences) != sentences || strings.Count(got.Text, "\n") != strings.Count(text, "\n") ||
			!slices.Equal(skeleton(got.Text, document.Markdown), skeleton(text, document.Markdown)) {
			t.Errorf("%s has %d sentences:\n%s", name, len(got.Sentences), got.Text)
		}
		for _, want := range []string{"Öffnen Sie", "?lang=en&page=2#install", "\n1. Klicken Sie auf **Speichern**", "{name}", "< 5 € ~ 6 $ 😀.", "[die Preisseite]("} {
			if name == "document.md" && !strings.Contains(got.Text, want) {
				t.Errorf("%s lacks %q", name, want)
			}
		}
	}
	got := must(g.Translate(t.Context(), "The customer opened a ticket yesterday.", plumb.Glossary(plumb.Term{Source: "ticket", Targets: []string{"Supportanfrage"}})))
	if want := "Der Kunde hat gestern eine Supportanfrage eröffnet."; got.Text != want {
		t.Errorf("got %q, want %q", got.Text, want)
	}
}

func readTestSet(t *testing.T) (sources, references []string) {
	t.Helper()
	if os.Getenv("PLUMB_DATA") == "" {
		t.Skip("PLUMB_DATA is not set")
	}
	lines := func(name string) []string {
		return strings.Split(strings.TrimSpace(string(must(os.ReadFile(filepath.Join(os.Getenv("PLUMB_DATA"), name))))), "\n")
	}
	return lines(regexp.MustCompile(`\.ref\..*`).ReplaceAllString(*testSet, ".src.en")), lines(*testSet)
}

func corpusBLEU(outputs, references []string) float64 {
	scorer := must(bleu.New(bleu.Options{}))
	var total bleu.Stats
	for i, output := range outputs {
		total.Add(scorer.Stats(output, references[i]))
	}
	return scorer.Corpus(total).BLEU
}

func TestFiguresParagraphs(t *testing.T) {
	g := t5Small(t)
	sources, references := readTestSet(t)
	var byLine []string
	for r, err := range g.GenerateAll(t.Context(), slices.Values(sources)) {
		byLine = append(byLine, must(r, err).Text)
	}
	// Five lines make a paragraph, but one that has no stop, such as a headline, ends it.
	paragraphs := func(lines []string) (joined []string) {
		held := 0
		for i, line := range lines {
			if held == 0 {
				joined = append(joined, line)
			} else {
				joined[len(joined)-1] += " " + line
			}
			if held = (held + 1) % 5; len(extractive.Split(sources[i]+" The end.").Sentences) == len(extractive.Split(sources[i]).Sentences) {
				held = 0
			}
		}
		return joined
	}
	got := must(g.Translate(t.Context(), strings.Join(paragraphs(sources), "\n\n")))
	lines, whole := corpusBLEU(paragraphs(byLine), paragraphs(references)), corpusBLEU(strings.Split(got.Text, "\n\n"), paragraphs(references))
	t.Logf("%d paragraphs: BLEU %.2f line by line, %.2f as a document, with %d warnings", len(paragraphs(sources)), lines, whole, len(got.Warnings))
	for _, w := range got.Warnings {
		t.Log(w)
	}
	if whole < lines-0.5 {
		t.Error("the document is more than 0.5 below its lines")
	}
}

// A term is a word of the source and the word of the reference that most often occurs with it, in this test set.
func TestFiguresGlossary(t *testing.T) {
	g := t5Small(t)
	sources, references := readTestSet(t)
	english, german := regexp.MustCompile(`\b[a-z]{5,}\b`), regexp.MustCompile(`\p{Lu}\p{Ll}{4,}`)
	distinct := func(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }
	count := map[[2]string]int{}
	for i, source := range sources {
		for _, e := range append(distinct(english.FindAllString(source, -1)), "") {
			for _, d := range append(distinct(german.FindAllString(references[i], -1)), "") {
				count[[2]string{e, d}]++
			}
		}
	}
	var texts, wanted []string
	var terms []plumb.Term
	for i := 0; i < len(sources) && len(wanted) < 100; i += 7 {
		var term plumb.Term
		best := 0.5
		for _, e := range english.FindAllString(sources[i], -1) {
			for _, d := range german.FindAllString(references[i], -1) {
				both := count[[2]string{e, d}]
				if dice := 2 * float64(both) / float64(count[[2]string{e, ""}]+count[[2]string{"", d}]); both >= 3 && dice > best {
					term, best = plumb.Term{Source: e, Targets: []string{d}}, dice
				}
			}
		}
		if term.Source != "" {
			texts, wanted, terms = append(texts, sources[i]), append(wanted, references[i]), append(terms, term)
		}
	}
	free, guided := strings.Split(must(g.Translate(t.Context(), strings.Join(texts, "\n\n"))).Text, "\n\n"), make([]string, len(texts))
	var wg sync.WaitGroup
	for i, text := range texts {
		wg.Go(func() { guided[i] = must(g.Translate(t.Context(), text, plumb.Glossary(terms[i]))).Text })
	}
	wg.Wait()
	had, has := 0, 0
	for i, term := range terms {
		if strings.Contains(free[i], term.Targets[0]) {
			had++
		}
		if strings.Contains(guided[i], term.Targets[0]) {
			has++
		} else {
			t.Logf("%v is not in %q, for %q", term, guided[i], texts[i])
		}
	}
	before, after := corpusBLEU(free, wanted), corpusBLEU(guided, wanted)
	t.Logf("%d sentences: the term is in %d with no glossary and %d with it; BLEU %.2f and %.2f", len(wanted), had, has, before, after)
	if len(wanted) < 100 || has < len(wanted) || after < before {
		t.Error("want 100 sentences that all have their term, and no fall in BLEU")
	}
}
