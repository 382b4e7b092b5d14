package translate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/internal/testkit"
)

func TestOnlyWordsReachTheModel(t *testing.T) {
	for format, cases := range map[document.Format][][2]string{
		document.Text: {
			{"One. Two!\r\n\r\n  1. three\r\n  - four\r\n", "ONE. TWO!\r\n\r\n  1. THREE\r\n  - FOUR\r\n"},
			{"See https://a.example/x_y?l=en#top, or (www.b.example/a_(b)).", "SEE https://a.example/x_y?l=en#top, OR (www.b.example/a_(b))."},
			{"Hi {name}, %s of %(n)d go to me@a.example as {{ x y }} or ${y}.", "HI {name}, %s OF %(n)d GO TO me@a.example AS {{ x y }} OR ${y}."},
			{"Set {size}px for {name}'s {n}-day pass at a.example/{id}/edit.", "SET {size}px FOR {name}'S {n}-DAY PASS AT a.example/{id}/edit."},
			{"The well-made and/or cheap X1 has {n} parts, e.g. bolts.", "THE WELL-MADE AND/OR CHEAP X1 HAS {n} PARTS, E.G. BOLTS."},
			{"😀 Good 👍🏽 work 🎉. Done! ✨", "😀 GOOD 👍🏽 WORK 🎉. DONE! ✨"},
			{"It ended early.[1] It was late.² So we left.", "IT ENDED EARLY.[1] IT WAS LATE.² SO WE LEFT."},
			{"Run <code>rm old data</code> for <name> or <b>all <i>of</i> us</b>.", "RUN <code>rm old data</code> FOR <name> OR <b>ALL <i>OF</i> US</b>."},
			{"42\n\n\u200b\n", "42\n\n\u200b\n"},
		},
		document.Markdown: {
			{"# Title\n\nRun `go test` *now*.\nThen [read **this**](a_b.md).\n\n```\ncode\n```\n", "# TITLE\n\nRUN `go test` *NOW*.\nTHEN [READ **THIS**](a_b.md).\n\n```\ncode\n```\n"},
			{"| one | two cats |\n|---|---|\n| `x` | [`y`](z) dogs |\n", "| ONE | TWO CATS |\n|---|---|\n| `x` | [`y`](z) DOGS |\n"},
			{"So *one. Two* three.[^1] End  \nhere.\n\n[^1]: note\n", "SO *ONE. TWO* THREE.[^1] END  \nHERE.\n\n[^1]: NOTE\n"},
			{"**Note:** the [Go](u)-based one works[^1] well.\n\n[^1]: yes\n", "**NOTE:** THE [GO](u)-BASED ONE WORKS[^1] WELL.\n\n[^1]: YES\n"},
		},
		document.HTML: {
			{`<p>Use <b translate="no">acme</b> &amp; <a href="x"> win </a>!<script>a.b()</script>`, `<p>USE <b translate="no">acme</b> &amp; <a href="x">WIN</a> !<script>a.b()</script>`},
			{"<p>In 20 m<sup>2</sup> of H<sub>2</sub>O for $9<sup>99</sup>.<sup>1</sup> Go.", "<p>IN 20 m<sup>2</sup> OF H<sub>2</sub>O FOR $9<sup>99</sup>.<sup>1</sup> GO."},
			{"<p>an <b>old <i>cat</b> sat <img src=x> down</p><p", "<p>AN <b>OLD <i>CAT</b> SAT <img src=x> DOWN</p><p"},
			{"<p>{n, plural, =0 {<b>no</b> cats} other {# cats}}</p>", "<p>{n, plural, =0 {<b>NO</b> CATS} other {# CATS}}</p>"},
		},
		document.JSON: {
			{`["{n, plural,\n one {# cat}\n other {{g, select, a {her cats} other {cats}}}\n}"]`, `["{n, plural,\n one {# CAT}\n other {{g, select, a {HER CATS} other {CATS}}}\n}"]`},
		},
	} {
		for _, c := range cases {
			var streamed strings.Builder
			opts := Options{Stream: func(piece string) { streamed.WriteString(piece) }}
			got := translateWith(t, shouting(), Source{Text: c[0], Format: format}, opts)
			if got.Text != c[1] || streamed.String() != c[1] || got.warnings() != "" {
				t.Errorf("%q\n got %q\nwant %q\n%s", c[0], got.Text, c[1], got.warnings())
			}
		}
	}
}

