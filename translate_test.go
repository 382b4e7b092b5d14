package plumb_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/internal/testkit"
)

// These tests are of translating with a search behind it. Package internal/translate tests the rest.

func translate(t *testing.T, model plumb.Model, text string, opts ...plumb.Option) plumb.Translation {
	t.Helper()
	got, err := testkit.Must(plumb.New(model)).Translate(t.Context(), text, opts...)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestTranslateStreamsAndPairs(t *testing.T) {
	const text = "- Go *on*. Run `ls` now.\n"
	var streamed strings.Builder
	var done int
	got := translate(t, shouting(), text, plumb.Format(document.Markdown),
		plumb.Stream(func(piece string) { streamed.WriteString(piece) }), plumb.Progress(func(n, _ int) { done = n }))
	if want := "- GO *ON*. RUN `ls` NOW.\n"; got.Text != want || streamed.String() != want || done != len(text) {
		t.Errorf("got %q, having streamed %q and done %d bytes", got.Text, streamed.String(), done)
	}
	s := got.Sentences[0]
	if pair := fmt.Sprintf("%s|%s|%s|%.2f", text[s.Start:s.End], s.Source, s.Text, s.Confidence); pair != "Go *on*.|Go on.|GO ON.|0.93" {
		t.Errorf("the first sentence is %s", pair)
	}
}

func TestTranslateAllGoesOnAfterABadDocument(t *testing.T) {
	sources := []plumb.Source{{Text: "One cat."}, {Text: "Dear Ann", Format: document.Mail}, {Text: "<p>Two cats.", Format: document.HTML}}
	var got []string
	for translation, err := range testkit.Must(plumb.New(shouting())).TranslateAll(t.Context(), sources) {
		got = append(got, fmt.Sprintf("%s|%t", translation.Text, errors.Is(err, plumb.ErrDocument)))
	}
	if diff := cmp.Diff([]string{"ONE CAT.|false", "|true", "<p>TWO CATS.|false"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestEveryNumberSurvives(t *testing.T) {
	// Left to itself, the model writes "drei Ballons", "Fünf Hunde" and "Nummer 208".
	const text = "A boy holds 37 balloons. There are 12 dogs on the street. A man with the number 250 runs."
	got := testkit.Must(captioner().Translate(t.Context(), text))
	numbers := regexp.MustCompile(`\d+`).FindAllString(got.Text, -1)
	if strings.Join(numbers, " ") != "37 12 250" || !strings.HasPrefix(got.Text, "Ein Junge hält 37 Ballons") {
		t.Errorf("got %q with %v", got.Text, got.Warnings)
	}
}

func TestAModelThatRunsOnLeavesTheSource(t *testing.T) {
	const text = "The harbour will stay closed until the end of the week."
	loop := strings.Repeat("zu und ", 99)
	// With no other byte to write, the second search cannot do better.
	got := translate(t, &scripted{script: func(string) string { return loop }}, text, plumb.Tune(onlyBytesOf(loop)))
	if got.Text != text || warningOf(got.Warnings, plumb.WarnDoubtful) == "" {
		t.Errorf("got %q with %v", got.Text, got.Warnings)
	}
}

func TestASentenceIsCutToFitTheModel(t *testing.T) {
	const text = "When the rain stops and the wind has dropped, we will walk down to the harbour; the boats will be waiting."
	model := shouting()
	model.maxInput = 60
	if got := translate(t, model, text); got.Text != strings.ToUpper(text) || len(got.Sentences) != 3 {
		t.Errorf("got %q from the inputs %q", got.Text, model.inputs())
	}
}

func TestWhatTheModelCannotReadComesThrough(t *testing.T) {
	for _, kept := range []string{"Łódź", "Ra\u0302so\u0302", "\u304b\u3099", "今天下雨了。"} {
		got := testkit.Must(captioner().Translate(t.Context(), "A dog runs. "+kept+"\n\nA man sees "+kept))
		if !strings.Contains(got.Text, "Mann") || strings.Count(got.Text, kept) != 2 || warningOf(got.Warnings, plumb.WarnLost) == "" {
			t.Errorf("%+q became %+q, with %v", kept, got.Text, got.Warnings)
		}
	}
}

func TestGlossaryAppliesWhereTheTermOccurs(t *testing.T) {
	terms := testkit.Must(plumb.ReadGlossary("terms", strings.NewReader("dog\tPudel\tPudels\nred ball\tØrb\nMan\tHerr\n")))
	const text = "A brown Dog runs on the beach. A man plays with a red ball. Two dogs swim."
	free := testkit.Must(captioner().Translate(t.Context(), text))
	got := testkit.Must(captioner().Translate(t.Context(), text, plumb.Glossary(terms...)))
	s := got.Sentences
	if !strings.Contains(s[0].Text, "Pudel") || !strings.Contains(s[1].Text, "Ørb") || strings.Contains(s[1].Text, "Herr") ||
		s[2].Text != free.Sentences[2].Text {
		t.Errorf("got %q, and with no glossary %q", got.Text, free.Text)
	}
	_, err := captioner().Translate(t.Context(), text, plumb.Glossary(plumb.Term{Source: "dog"}))
	if !errors.Is(err, plumb.ErrOption) {
		t.Errorf("a term with no translation gives %v", err)
	}
}
