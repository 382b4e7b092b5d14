package plumb_test

import (
	"html"
	"iter"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/bleu"
	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/internal/file/textio"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/internal/text/sentence"
)

func TestPublishedTranslate(t *testing.T) {
	g := t5Small(t)
	for path, phrases := range map[string][]string{
		"testdata/document.md": {
			"Öffnen Sie", "?lang=en&page=2#install", "\n1. Klicken Sie auf **Speichern**", "{name}", "😀.", "[die Preisseite](",
		},
		"internal/translate/testdata/title-case.md": {"## Hinzufügen"},
		"internal/translate/testdata/link.md":       {"[Korrektur"},
	} {
		text := testkit.ReadFile(t, path)
		got := testkit.Must(g.Translate(t.Context(), text, plumb.Format(document.FormatOf(path))))
		if strings.Count(got.Text, "\n") != strings.Count(text, "\n") {
			t.Errorf("%s has other lines:\n%s", filepath.Base(path), got.Text)
		}
		for _, want := range phrases {
			if !strings.Contains(got.Text, want) {
				t.Errorf("%s lacks %q:\n%s", filepath.Base(path), want, got.Text)
			}
		}
	}
	glossary := plumb.Glossary(plumb.Term{Source: "ticket", Targets: []string{"Supportanfrage"}})
	got := testkit.Must(g.Translate(t.Context(), "The customer opened a [ticket](t) yesterday.", plumb.Format(document.Markdown), glossary))
	if want := "Der Kunde hat gestern eine [Supportanfrage](t) eröffnet."; got.Text != want {
		t.Errorf("got %q, want %q", got.Text, want)
	}
}

// fieldPairs yields two fields of each record of a file in PLUMB_DATA/sites.
func fieldPairs(t *testing.T, name, first, second string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		file := testkit.Must(textio.Open(testkit.Data(t, "sites", name)))
		defer file.Close()
		for record, err := range file.Records() {
			var a, b string
			if err != nil || record.Decode(first, &a) != nil || record.Decode(second, &b) != nil {
				t.Fatalf("%s has a bad record: %v", name, err)
			}
			if !yield(a, b) {
				return
			}
		}
	}
}

func TestFiguresSites(t *testing.T) {
	g := t5Small(t)
	var sources []plumb.Source
	for name, text := range fieldPairs(t, "files.jsonl.gz", "name", "text") {
		sources = append(sources, plumb.Source{Text: text, Format: document.FormatOf(name)})
	}
	var all, rejected, copied int
	for translation, err := range g.TranslateAll(t.Context(), sources) {
		for _, s := range testkit.Must(translation, err).Sentences {
			all++
			switch {
			case s.Confidence == 0:
				rejected++
				t.Log(s.Warnings)
			case s.Text == s.Source:
				copied++
			}
		}
	}
	t.Logf("of %d sentences in %d files, %d were left as they were, and the model copied %d", all, len(sources), rejected, copied)
	if 100*rejected > 3*all {
		t.Error("more than 3% were left as they were")
	}
}

// A link is judged only where the translation has the words that the reference has in it.
func TestFiguresLinks(t *testing.T) {
	g := t5Small(t)
	var sources []plumb.Source
	var references []string
	for source, reference := range fieldPairs(t, "links.jsonl.gz", "source", "reference") {
		sources = append(sources, plumb.Source{Text: "<p>" + source, Format: document.HTML})
		references = append(references, reference)
	}
	link, tag := regexp.MustCompile(`<a href="(.*?)">(.*?)</a>`), regexp.MustCompile(`<.*?>`)
	linksOf := func(page string) map[string]string {
		words := map[string]string{}
		for _, m := range link.FindAllStringSubmatch(page, -1) {
			words[m[1]] = html.UnescapeString(m[2])
		}
		return words
	}
	var done, judged, right int
	for translation, err := range g.TranslateAll(t.Context(), sources) {
		page := testkit.Must(translation, err).Text
		for address, want := range linksOf(references[done]) {
			if !strings.Contains(html.UnescapeString(tag.ReplaceAllString(page, "")), want) {
				continue
			}
			judged++
			if strings.Contains(linksOf(page)[address], want) {
				right++
			}
		}
		done++
	}
	t.Logf("%d of %d links hold the reference's words", right, judged)
	if 100*right < 95*judged {
		t.Error("want 95%")
	}
}

func readTestSet(t *testing.T) (sources, references []string) {
	t.Helper()
	return testkit.ReadLines(t, testkit.Data(t, "wmt", "newstest2019.en-de.src.en")),
		testkit.ReadLines(t, testkit.Data(t, "wmt", "newstest2019.en-de.ref.de"))
}

func corpusBLEU(outputs, references []string) float64 {
	scorer := testkit.Must(bleu.New(bleu.Options{}))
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
		byLine = append(byLine, testkit.Must(r, err).Text)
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
			held = (held + 1) % 5
			if len(sentence.Split(sources[i]+" The end.")) == len(sentence.Split(sources[i])) {
				held = 0
			}
		}
		return joined
	}
	got := testkit.Must(g.Translate(t.Context(), strings.Join(paragraphs(sources), "\n\n")))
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
	free, guided := strings.Split(testkit.Must(g.Translate(t.Context(), strings.Join(texts, "\n\n"))).Text, "\n\n"), make([]string, len(texts))
	var wg sync.WaitGroup
	for i, text := range texts {
		wg.Go(func() { guided[i] = testkit.Must(g.Translate(t.Context(), text, plumb.Glossary(terms[i]))).Text })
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