func TestWhatTheModelIsShown(t *testing.T) {
	for text, want := range map[string][]string{
		"<p>{% if a %}Hello!{% endif %}<p><button>Save</button><button>Cancel</button>": {"Hello!", "Save", "Cancel"},
		"<p><a href=a>Home</a> | <a href=b>Help</a>":                                    {"Home", "Help"},
		"<p><a href=a>Docs</a> • <a href=b>Blog</a> · 5 posts":                          {"Docs", "Blog", "5 posts"},
		"<p>It is 2 · 3 in kg · m.":                                                     {"It is 2 · 3 in kg · m."},
		"<p>{a} added {n, plural, one {a photo} other {# photos}} today.":               {"X1 added X2 today.", "a photo", "17 photos"},
		"<p>{n, plural, one {# cat} other {# cats, %d of them 17}}":                     {"1 cat", "18 cats, 19 of them 17"},
		"<p>Good😀work by the X1 team of {name}, 5 &lt; x.":                              {"Good work by the X1 team of Y1, Y2."},
	} {
		model := shouting()
		translate(t, model, document.HTML, text)
		if diff := cmp.Diff(want, model.inputs()); diff != "" {
			t.Errorf("%s:\n%s", text, diff)
		}
	}
}

func TestLabelsOfProgramsAndForms(t *testing.T) {
	dictionary := strings.NewReplacer("Open", "Öffnen", "Exit", "Beenden", "Save As", "Speichern als", "Name", "Titel",
		"Use", "Nimm", "Docs", "Hilfe", "very old", "uralt", "user", "Nutzer", "blank", "leer", "Print", "Drucke")
	for text, want := range map[string]string{
		"_Open":                    "_Öffnen",
		"E&xit":                    "&Beenden",
		"Save &As...":              "Speichern &als...",
		"Sa_ve As {name}":          "_Speichern als {name}",
		"Pri&nt {n}":               "&Drucke {n}",
		"Use user_name":            "Nimm user_name",
		"Use _blank":               "Nimm _blank",
		"Use R&D":                  "Nimm R&D",
		"Use &copy;":               "Nimm &copy;",
		"Use a.b?x&user=1":         "Nimm a.b?x&user=1",
		"Use [user] [y/N]":         "Nimm [user] [y/N]",
		"[Open]":                   "[Öffnen]",
		"  -u      Use it":         "  -u      Nimm it",
		"Name      Docs":           "Titel      Hilfe",
		"MMM Do, yyyy":             "MMM Do, yyyy",
		"h:mm a":                   "h:mm a",
		"Use MMM":                  "Nimm MMM",
		"{0} No user|[1,*] Use :n": "{0} No Nutzer|[1,*] Nimm :n",
		"Use user|blank now":       "Nimm user|blank now",
		"Name*":                    "Titel*",
		"Use user.*":               "Nimm user.*",
		"Use ==very old==.":        "Nimm ==uralt==.",
		"Use ^^very old^^.":        "Nimm ^^uralt^^.",
		"Use a==user==Name.":       "Nimm a==user==Name.",
	} {
		got := translate(t, writing(dictionary.Replace), document.JSON, `["`+text+`"]`)
		if got.Text != `["`+want+`"]` || got.warnings() != "" {
			t.Errorf("%s became %s, want %s\n%s", text, got.Text, want, got.warnings())
		}
	}
}

func TestMarkupMovesWithItsWords(t *testing.T) {
	dictionary := strings.NewReplacer("Read", "Lies", "the", "die", "pricing", "Preis", "page", "Seite", "today", "heute")
	model := writing(func(text string) string { return backward(dictionary.Replace(text)) })
	for text, want := range map[string]string{
		"Read the [pricing page](u) *today* `x`.": "`x` *heute* [Seite Preis](u) die Lies.",
		"Read <0>the page</0> {when}.":            "{when} <0>Seite die</0> Lies.",
	} {
		if got := translate(t, model, document.Markdown, text); got.Text != want || got.warnings() != "" {
			t.Errorf("got %q, want %q\n%s", got.Text, want, got.warnings())
		}
	}
}

