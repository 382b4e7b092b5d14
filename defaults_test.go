package plumb_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/beam"
)

func TestSamplesAreNewUnlessSeeded(t *testing.T) {
	sample := func(seed uint64) plumb.Result {
		return must(captioner().Generate(t.Context(), "A man rides a bike.", plumb.Sample(beam.Sampling{Seed: seed, Temperature: 3})))
	}
	first, second := sample(0), sample(0)
	if first.Text == second.Text || first.Seed == second.Seed || first.Seed == 0 {
		t.Errorf("got %q by seed %d, and %q by seed %d", first.Text, first.Seed, second.Text, second.Seed)
	}
	if again := sample(first.Seed); again.Text != first.Text || again.Seed != first.Seed {
		t.Errorf("seed %d gave %q, and then %q", first.Seed, first.Text, again.Text)
	}
	if searched := must(captioner().Generate(t.Context(), "A man.")); searched.Seed != 0 {
		t.Errorf("a search has the seed %d", searched.Seed)
	}
}

func TestATranslatorIsGivenEachSentence(t *testing.T) {
	g := captioner()
	sentences := []string{"A dog runs.", "Two men cook.", "A girl jumps.", "A woman sings.", "A boy swims.", "A man sleeps."}
	var outputs []string
	logProb := 0.0
	for _, sentence := range sentences {
		r := must(g.Generate(t.Context(), sentence))
		outputs = append(outputs, r.Text)
		logProb += r.LogProb
	}
	join := func(lines []string) string {
		return strings.Join(lines[:3], " ") + "\n\n" + strings.Join(lines[3:], " ")
	}
	text, want := join(sentences), join(outputs)

	var streamed strings.Builder
	got := must(g.Generate(t.Context(), text, plumb.Stream(func(piece string) { streamed.WriteString(piece) })))
	if got.Text != want || streamed.String() != want || math.Abs(got.LogProb-logProb) > 1e-9 || len(got.Warnings) > 0 {
		t.Errorf("got %q, streamed as %q, with %v and %v; want %q with %v", got.Text, &streamed, got.LogProb, got.Warnings, want, logProb)
	}
	var all []string
	for r, err := range g.GenerateAll(t.Context(), slices.Values([]string{sentences[1], text, "", text})) {
		all = append(all, must(r, err).Text)
	}
	if !slices.Equal(all, []string{outputs[1], want, "", want}) {
		t.Errorf("GenerateAll gives %q", all)
	}

	two := "A woman sings. A dog runs on the beach."
	if got := must(g.Generate(t.Context(), two, plumb.NBest(3))); len(got.Alternatives) != 2 || got.Alternatives[0].Text == got.Text || got.Share >= 1 {
		t.Errorf("NBest gives %+v", got)
	}
	if got := must(g.Generate(t.Context(), two, plumb.Start("Die"))).Text; !strings.HasPrefix(got, "Die Frau") || !strings.Contains(got, ". Ein Hund") {
		t.Errorf("Start gives %q", got)
	}
	if got := must(g.Generate(t.Context(), two, plumb.Require("läuft"))).Text; !strings.HasPrefix(got, "Eine Frau singt. ") || strings.Count(got, "läuft") != 1 {
		t.Errorf("Require gives %q", got)
	}
	if got := must(g.Generate(t.Context(), two, plumb.StopAt(" singt"))); got.Text != "Eine Frau" || got.End != plumb.EndStop {
		t.Errorf("StopAt gives %q, ended by %v", got.Text, got.End)
	}
}

func TestAPrefixAloneIsToldOfOmittedSentences(t *testing.T) {
	g := must(plumb.New(&scripted{script: func(string) string { return "Eins." }}, plumb.Prefix("translate: ")))
	if got := must(g.Generate(t.Context(), "One dog. Two dogs.")); warningOf(got.Warnings, plumb.WarnOmitted) == "" {
		t.Errorf("got %q with no warning", got.Text)
	}
}

