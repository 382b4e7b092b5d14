package news

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/ranker"
	"github.com/plumb/plumb/extractive/internal/rankertest"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/internal/text/words"
)

// ferry returns an article whose news is in sentence 1, and whose sentences 0, 5, 10 and 13 are padding.
func ferry() extractive.Document {
	return extractive.Split(string(testkit.Must(os.ReadFile("testdata/ferry.txt"))))
}

func texts(doc extractive.Document) (sentences []string) {
	for _, s := range doc.Sentences {
		sentences = append(sentences, s.Text)
	}
	return sentences
}

func TestFindsTheNewsInAnyOrder(t *testing.T) {
	sentences := texts(ferry())
	padding := []string{sentences[0], sentences[5], sentences[10], sentences[13]}
	news := sentences[1]
	for shift := range 4 {
		rotated := slices.Concat(sentences[len(sentences)-shift:], sentences[:len(sentences)-shift])
		summary := testkit.Must(Default().Summarize(t.Context(), extractive.FromSentences(rotated), extractive.Options{}))
		lines := strings.Split(summary.Text, "\n")
		padded := slices.ContainsFunc(lines, func(s string) bool { return slices.Contains(padding, s) })
		if !slices.Contains(lines, news) || shift == 0 && padded {
			t.Errorf("with the last %d sentences first:\n%s", shift, summary.Text)
		}
	}
}

func TestAnUnorderedDocumentReadsAlikeInReverse(t *testing.T) {
	doc, reversed := ferry(), ferry()
	slices.Reverse(reversed.Sentences)
	doc.Unordered, reversed.Unordered = true, true
	a, b := testkit.Must(Default().Summarize(t.Context(), doc, extractive.Options{})), testkit.Must(Default().Summarize(t.Context(), reversed, extractive.Options{}))
	selected, last := testkit.Must(Default().Select(t.Context(), reversed, 3)), len(doc.Sentences)-1
	for k, i := range testkit.Must(Default().Select(t.Context(), doc, 3)) {
		if selected[2-k] != last-i || b.Indices[2-k] != last-a.Indices[k] {
			t.Errorf("picks %v, and in reverse %v and %v", a.Indices, b.Indices, selected)
		}
	}
	if slices.Reverse(b.Affinities); !slices.Equal(a.Affinities, b.Affinities) || a.LeadEnough != 0 {
		t.Errorf("affinities %v and %v; the lead is enough with %v", a.Affinities, b.Affinities, a.LeadEnough)
	}
}

func TestFormsOfATextReadAlike(t *testing.T) {
	forms := [][]string{
		{`The Miami-Dade mayor (right) won't say: "It's over, at 9am."`, `Who's next?`},
		{`the miami - dade mayor ( right ) wo n't say : " it 's over , at 9 am . "`, `who 's next ?`},
		{"the miami-dade mayor -lrb- right -rrb- wo n't say : `` it 's over , at 9am . ''", `who 's next ?`},
		{`The Miami–Dade mayor (right) won’t say: “It’s over, at 9am.”`, `Who’s next?`},
	}
	want := testkit.Must(Default().Affinities(t.Context(), extractive.FromSentences(forms[0])))
	for _, form := range forms[1:] {
		if got := testkit.Must(Default().Affinities(t.Context(), extractive.FromSentences(form))); !slices.Equal(got, want) {
			t.Errorf("%q has affinities %v, and the raw form %v", form, got, want)
		}
	}
}

func TestSelectTakesDistinctSentences(t *testing.T) {
	pool := append(texts(ferry()), "", "* * *", "Yes.", "YES!", "\xff", "1")
	rapid.Check(t, func(t *rapid.T) {
		sentences := rapid.SliceOfN(rapid.SampledFrom(pool), 0, 16).Draw(t, "sentences")
		n := rapid.IntRange(0, 12).Draw(t, "n")
		wordings := map[string]bool{}
		for _, s := range sentences {
			if words.Count(s) > 0 {
				wordings[fmt.Sprint(words.Split(s))] = true
			}
		}
		doc := extractive.FromSentences(sentences)
		picks := testkit.Must(Default().Select(context.Background(), doc, n))
		least, most := min(n, len(wordings)), n
		if n == 0 {
			least, most = min(1, len(wordings)), ranker.MaxSet
		}
		if len(picks) < least || len(picks) > most || !slices.IsSorted(picks) {
			t.Fatalf("picks %v, want %d to %d in order", picks, least, most)
		}
		for _, i := range picks {
			wording := fmt.Sprint(words.Split(sentences[i]))
			if !wordings[wording] {
				t.Fatalf("sentence %d of %v is a repeat or has no words", i, picks)
			}
			delete(wordings, wording)
		}

		opts := extractive.Options{Sentences: n, Words: rapid.IntRange(0, 60).Draw(t, "words"), FreeLength: n%2 == 0, Affinities: true}
		summary := testkit.Must(Default().Summarize(context.Background(), doc, opts))
		if diff := cmp.Diff(testkit.Must(extractive.Summarize(context.Background(), Default(), doc, opts)), summary.Summary); diff != "" {
			t.Fatalf("the two ways to summarize differ:\n%s", diff)
		}
		if p := summary.LeadEnough; !(p >= 0 && p <= 1) || len(summary.Affinities) != len(sentences) {
			t.Fatalf("LeadEnough is %v, with %d affinities", p, len(summary.Affinities))
		}
	})
}