func TestALinkIsNotDrawnToALikeWord(t *testing.T) {
	dictionary := strings.NewReplacer("colour setting", "Farbeinstellung", `"colour" setting`, `"Farb"-Einstellung`,
		"colour", "Farbe", "To choose the", "Zur Wahl der", "of the site, use the", "der Seite dient die")
	got := translate(t, writing(dictionary.Replace), document.Markdown, "To choose the colour of the site, use the [colour](u) setting.")
	if want := "Zur Wahl der Farbe der Seite dient die [Farbeinstellung](u)."; got.Text != want {
		t.Errorf("got %q, want %q", got.Text, want)
	}
}

func TestPlaceholdersThatGoByOrderKeepIt(t *testing.T) {
	model := writing(func(text string) string { return backward(strings.ToUpper(text)) })
	got := translate(t, model, document.Text, "Move %s to %d now.")
	if got.Text != "MOVE %s TO %d NOW." || !strings.Contains(got.warnings(), "piece by piece") {
		t.Errorf("got %q\n%s", got.Text, got.warnings())
	}
	if got := translate(t, model, document.Text, "Move {a} to {b} now."); got.Text != "NOW {b} TO {a} MOVE." {
		t.Errorf("got %q", got.Text)
	}
}

func TestNewWordsDoNotAlterWhatIsKept(t *testing.T) {
	for _, c := range []struct{ source, answer, want string }{
		{"See the page https://a.example now.", "Sieh die X1-Seite.", "Sieh die https://a.example Seite."},
		{"See https://a.example now.", "请看X1吧。", "请看https://a.example 吧。"},
		{"Open the {item} now.", "Ouvrez l'X1.", "Ouvrez l’{item}."},
		{"Next page", "Nächste&#160;Seite.", "Nächste Seite"},
	} {
		got := translate(t, writing(func(string) string { return c.answer }), document.Text, c.source)
		if got.Text != c.want {
			t.Errorf("got %q, want %q", got.Text, c.want)
		}
	}
}

func TestAFlawIsSearchedAgainst(t *testing.T) {
	const long = "The harbour will stay closed until the end of the week."
	for _, c := range []struct {
		source, first string
		again         Request // less its Text and Previous
		second, want  string
		ifStill       string // the warning if the second answer is as the first
		isUsed        bool   // whether that answer is used all the same
	}{
		{
			"There are 12 dogs and 3 cats.", "Da sind fünf Hunde und 3 Katzen.", Request{Fault: Wrong, Require: [][]string{{" 12"}, {" 3"}}},
			"Da sind 12 Hunde und 3 Katzen.", "", "lacks the number 12, so the source stands", false,
		},
		{
			"It costs $1,250.", "Es kostet 1.205 $.", Request{Fault: Wrong, Require: [][]string{{" 1,250", "1,250", " 1.250", "1.250", " 1 250", "1 250"}}},
			"Es kostet 1.250 $.", "", "lacks the number 1,250", false,
		},
		{"See the list.", "Siehe [[Liste]].", Request{Fault: Wrong}, "Siehe die Liste.", "", `has a "["`, false},
		{
			"Use 5 percent. %s", "Nimm 5 % davon.", Request{Fault: Wrong}, "Nimm 5 Prozent.", "Nimm 5 Prozent. %s", `has a "%"`, false,
		},
		{"Adding Your Posts", "Adding your posts", Request{Fault: Wrong}, "Beiträge anlegen", "", "the same as its source", true},
		{long, "", Request{Fault: TooShort}, "Der Hafen bleibt bis zum Wochenende zu.", "", "is empty", false},
		{long, "Zu.", Request{Fault: TooShort}, "Der Hafen bleibt bis zum Wochenende zu.", "", "far shorter", true},
		{long, strings.Repeat("zu und ", 20) + "zu", Request{Fault: TooLong}, "Der Hafen bleibt bis zum Wochenende zu.", "", "repeats itself", false},
	} {
		model := &madeUp{answer: func(r Request) string {
			if r.Fault == NoFault {
				return c.first
			}
			return c.second
		}}
		if c.want == "" {
			c.want = c.second
		}
		if got := translate(t, model, document.Text, c.source); got.Text != c.want || got.warnings() != "" {
			t.Errorf("got %q, want %q\n%s", got.Text, c.want, got.warnings())
			continue
		}
		c.again.Text, c.again.Previous = model.calls[0][0].Text, c.first
		if diff := cmp.Diff([]Request{c.again}, model.calls[1]); diff != "" {
			t.Errorf("%q is searched again so:\n%s", c.source, diff)
		}
		got := translate(t, writing(func(string) string { return c.first }), document.Text, c.source)
		if c.isUsed && got.Text != c.first || !c.isUsed && got.Text != c.source || !strings.Contains(got.warnings(), c.ifStill) {
			t.Errorf("%q, always answered with %q, gives %q\n%s", c.source, c.first, got.Text, got.warnings())
		}
	}
}