func TestABanIsOfAWholeWord(t *testing.T) {
	g := must(plumb.New(&scripted{script: func(input string) string { return input }}))
	for _, width := range []int{1, 3} {
		generate := func(text string) plumb.Result {
			return must(g.Generate(t.Context(), text, plumb.Ban("Auto", "New York"), plumb.Width(width), plumb.MaxLen(40)))
		}
		for _, text := range []string{"Die Autobahn.", "Autos", "RennAuto", "auto", "New Yorker"} {
			free := must(g.Generate(t.Context(), text, plumb.Width(width)))
			if got := generate(text); got.Text != text || got.LogProb != free.LogProb {
				t.Errorf("at width %d, %q becomes %q with %v, want %v", width, text, got.Text, got.LogProb, free.LogProb)
			}
		}
		for _, text := range []string{"Auto", "Das Auto.", "(Auto) ist", "in New York"} {
			if got := generate(text); got.Text == text || len(got.Warnings) > 0 && got.End != plumb.EndLength {
				t.Errorf("at width %d, %q becomes %q with %v", width, text, got.Text, got.Warnings)
			}
		}
	}
	if got := must(g.Generate(t.Context(), "Auto", plumb.Ban("Auto"), plumb.Choices("Auto", "Autobahn"))); got.Text != "Autobahn" || got.Share != 1 {
		t.Errorf("among choices: got %q with the share %v", got.Text, got.Share)
	}
	// The rectifier would leave only the banned token.
	if got := must(g.Generate(t.Context(), "Auto", plumb.Ban("Auto"), plumb.Delta(0.1), plumb.MaxLen(9))); got.Text == "Auto" {
		t.Errorf("when rectified: got %q", got.Text)
	}
}

func TestABanDoesNotInventALongerWord(t *testing.T) {
	for _, width := range []int{1, 4} {
		got := must(captioner().Generate(t.Context(), "A man plays football on a football field.", plumb.Ban("Mann", "Football"), plumb.Width(width))).Text
		if strings.Contains(got, "Mann") || !strings.Contains(got, "Footballfeld") && !strings.Contains(got, "Fußball") {
			t.Errorf("at width %d: got %q", width, got)
		}
	}
}

func TestShareIsOfAllTheChoices(t *testing.T) {
	var many []string
	for _, who := range []string{"Ein Hund", "Der Hund", "Ein Mann", "Eine Frau", "Ein Hund dort", "Hunde"} {
		for _, does := range []string{"rennt", "läuft", "rennt herum", "schläft", "läuft weg"} {
			for _, where := range []string{".", " am Strand.", " im Gras.", "!"} {
				many = append(many, fmt.Sprint(who, " ", does, where))
			}
		}
	}
	const text = "A dog runs."
	for _, g := range []*plumb.Generator{captioner(), must(plumb.Open(t.Context(), "lm/testdata/gpt2"))} {
		for _, choices := range [][]string{{"Ein Hund rennt.", "Ein Hund läuft.", "Eine Frau kocht."}, many} {
			ranked := must(g.Rank(t.Context(), text, choices))
			want := map[string]float64{}
			for _, r := range append(ranked.Alternatives, ranked) {
				want[r.Text] = r.Share
			}
			if got := must(g.Generate(t.Context(), text, plumb.Choices(choices...), plumb.Width(1))); got.Text != ranked.Text {
				t.Errorf("of %d choices got %q, want the likeliest, %q", len(choices), got.Text, ranked.Text)
			}
			for _, option := range []plumb.Option{plumb.Width(1), plumb.NBest(3), plumb.Sample(beam.Sampling{Seed: 1})} {
				got := must(g.Generate(t.Context(), text, plumb.Choices(choices...), option))
				if math.Abs(got.Share-want[got.Text]) > 2e-3 || math.Abs(got.Coverage/ranked.Coverage-1) > 2e-3 {
					t.Errorf("of %d choices %q has %v of %v, want %v of %v", len(choices), got.Text, got.Share, got.Coverage, want[got.Text], ranked.Coverage)
				}
			}
		}
	}
}

func TestCoverageShowsLabelsThatTheModelWouldNotWrite(t *testing.T) {
	got := must(captioner().Rank(t.Context(), "A dog runs.", []string{"Kirche", "Ein Auto"}))
	if sum := got.Confidence + got.Alternatives[0].Confidence; got.Coverage > 1e-4 || math.Abs(got.Coverage/sum-1) > 1e-9 || got.Share < 0.5 {
		t.Errorf("got the share %v of %v, want that to be %v", got.Share, got.Coverage, sum)
	}
}