func TestAParaphraseIsNotTakenWithItsSource(t *testing.T) {
	const paraphrase = "The harbour authority said that the ferry between Port Ellery and Skarra Island will close for six months from October."
	doc := extractive.FromSentences(slices.Insert(texts(ferry()), 2, paraphrase))
	for n := 2; n <= 6; n++ {
		if picks := testkit.Must(Default().Select(t.Context(), doc, n)); slices.Contains(picks, 1) == slices.Contains(picks, 2) {
			t.Errorf("%d sentences: picks %v, want one of 1 and 2", n, picks)
		}
	}
}

func TestLeadEnoughFollowsTheNews(t *testing.T) {
	sentences := texts(ferry())
	probability := func(order ...int) float64 {
		var doc []string
		for _, i := range order {
			doc = append(doc, sentences[i])
		}
		return testkit.Must(Default().Summarize(t.Context(), extractive.FromSentences(doc), extractive.Options{})).LeadEnough
	}
	early, late := probability(1, 2, 7, 0, 4, 5, 9, 10, 13), probability(0, 5, 13, 4, 9, 10, 1, 2, 7)
	if early < 3*late {
		t.Errorf("the lead is enough with probability %.2f when it has the news, and %.2f when it has not", early, late)
	}
	if p := probability(0, 5, 13); p != 1 {
		t.Errorf("the lead of three sentences is enough with probability %v", p)
	}
}

func TestLanguage(t *testing.T) {
	for text, foreign := range map[string]bool{
		"Die Fähre zur Insel bleibt ab Oktober sechs Monate lang geschlossen. Die Reparatur kostet vier Millionen.":   true,
		"Le bac qui dessert l'île sera fermé pendant six mois. Les travaux coûteront quatre millions d'euros.":        true,
		"El transbordador de la isla cerrará durante seis meses. Las obras costarán cuatro millones de euros.":        true,
		"Паром на остров закроется на шесть месяцев. Ремонт обойдётся в четыре миллиона.":                             true,
		"通往该岛的渡轮将从十月起停运六个月。维修费用为四百万。":                                                                                 true,
		"Ferry closes. Island cut off. Farmers fear ruin. Council seeks cash.":                                        false,
		"The eigenvalues of the Laplacian are regularised by an anisotropic kernel, as in the subgradient heuristic.": false,

		"We study stochastic gradient descent on convex and nonconvex losses, proving faster convergence rates for regularized classifiers using momentum.": false,
		"Ivanauskaite beat Przybylski.":                  false,
		"12 345 67 890 1122 3344 5566 7788 9900 1011 12": false,
	} {
		if _, err := Summarize(t.Context(), text, extractive.Options{}); errors.Is(err, ErrLanguage) != foreign || !foreign && err != nil {
			t.Errorf("%q: error %v", text, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Default().Select(cancelled, ferry(), 3); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
	if _, err := Default().Select(t.Context(), ferry(), -1); err == nil {
		t.Error("-1 sentences were selected")
	}
	if _, err := new(Model).Affinities(t.Context(), ferry()); !errors.Is(err, errNoModel) {
		t.Errorf("the zero Model: %v", err)
	}
	for _, sentences := range [][]string{{strings.Repeat("a ", maxWords+1)}, make([]string, maxSentences+1)} {
		if _, err := Default().Affinities(t.Context(), extractive.FromSentences(sentences)); !errors.Is(err, ErrTooLong) {
			t.Errorf("%d sentences: %v", len(sentences), err)
		}
	}
}

func TestTheEndOfALongDocumentIsRead(t *testing.T) {
	if testing.Short() {
		t.Skip("slow without vector instructions")
	}
	sentences := slices.Repeat([]string{"He said so.", "It was."}, 1500)
	sentences = append(sentences, texts(ferry())...)
	picks := testkit.Must(Default().Select(t.Context(), extractive.FromSentences(sentences), 1))
	if picks[0] < 3000 {
		t.Errorf("picks %v, want one from the article that starts at 3000", picks)
	}
}

func TestRank(t *testing.T) { rankertest.Rank(t, Default(), ferry(), 4) }

func TestMemoryIsBounded(t *testing.T) {
	for name, sentences := range rankertest.LargeTexts() {
		t.Run(name, func(t *testing.T) { rankertest.Bounded(t, Default(), sentences) })
	}
}

func TestGoroutinesShareAModel(t *testing.T) {
	var group sync.WaitGroup
	for length := 6; length < 12; length++ {
		doc := extractive.Document{Sentences: ferry().Sentences[:length]}
		want := testkit.Must(Default().Summarize(t.Context(), doc, extractive.Options{}))
		group.Go(func() {
			for range 5 {
				if diff := cmp.Diff(want, testkit.Must(Default().Summarize(t.Context(), doc, extractive.Options{}))); diff != "" {
					t.Errorf("alone and in company:\n%s", diff)
				}
			}
		})
	}
	group.Wait()
}