func TestTheRightNumberMustReplaceTheWrongOne(t *testing.T) {
	model := &madeUp{answer: func(r Request) string { return "Nummer 208" + strings.Join(slices.Concat(r.Require...), "") }}
	if got := translate(t, model, document.Text, "Number 250"); got.Text != "Number 250" || got.warnings() == "" {
		t.Errorf("got %q\n%s", got.Text, got.warnings())
	}
}

func TestALostMarkerLeadsPieceByPiece(t *testing.T) {
	marker := regexp.MustCompile(` X\d`)
	for _, replacement := range []string{"", "$0$0", "${0}7", "${0}s"} {
		model := writing(func(text string) string { return strings.ToUpper(marker.ReplaceAllString(text, replacement)) })
		got := translate(t, model, document.Text, "Hello {name} and welcome.")
		if got.Text != "HELLO {name} AND WELCOME." || !strings.Contains(got.warnings(), "piece by piece") {
			t.Errorf("%q: got %q\n%s", replacement, got.Text, got.warnings())
		}
	}
}

func TestALinkDoesNotCutANumber(t *testing.T) {
	got := translate(t, writing(func(string) string { return "Um 10:30 fährt 30 ab." }), document.HTML, "At 10:<b>30</b>😀 the 30 leaves.")
	if !strings.Contains(got.Text, "10:30") {
		t.Errorf("got %q", got.Text)
	}
}

func TestOnlyTheSentenceThatBreaksTheStructureIsRedone(t *testing.T) {
	// The document keeps its line ends in their order, which a translation that exchanges the braces does not.
	model := writing(func(text string) string { return backward(strings.ToUpper(text)) })
	got := translate(t, model, document.JSON, `["One cat. Two dogs. Take {a\nb} and {c\nd} now. Three mice."]`)
	want := `["CAT ONE. DOGS TWO. TAKE {a\nb} AND {c\nd} NOW. MICE THREE."]`
	if got.Text != want || len(got.Sentences[2].Warnings) != 1 || strings.Contains(got.warnings(), "\n") {
		t.Errorf("got %s\n%s", got.Text, got.warnings())
	}
}

func TestASentenceThatStillBreaksTheStructureStays(t *testing.T) {
	tr := &translator{model: shouting(), replies: replies{known: map[string]*Reply{}}}
	p := tr.readPassage(t.Context(), &job{doc: testkit.Must(document.Parse("Go on. Run `ls` now.", document.Markdown))}, 0)
	if err := tr.translateSentences(t.Context(), p.sentences); err != nil {
		t.Fatal(err)
	}
	p.sentences[1].outcome.pieces = []piece{newWords("WITHOUT THE CODE.")}
	p.rejectDamaging()
	got := Translation{Sentences: p.report()}
	if textOf(p.parts()) != "GO ON. Run ls now." || !strings.Contains(got.warnings(), damagesMarkup) {
		t.Errorf("got %q\n%s", textOf(p.parts()), got.warnings())
	}
}