func TestAnEmptyOutputNamesItsRemedy(t *testing.T) {
	const text = "A woman with a blue umbrella waits at a bus stop in the rain while several people with shopping bags walk past her."
	smoothed := must(captioner().Generate(t.Context(), text, plumb.Width(50), plumb.LengthPenalty(0)))
	silent := func(string) string { return "" }
	greedy := must(must(plumb.New(&scripted{script: silent})).Generate(t.Context(), text))
	chatty := must(must(plumb.New(described{&scripted{script: silent}, func(info *plumb.ModelInfo) {
		info.DecoderOnly = true
		info.Chat = func([]plumb.Message) ([]int, error) { return []int{1}, nil }
	}})).Generate(t.Context(), text))
	for remedy, got := range map[string]plumb.Result{"AutoDelta": smoothed, "MinLen": greedy, "Chat": chatty} {
		if got.Text != "" || !strings.Contains(warningOf(got.Warnings, plumb.WarnEmpty), remedy) {
			t.Errorf("got %q with %v, want a warning that names %s", got.Text, got.Warnings, remedy)
		}
	}
}

func TestAMinimumThatCannotBeMetIsRefused(t *testing.T) {
	_, err := captioner().Generate(t.Context(), "A dog.", plumb.MinLen(1000), plumb.MaxLen(2000))
	if !errors.Is(err, plumb.ErrOption) || !strings.Contains(err.Error(), "model's limit") {
		t.Errorf("got %v", err)
	}
	g := must(plumb.New(described{&scripted{script: strings.ToUpper, maxInput: 20}, func(info *plumb.ModelInfo) { info.DecoderOnly = true }}))
	if _, err := g.Generate(t.Context(), "fifteen letters", plumb.MinLen(6)); !errors.Is(err, plumb.ErrTooLong) {
		t.Errorf("with room for 5 tokens: got %v", err)
	}
	if got := must(g.Generate(t.Context(), "fifteen letters")); !strings.Contains(warningOf(got.Warnings, plumb.WarnCutOff), "model's limit of 5") {
		t.Errorf("got %q with %v", got.Text, got.Warnings)
	}
}

func TestATranslationThatLeavesSomethingOutIsSearchedAgain(t *testing.T) {
	const text = "There are 12 dogs on the street."
	g := must(plumb.OpenFS(t.Context(), withFile("examples/debias/model", "tokenizer_config.json", `{"source_lang": "en", "target_lang": "de"}`)))
	if got := must(g.Generate(t.Context(), text)); strings.Contains(got.Text, "12") || !strings.Contains(warningOf(got.Warnings, plumb.WarnDoubtful), "12") {
		t.Errorf("the model's own search gives %q with %v", got.Text, got.Warnings)
	}
	want := must(g.Translate(t.Context(), text)).Text
	if got := must(g.Generate(t.Context(), text, plumb.To("de"))); got.Text != want || !strings.Contains(got.Text, "12") || len(got.Warnings) > 0 {
		t.Errorf("got %q with %v, want %q", got.Text, got.Warnings, want)
	}
}

func TestABanLeavesAPatternItsOtherWays(t *testing.T) {
	g := must(plumb.New(&scripted{script: func(input string) string { return input }}))
	if got := must(g.Generate(t.Context(), "New York", plumb.Ban("New York"), plumb.Regexp("New York|Boston"))); got.Text != "Boston" {
		t.Errorf("got %q", got.Text)
	}
}

func TestAWideBeamSettlesAsANarrowOneDoes(t *testing.T) {
	for _, width := range []int{63, 64, 200} {
		got := must(captioner().Generate(t.Context(), "The house is small.", plumb.Width(width), plumb.LengthPenalty(0),
			plumb.Tune(func(o *beam.Options) { o.Stop = beam.StopSafe })))
		if got.Reason != beam.Settled {
			t.Errorf("at width %d the search is %v", width, got.Reason)
		}
	}
}
