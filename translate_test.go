package plumb_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/document"
)

func translate(t *testing.T, model plumb.Model, text string, opts ...plumb.Option) plumb.Translation {
	t.Helper()
	got, err := must(plumb.New(model)).Translate(t.Context(), text, opts...)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestTranslateKeepsWhatIsNotProse(t *testing.T) {
	for _, c := range []struct {
		format     document.Format
		text, want string
	}{
		{document.Text, "One. Two!\r\n\r\n  1. three\r\n  - four\r\n", "ONE. TWO!\r\n\r\n  1. THREE\r\n  - FOUR\r\n"},
		{document.Text, "See https://a.example/x_y?lang=en&p=2#top, or (www.b.example/a_(b)).", "SEE https://a.example/x_y?lang=en&p=2#top, OR (www.b.example/a_(b))."},
		{document.Text, "Hi {name}, %s of %(n)d go to me@a.example as {{ x }} or ${y}.", "HI {name}, %s OF %(n)d GO TO me@a.example AS {{ x }} OR ${y}."},
		{document.Text, "Pass --dry-run to main.go, or set max_len in /etc/app by os.Setenv.", "PASS --dry-run TO main.go, OR SET max_len IN /etc/app BY os.Setenv."},
		{document.Text, "A well-made and/or 5%off model X1 has {n} parts, e.g. bolts.", "A WELL-MADE AND/OR 5%OFF MODEL X1 HAS {n} PARTS, E.G. BOLTS."},
		{document.Text, "😀 Good 👍🏽 work 🎉. Done! ✨", "😀 GOOD 👍🏽 WORK 🎉. DONE! ✨"},
		{document.Text, "42\n\n\u200b\n", "42\n\n\u200b\n"},
		{document.Markdown, "# Title\n\nRun `go test` *now*.\nThen [read **this**](a_b.md).\n\n```\ncode\n```\n", "# TITLE\n\nRUN `go test` *NOW*.\nTHEN [READ **THIS**](a_b.md).\n\n```\ncode\n```\n"},
		{document.Markdown, "| a | b c |\n|---|---|\n| `x` | [`y`](z) d |\n", "| A | B C |\n|---|---|\n| `x` | [`y`](z) D |\n"},
		{document.Markdown, "So *one. Two* three.[^1] End  \nhere.\n\n[^1]: note\n", "SO *ONE. TWO* THREE.[^1] END  \nHERE.\n\n[^1]: NOTE\n"},
		{document.Markdown, "**Note:** it works[^1] well.\n\n[^1]: x\n", "**NOTE:** IT WORKS[^1] WELL.\n\n[^1]: X\n"},
		{document.HTML, `<p class="a">Use <b translate="no">acme</b> &amp; <a href="x"> win </a>!<script>a.b()</script>`, `<p class="a">USE <b translate="no">acme</b> &amp; <a href="x">WIN</a> !<script>a.b()</script>`},
		{document.HTML, "<p>In 20 m<sup>2</sup> of H<sub>2</sub>O for $9<sup>99</sup>.<sup>1</sup> Go.", "<p>IN 20 M<sup>2</sup> OF H<sub>2</sub>O FOR $9<sup>99</sup>.<sup>1</sup> GO."},
		{document.Text, "You have {n, plural, one {# file} other {# files}} left.", "YOU HAVE {n, plural, one {# file} other {# files}} LEFT."},
		{document.HTML, "<p>a <b>b <i>c</b> d</p><p", "<p>A <b>B <i>C</b> D</p><p"},
	} {
		var pieces []string
		got := translate(t, shouting(), c.text, plumb.Format(c.format), plumb.Stream(func(piece string) { pieces = append(pieces, piece) }))
		if got.Text != c.want || strings.Join(pieces, "") != c.want || len(got.Warnings) > 0 {
			t.Errorf("%q\n got %q, %v\nwant %q", c.text, got.Text, got.Warnings, c.want)
		}
	}
}

// backward writes the words of a sentence in the other order.
func backward(text string) string {
	words := strings.Fields(strings.TrimSuffix(text, "."))
	slices.Reverse(words)
	return strings.Join(words, " ") + "."
}

func TestLinksMoveWithTheirWords(t *testing.T) {
	dictionary := strings.NewReplacer("Read", "Lies", "the", "die", "pricing", "Preis", "page", "Seite", "today", "heute")
	model := &scripted{script: func(text string) string { return backward(dictionary.Replace(text)) }}
	got := translate(t, model, "Read the [pricing page](u) *today* `x`.", plumb.Format(document.Markdown))
	if want := "`x` *heute* [Seite Preis](u) die Lies."; got.Text != want || len(got.Warnings) > 0 {
		t.Errorf("got %q with %v, want %q", got.Text, got.Warnings, want)
	}
}

func TestPlaceholdersThatGoByOrderKeepIt(t *testing.T) {
	model := &scripted{script: backward}
	if got := translate(t, model, "Move %s to %d now."); got.Text != "Move %s to %d now." || warningOf(got.Warnings, plumb.WarnLayout) == "" {
		t.Errorf("got %q with %v", got.Text, got.Warnings)
	}
	if got := translate(t, model, "Move {a} to {b} now."); got.Text != "now {b} to {a} Move." {
		t.Errorf("got %q", got.Text)
	}
}

func TestTranslatedTextIsEscaped(t *testing.T) {
	model := &scripted{script: func(string) string { return "# <b>a</b> & [x](y)" }}
	for _, format := range []document.Format{document.Markdown, document.HTML} {
		got := translate(t, model, "Some harmless text", plumb.Format(format))
		if runs := must(document.Parse(got.Text, format)).Runs; len(runs) != 1 || len(runs[0].Parts) != 1 || runs[0].Text != model.script("") {
			t.Errorf("%v: %q does not read as what the model wrote", format, got.Text)
		}
	}
}

func TestALostPlaceholderIsSearchedForAgain(t *testing.T) {
	marker := regexp.MustCompile(` X\d`)
	for name, script := range map[string]func(string) string{
		"dropped": func(text string) string { return strings.ToUpper(marker.ReplaceAllString(text, "")) },
		"doubled": func(text string) string { return strings.ToUpper(marker.ReplaceAllString(text, "$0$0")) },
	} {
		got := translate(t, &scripted{script: script}, "Hello {name} and welcome.")
		if strings.Count(got.Text, "{name}") != 1 || !strings.Contains(got.Text, "WELCOME") || strings.Contains(got.Text, "X1") {
			t.Errorf("%s: got %q", name, got.Text)
		}
	}
}

func TestAChangedNumberIsSearchedForAgain(t *testing.T) {
	model := &scripted{script: strings.NewReplacer("sold", "verkauft", " 1,234,567", "", "10,000", "10 000").Replace}
	got := translate(t, model, "We sold 1,234,567 books. We sold 10,000 maps.")
	if !regexp.MustCompile(`1.234.567`).MatchString(got.Sentences[0].Text) || got.Sentences[1].Text != "We verkauft 10 000 maps." || len(model.inputs()) != 3 {
		t.Errorf("got %q with %v, from the inputs %q", got.Text, got.Warnings, model.inputs())
	}
}

func TestTagsAndLabelsEndSentences(t *testing.T) {
	model := shouting()
	got := translate(t, model, "<p>{% if a %}Hello!{% endif %}<p><button>Save</button><button>Cancel</button>", plumb.Format(document.HTML))
	want := "<p>{% if a %}HELLO!{% endif %}<p><button>SAVE</button><button>CANCEL</button>"
	if inputs := slices.Sorted(slices.Values(model.inputs())); got.Text != want || !slices.Equal(inputs, []string{"Cancel", "Hello!", "Save"}) {
		t.Errorf("got %q from the inputs %q", got.Text, inputs)
	}
}

func TestDoubtfulTranslationsAreFlagged(t *testing.T) {
	const text = "The harbour will stay closed until the end of the week."
	for says, script := range map[string]func(string) string{
		"is empty":       func(string) string { return "" },
		"repeats itself": func(string) string { return strings.Repeat("zu und ", 99) },
		"far shorter":    func(string) string { return "Zu." },
		"the same":       func(text string) string { return text },
	} {
		// With no byte to pad with or vary by, the second search cannot do better.
		got := translate(t, &scripted{script: script}, text, plumb.Tune(onlyBytesOf(script(text))))
		if !strings.Contains(warningOf(got.Sentences[0].Warnings, plumb.WarnDoubtful), says) || got.Text != text && says != "far shorter" {
			t.Errorf("%s: got %q with %v", says, got.Text, got.Warnings)
		}
	}
}

func TestSentencesArePairedAndTranslatedOnce(t *testing.T) {
	model, text := shouting(), "- Go *on*. Stop &amp; wait.\n- Go *on*.\n"
	var progress []int
	got := translate(t, model, text, plumb.Format(document.Markdown), plumb.Progress(func(done, _ int) { progress = append(progress, done) }))
	var pairs []string
	for _, s := range got.Sentences {
		pairs = append(pairs, fmt.Sprintf("%s|%s|%s|%.2f", text[s.Start:s.End], s.Source, s.Text, s.Confidence))
	}
	want := []string{"Go *on*.|Go on.|GO ON.|0.93", "Stop &amp; wait.|Stop & wait.|STOP & WAIT.|0.88", "Go *on*.|Go on.|GO ON.|0.93"}
	if diff := cmp.Diff(want, pairs); diff != "" || len(model.inputs()) != 2 || progress[len(progress)-1] != len(text) {
		t.Errorf("%s after the inputs %q and progress %v", diff, model.inputs(), progress)
	}
}

func TestALongSentenceIsCutAtAClause(t *testing.T) {
	model := shouting()
	model.maxInput = 60
	clauses := []string{"When the rain stops and the wind has dropped,", "we will walk down to the harbour;", "the boats will be waiting there for us."}
	text := strings.Join(clauses, " ")
	got := translate(t, model, text)
	if inputs := slices.Sorted(slices.Values(model.inputs())); got.Text != strings.ToUpper(text) || !slices.Equal(inputs, slices.Sorted(slices.Values(clauses))) {
		t.Errorf("got %q from the inputs %q", got.Text, inputs)
	}
}

func TestSpacesBetweenSentencesSuitTheScript(t *testing.T) {
	dictionary := map[string]string{"Rain.": "下雨。", "Snow.": "下雪。", "下雨。": "Rain.", "下雪。": "Snow."}
	model := &scripted{script: func(text string) string { return dictionary[text] }}
	for text, want := range map[string]string{"Rain. Snow.": "下雨。下雪。", "下雨。下雪。": "Rain. Snow."} {
		if got := translate(t, model, text).Text; got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestWhatTheModelCannotReadComesThrough(t *testing.T) {
	got := must(captioner().Translate(t.Context(), "A man from Łódź runs ~ fast 😀.\n\n今天下雨了。"))
	for _, want := range []string{"Mann", "Łódź", "~", " 😀", "\n\n今天下雨了。"} {
		if !strings.Contains(got.Text, want) {
			t.Errorf("%q lacks %q", got.Text, want)
		}
	}
	if last := got.Sentences[len(got.Sentences)-1]; warningOf(last.Warnings, plumb.WarnLost) == "" || last.Confidence != 0 {
		t.Errorf("the Chinese has %+v", last)
	}
}

func TestWhatIsKeptStaysAsItWasWritten(t *testing.T) {
	for _, kept := range []string{"Ra\u0302so\u0302", "\u304b\u3099", "今天下雨了。"} {
		got := must(captioner().Translate(t.Context(), "A dog runs. "+kept+"\n\nA man sees "+kept)).Text
		if !strings.Contains(got, ". "+kept+"\n") || strings.Count(got, kept) != 2 {
			t.Errorf("%+q became %+q", kept, got)
		}
	}
}

func TestGlossaryAppliesWhereTheTermOccurs(t *testing.T) {
	glossary := plumb.Glossary(must(plumb.ReadGlossary("terms", strings.NewReader("# animals\ndog\tPudel\tPudels\r\n\nred ball\tØrb\nMan\tHerr\n")))...)
	const text = "A brown Dog runs on the beach. A man plays with a red ball. Two dogs swim."
	free, got := must(captioner().Translate(t.Context(), text)), must(captioner().Translate(t.Context(), text, glossary))
	if s := got.Sentences; !strings.Contains(s[0].Text, "Pudel") || !strings.Contains(s[1].Text, "Ørb") || strings.Contains(s[1].Text, "Herr") || s[2].Text != free.Sentences[2].Text {
		t.Errorf("got %q, and with no glossary %q", got.Text, free.Text)
	}
	for file, says := range map[string]string{
		"a\tb\n\nc,d\n": "line 3", "a\tb\n\tc\n": "line 2", "# only this\n": "no terms",
		"English\tDeutsch\na\tb\n": "line 1: \"English\\tDeutsch\" looks like a header", "en-US\tde\n": "header", "Source term\tTarget term\n": "header",
	} {
		if _, err := plumb.ReadGlossary("terms", strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%q gives %v, want %q", file, err, says)
		}
	}
}

func TestALanguageMayBeATerm(t *testing.T) {
	for _, file := range []string{"German\tDeutsch\n", "English\tEnglisch\n", "source\tQuelle\nit\tes\n"} {
		if terms, err := plumb.ReadGlossary("terms", strings.NewReader(file)); len(terms) != strings.Count(file, "\n") {
			t.Errorf("%q gives %v and %v", file, terms, err)
		}
	}
}

func TestTheLongestTermCountsAndThenTheOneAsWritten(t *testing.T) {
	terms := []plumb.Term{{"new", []string{"Ø1"}}, {"new york", []string{"Ø2"}}, {"New York", []string{"Ø3"}}, {".net", []string{"Ø4"}}}
	for i := range 20_000 {
		terms = append(terms, plumb.Term{Source: fmt.Sprint("new ", i), Targets: []string{"neu"}})
	}
	got := must(captioner().Translate(t.Context(), "New York. NEW YORK. New Yorker.\n\n.NET", plumb.Glossary(terms...))).Text
	if !strings.HasPrefix(got, "Ø3. Ø2. Ø1") || !strings.HasSuffix(got, "\nØ4") {
		t.Errorf("got %q", got)
	}
}

func TestCancelingKeepsTheFinishedParagraphs(t *testing.T) {
	var text strings.Builder
	for i := range 100 {
		fmt.Fprintf(&text, "Paragraph %d.\n\n", i)
	}
	ctx, cancel := context.WithCancel(t.Context())
	got, err := must(plumb.New(shouting())).Translate(ctx, text.String(), plumb.Stream(func(string) { cancel() }))
	if !errors.Is(err, context.Canceled) || !strings.HasSuffix(got.Text, ".") || !strings.HasPrefix(strings.ToUpper(text.String()), got.Text) {
		t.Errorf("got %q and %v", got.Text, err)
	}
}

// skeleton lists the markup of a document, without the order within a run.
func skeleton(text string, format document.Format) (marks []string) {
	for _, run := range must(document.Parse(text, format)).Runs {
		first := len(marks)
		for _, part := range run.Parts {
			if part.Kind == document.Kept || part.Kind == document.Close && format == document.HTML || part.Kind == document.Close && strings.HasPrefix(text[part.Start:], "](") {
				marks = append(marks, strings.Join(strings.Fields(text[part.Start:part.End]), " "))
			}
		}
		slices.Sort(marks[first:])
	}
	return marks
}

func TestTranslateLosesNoCharacter(t *testing.T) {
	pieces := strings.Split("the|Wall|a gate|. |, | | |!|?|(|)|\n|😀|12|{n}|%s|{% x %}|X1|下雨|。|<b>|</b>|<i>|</i>|<a href=u>|</a>|<sup>2</sup>|<code>c</code>|<br>|<!--x-->|<img>|<p>", "|")
	characters := func(html string) string {
		all := []rune(strings.ToUpper(strings.Join(strings.Fields(html), "")))
		slices.Sort(all)
		return strings.ReplaceAll(string(all), ".", "") // backward adds one, and a piece loses it
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range *randomPages {
		var page strings.Builder
		for range rng.IntN(24) {
			page.WriteString(pieces[rng.IntN(len(pieces))])
		}
		model := &scripted{script: []func(string) string{strings.ToUpper, backward}[i%2], maxInput: 40}
		if got := translate(t, model, page.String(), plumb.Format(document.HTML)); characters(got.Text) != characters(page.String()) {
			t.Errorf("%q gives %q", page.String(), got.Text)
		}
	}
}

var randomPages = flag.Int("pages", 400, "how many random pages to translate")

func FuzzTranslate(f *testing.F) {
	for _, seed := range []string{
		"Run `a` and [b *c*. D](e) {f}5 %s %d 😀 g[^1].\nH.\n\n[^1]: i", "<p>a <b> </b><a href=x><img alt=y></a>, <i>b. c</i> <code>d</code>e<br>f",
		"a **(b)** <!-- c --> *!* d \xff e\u0301 下雨。**下雪**。",
	} {
		f.Add(seed, uint8(0))
		f.Add(seed, uint8(1))
		f.Add(seed, uint8(5))
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		format, model := document.Format(choice%3), &scripted{script: backward, maxInput: 40}
		if choice&4 != 0 {
			model.script = strings.ToUpper
		}
		got := translate(t, model, text[:min(len(text), 300)], plumb.Format(format))
		end := 0
		for _, s := range got.Sentences {
			if s.Start < end || s.End < s.Start || s.End > len(text) {
				t.Fatalf("%+v is not the next sentence of %q", s, text)
			}
			end = s.End
		}
		for _, mark := range skeleton(text[:min(len(text), 300)], format) {
			if format == document.HTML && !strings.Contains(strings.Join(strings.Fields(got.Text), " "), mark) {
				t.Fatalf("%q lost %q: %q", text, mark, got.Text)
			}
		}
	})
}

func FuzzReadGlossary(f *testing.F) {
	f.Add("a b\tc\t\"d\"\"\"\n#\n-x-\ty\n", "so a b and -x- too")
	f.Fuzz(func(t *testing.T, file, text string) {
		if terms, err := plumb.ReadGlossary("terms", strings.NewReader(file)); err == nil {
			translate(t, shouting(), text[:min(len(text), 40)], plumb.Glossary(terms[:min(len(terms), 4)]...))
		}
	})
}

// BenchmarkTranslate shows what the library adds to a model's time, and that it grows as the document does.
func BenchmarkTranslate(b *testing.B) {
	for _, size := range []int{100 << 10, 1 << 20} {
		var text strings.Builder
		for i := 0; text.Len() < size; i++ {
			fmt.Fprintf(&text, "A man with %d [dogs](u) walks. He sees %d `cats`.\n\n", i, i)
		}
		b.Run(fmt.Sprint(size>>10, "KB"), func(b *testing.B) {
			for b.Loop() {
				must(must(plumb.New(shouting())).Translate(b.Context(), text.String(), plumb.Format(document.Markdown)))
			}
		})
	}
}