func TestSentencesArePairedAndTranslatedOnce(t *testing.T) {
	const text = "- Go *on*. Stop &amp; wait.\n- Go *on*.\n"
	model := shouting()
	var pairs []string
	for _, s := range translate(t, model, document.Markdown, text).Sentences {
		pairs = append(pairs, fmt.Sprintf("%s|%s|%s|%.1f", text[s.Start:s.End], s.Source, s.Text, s.Confidence))
	}
	want := []string{"Go *on*.|Go on.|GO ON.|0.5", "Stop &amp; wait.|Stop & wait.|STOP & WAIT.|0.5", "Go *on*.|Go on.|GO ON.|0.5"}
	if diff := cmp.Diff(want, pairs); diff != "" || model.answered != 2 {
		t.Errorf("after %d answers:\n%s", model.answered, diff)
	}
}

func TestALongSentenceIsCutAtAClause(t *testing.T) {
	model := shouting()
	model.longest = 50
	clauses := []string{"When the rain stops and the wind has dropped,", "we will walk down to the harbour;", "the boats will be waiting there for us."}
	text := strings.Join(clauses, " ")
	if got := translate(t, model, document.Text, text); got.Text != strings.ToUpper(text) || !slices.Equal(model.inputs(), clauses) {
		t.Errorf("got %q from the inputs %q", got.Text, model.inputs())
	}
}

func TestSpacesBetweenSentencesSuitTheScript(t *testing.T) {
	model := writing(strings.NewReplacer("Rain.", "下雨。", "Snow.", "下雪。", "下雨。", "Rain.", "下雪。", "Snow.").Replace)
	for text, want := range map[string]string{
		"Rain. Snow.": "下雨。下雪。", "下雨。下雪。": "Rain. Snow.", "<b>下雨。</b><i>下雪。</i>": "<b>Rain.</b> <i>Snow.</i>",
	} {
		if got := translate(t, model, document.HTML, text).Text; got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestWhatTheModelCannotReadComesThrough(t *testing.T) {
	model := shouting()
	model.unreadable = "źô£下雨。"
	got := translate(t, model, document.Text, "Men of Łódź pay £5 to Raso\u0302.\n\n下雨。")
	if got.Text != "MEN OF Łódź PAY £5 TO Raso\u0302.\n\n下雨。" || strings.Count(got.warnings(), "lost: ") != 2 {
		t.Errorf("got %q\n%s", got.Text, got.warnings())
	}
}

func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestAnInterruptLosesNoSentence(t *testing.T) {
	const total, finished = 40, 11
	for _, format := range []string{"Line %d is here.\n\n", "Line %d is here. "} {
		source := Source{Text: numbered(format, total)}
		ctx, cancel := context.WithCancel(t.Context())
		model := &madeUp{}
		model.answer = func(r Request) string {
			if model.answered == finished {
				cancel()
			}
			return strings.ToUpper(r.Text)
		}
		var journal bytes.Buffer
		var streamed strings.Builder
		opts := Options{Journal: &journal, Stream: func(piece string) { streamed.WriteString(piece) }}
		var got Translation
		var err error
		for got, err = range All(ctx, model, []Source{source}, opts) {
			continue
		}
		if !errors.Is(err, context.Canceled) || len(got.Sentences) != finished || streamed.String() != got.Text ||
			!strings.HasPrefix(got.Text, strings.TrimSpace(strings.ToUpper(numbered(format, finished)))) {
			t.Errorf("got %v and %d sentences in %q, having streamed %q", err, len(got.Sentences), got.Text, streamed.String())
		}

		journal.Truncate(journal.Len() - 9) // as a crash would
		model = shouting()
		got = translateWith(t, model, source, Options{Journal: &journal})
		if got.Text != strings.ToUpper(source.Text) || model.answered != total-finished+1 {
			t.Errorf("going on takes %d answers, and gives %q", model.answered, got.Text)
		}
	}
}

func TestAnInterruptYieldsTheDocumentsThatAreWhole(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	model := writing(func(text string) string {
		if text == "Two." {
			cancel()
		}
		return strings.ToUpper(text)
	})
	var got []string
	for translation, err := range All(ctx, model, []Source{{Skip: true}, {Text: "One."}, {Text: "Two. Three."}, {Text: "Four."}}, Options{}) {
		got = append(got, fmt.Sprintf("%s|%v", translation.Text, err))
	}
	if diff := cmp.Diff([]string{"|<nil>", "ONE.|<nil>", "TWO. Three.|context canceled"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestASavedJournalServesItsOwnLanguages(t *testing.T) {
	const saved = `{"version":1,"languages":">de","request":{"text":"Good day."},"reply":{"text":"Guten Tag.","confidence":0.9}}`
	for to, want := range map[string]string{"de": "Guten Tag.", "fr": "GOOD DAY."} {
		opts := Options{To: to, Journal: bytes.NewBufferString(saved + "\n")}
		if got := translateWith(t, shouting(), Source{Text: "Good day."}, opts); got.Text != want {
			t.Errorf("into %s: got %q, want %q", to, got.Text, want)
		}
	}
	for _, err := range All(t.Context(), shouting(), []Source{{Text: "Hi."}}, Options{Journal: bytes.NewBufferString("Dear Ann\n")}) {
		testkit.WantError(t, err, "journal")
	}
}

func TestDocumentsShareTheirBatches(t *testing.T) {
	model := shouting()
	sources := []Source{
		{Text: "One cat. The end."},
		{Text: `{"a": `, Format: document.JSON},
		{Text: "Done before.", Skip: true},
		{},
		{Text: "<p>Two cats. The end.", Format: document.HTML},
	}
	var got []string
	for translation, err := range All(t.Context(), model, sources, Options{}) {
		got = append(got, fmt.Sprintf("%s|%t", translation.Text, err != nil))
	}
	want := []string{"ONE CAT. THE END.|false", "|true", "|false", "|false", "<p>TWO CATS. THE END.|false"}
	if diff := cmp.Diff(want, got); diff != "" || len(model.calls) != 1 || model.answered != 3 {
		t.Errorf("after the calls %v:\n%s", model.calls, diff)
	}
}

func TestLinksFromOtherPagesReachTheirHeadings(t *testing.T) {
	sources := []Source{
		{Text: "## Install the pump\n\n## Clean the pump\n", Format: document.Markdown},
		{Text: "See [here](a.md#install-the-pump).", Format: document.Markdown, Skip: true},
	}
	var pages []string
	for translation, err := range All(t.Context(), writing(backward), sources, Options{}) {
		pages = append(pages, testkit.Must(translation, err).Text)
	}
	if page := pages[0]; !strings.Contains(page, "pump the Install") || !strings.Contains(page, "install-the-pump") {
		t.Errorf("got %q", page)
	}
}

func TestALongDocumentStreamsAsItGoes(t *testing.T) {
	source := Source{Text: numbered("Line %d is here.\n\n", 200)}
	model := shouting()
	var answeredAt, progress []int
	translateWith(t, model, source, Options{
		Stream:   func(string) { answeredAt = append(answeredAt, model.answered) },
		Progress: func(done, _ int) { progress = append(progress, done) },
	})
	if len(answeredAt) < 10 || answeredAt[0] != firstWindow || !slices.IsSorted(progress) || slices.Max(progress) != len(source.Text) {
		t.Errorf("output came after %v answers, and the progress was %v", answeredAt, progress)
	}
}

func TestLanguageTag(t *testing.T) {
	for code, want := range map[string]string{
		"de": "de", "pt-BR": "pt-BR", "deu_Latn": "de", "zho_Hant": "zh-Hant", "fr_XX": "fr", "": "", "no such": "",
	} {
		if got := languageTag(code); got != want {
			t.Errorf("%q gives %q, want %q", code, got, want)
		}
	}
}

// BenchmarkTranslate shows what the package adds to a model's time, and that it grows as the document does.
func BenchmarkTranslate(b *testing.B) {
	for name, format := range map[string]string{
		"paragraphs":    "A man with %d [dogs](u) walks. He sees %[1]d `cats`.\n\n",
		"one paragraph": "A man with %d [dogs](u) walks. He sees %[1]d `cats`. ",
	} {
		for _, n := range []int{2_000, 20_000} {
			source := Source{Text: numbered(format, n), Format: document.Markdown}
			b.Run(fmt.Sprintf("%s/%dKB", name, len(source.Text)>>10), func(b *testing.B) {
				b.SetBytes(int64(len(source.Text)))
				for b.Loop() {
					translateWith(b, shouting(), source, Options{Batch: 64, Stream: func(string) {}})
				}
			})
		}
	}
}
