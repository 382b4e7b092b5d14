package plumb_test

import (
	"context"
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/seq2seq"
)

func TestGenerateEqualsTheSearchOverTokens(t *testing.T) {
	const text = "Who left the gate open?"
	for _, family := range []string{"t5", "bart", "marian"} {
		model := must(seq2seq.Load("seq2seq/testdata/"+family, seq2seq.Options{}))
		opts := model.SearchOptions()
		opts.Width, opts.NBest = 3, 2
		scorer := debias.New(0.5 / float64(model.VocabSize())).Wrap(must(model.Scorer(model.Encode("task: " + text))))
		want := must(beam.Search(t.Context(), scorer, model.Prompt(), opts)).Hypotheses

		g := must(plumb.OpenFS(t.Context(), os.DirFS("seq2seq/testdata/"+family), plumb.Prefix("task: "), plumb.Width(9)))
		got := must(g.Generate(t.Context(), text, plumb.Width(3), plumb.NBest(2), plumb.DeltaPerVocab(0.5)))
		for i, r := range append([]plumb.Result{got}, got.Alternatives...) {
			if !slices.Equal(r.Tokens, want[i].Tokens) || r.Text != model.Decode(want[i].Tokens) || r.Confidence != math.Exp(want[i].LogProb) {
				t.Errorf("%s, output %d: got %q %v, want %v", family, i, r.Text, r.Tokens, want[i].Tokens)
			}
		}
	}
}

func TestWordsAndTheirConfidence(t *testing.T) {
	r := must(must(plumb.New(shouting())).Generate(t.Context(), "on  été 水"))
	want := []plumb.Word{{"ON", 0.99 * 0.99}, {"ÉTÉ", math.Pow(0.99, 2+5)}, {"水", math.Pow(0.99, 1+3)}}
	if !slices.EqualFunc(r.Words, want, func(a, b plumb.Word) bool { return a.Text == b.Text && math.Abs(a.Confidence-b.Confidence) < 1e-3 }) {
		t.Errorf("got %v, want %v", r.Words, want)
	}
	if r.End != plumb.EndToken || r.Share != 1 || len(r.Warnings) > 0 {
		t.Errorf("got %+v", r)
	}
}

func TestWhatTheModelLosesIsNamed(t *testing.T) {
	g := captioner()
	if got := warningOf(must(g.Generate(t.Context(), "A man from Łódź runs {fast}.")).Warnings, plumb.WarnLost); !strings.Contains(got, `"Ł"`) || !strings.Contains(got, `"{"`) {
		t.Errorf("the warning is %q", got)
	}
	if got := warningOf(must(g.Generate(t.Context(), "A dog.", plumb.Prefix("Ł "))).Warnings, plumb.WarnLost); !strings.Contains(got, `"Ł"`) {
		t.Errorf("for a prefix the warning is %q", got)
	}
	want := must(g.Generate(t.Context(), "A dog runs on the café beach."))
	for _, text := range []string{"A dog\u00a0runs on the café beach.", "A dog runs on the café\tbeach.", "A dog ru\u200bns on the cafe\u0301 beach."} {
		if got := must(g.Generate(t.Context(), text)); got.Text != want.Text || len(got.Warnings) != len(want.Warnings) {
			t.Errorf("%q gives %q with %v, want %q", text, got.Text, got.Warnings, want.Text)
		}
	}
	if got := must(g.Generate(t.Context(), "\u200b \ufeff")); got.Text != "" || got.Tokens != nil {
		t.Errorf("a text with nothing to see gives %q", got.Text)
	}
}

func TestSpecialTokensAreTextUnlessAskedFor(t *testing.T) {
	const text = "the </s> wall"
	g, model := tiny(t, "bart"), must(seq2seq.Load("seq2seq/testdata/bart", seq2seq.Options{}))
	want := must(beam.Search(t.Context(), must(model.Scorer(model.Encode(text))), model.Prompt(), model.SearchOptions())).Hypotheses[0]
	literal, special := must(g.Generate(t.Context(), text)), must(g.Generate(t.Context(), text, plumb.ReadSpecial()))
	if special.LogProb != want.LogProb || !strings.Contains(warningOf(special.Warnings, plumb.WarnSpecial), "</s>") {
		t.Errorf("under ReadSpecial got %+v, want %+v and a warning", special, want)
	}
	if literal.LogProb == want.LogProb || warningOf(literal.Warnings, plumb.WarnSpecial) != "" {
		t.Errorf("the text was read as a token: %+v", literal)
	}

	if got := must(tiny(t, "t5").Generate(t.Context(), "the <extra_id_0>", plumb.ReadSpecial())); strings.Contains(warningOf(got.Warnings, plumb.WarnLost), "<") {
		t.Errorf("a special token's characters count as lost: %v", got.Warnings)
	}
	sentinel := must(seq2seq.Load("seq2seq/testdata/t5", seq2seq.Options{})).Encode("<extra_id_0>")[:1]
	force := plumb.Tune(func(o *beam.Options) { o.Prefix = sentinel })
	for want, option := range map[bool]plumb.Option{false: {}, true: plumb.KeepSpecial()} {
		if got := must(tiny(t, "t5").Generate(t.Context(), "the wall", force, option)).Text; strings.Contains(got, "<extra_id_0>") != want {
			t.Errorf("with KeepSpecial %v the text is %q", want, got)
		}
	}
}

func TestALongTextIsReadNoFurtherThanItMustBe(t *testing.T) {
	read := 0
	model := countingModel{shouting(), &read}
	model.maxInput = 100
	g, text := must(plumb.New(model)), strings.Repeat("wall ", 1<<20)
	if _, err := g.Generate(t.Context(), text); !errors.Is(err, plumb.ErrTooLong) || !strings.Contains(err.Error(), "at most 100") {
		t.Errorf("got the error %v", err)
	}
	got := must(g.Generate(t.Context(), text, plumb.Truncate()))
	if got.Text != strings.ToUpper(text[:100]) || warningOf(got.Warnings, plumb.WarnTruncated) == "" || read > 50_000 {
		t.Errorf("got %q with %v, after encoding %d bytes", got.Text, got.Warnings, read)
	}
}

func TestALongTextOfFewTokensIsNotReadToItsEnd(t *testing.T) {
	g, text := tiny(t, "marian"), strings.Repeat("水", 1<<20)
	if _, err := g.Generate(t.Context(), text); !errors.Is(err, plumb.ErrTooLong) || !strings.Contains(err.Error(), "3145728 bytes") {
		t.Errorf("got the error %v", err)
	}
	if got := must(g.Generate(t.Context(), text, plumb.Truncate())).Warnings; warningOf(got, plumb.WarnTruncated) == "" || warningOf(got, plumb.WarnLost) == "" {
		t.Errorf("got the warnings %v", got)
	}
}

type countingModel struct {
	*scripted
	read *int
}

func (m countingModel) Encode(text string) []int {
	*m.read += len(text)
	return m.scripted.Encode(text)
}

func TestTextsAreTokenizedOnce(t *testing.T) {
	read := 0
	g := must(plumb.New(countingModel{shouting(), &read}, plumb.Ban("gate"), plumb.Choices("WALL", "ROOF")))
	read = 0
	if got := must(g.Generate(t.Context(), "wall")); got.Text != "WALL" || read != len("wall") {
		t.Errorf("got %q, after encoding %d bytes", got.Text, read)
	}
}

func TestOneOptionServesSeveralModels(t *testing.T) {
	choices := plumb.Choices("the wall")
	for _, g := range []*plumb.Generator{tiny(t, "t5"), tiny(t, "bart"), must(plumb.New(shouting()))} {
		if got := must(g.Generate(t.Context(), "Rain!", choices)); got.Text != "the wall" {
			t.Errorf("got %q", got.Text)
		}
	}
}

func TestErrorsCanBeToldApart(t *testing.T) {
	g := tiny(t, "t5")
	for _, c := range []struct {
		option plumb.Option
		kind   error
		says   string
	}{
		{plumb.Width(0), plumb.ErrOption, "Width is 0"},
		{plumb.Width(1 << 19), plumb.ErrOption, "Memory allows more"},
		{plumb.LengthPenalty(99), plumb.ErrOption, "LengthPenalty is 99"},
		{plumb.Delta(-1), plumb.ErrOption, "Delta is -1"},
		{plumb.Int8(), plumb.ErrOption, "Int8 has no meaning for Generate"},
		{plumb.Glossary(), plumb.ErrOption, "Glossary has no meaning"},
		{plumb.Chat(), plumb.ErrOption, "no chat template"},
		{plumb.To("de"), plumb.ErrOption, "languages"},
		{plumb.Choices(), plumb.ErrOption, "no text"},
		{plumb.RequireAny(), plumb.ErrOption, "no text"},
		{plumb.StopAt(""), plumb.ErrOption, "no text"},
		{plumb.Require("Łódź"), plumb.ErrUnwritable, `"Ł"`},
		{plumb.Ban("漢"), plumb.ErrUnwritable, "Ban"},
		{plumb.Start("漢"), plumb.ErrUnwritable, "Start"},
		{plumb.Choices("the", "漢"), plumb.ErrUnwritable, "Choices"},
	} {
		if _, err := g.Generate(t.Context(), "the wall", c.option); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("got %v, want %v with %q", err, c.kind, c.says)
		}
	}
	if _, err := g.Rank(t.Context(), "the wall", []string{"漢"}); !errors.Is(err, plumb.ErrUnwritable) {
		t.Errorf("Rank gives %v", err)
	}
	if _, err := plumb.Open(t.Context(), "seq2seq/testdata/t5", plumb.Require("漢")); !errors.Is(err, plumb.ErrUnwritable) {
		t.Errorf("Open gives %v", err)
	}
}

func TestCancelingKeepsTheOutputSoFar(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	model, steps := shouting(), 0
	model.onStep = func() {
		if steps++; steps == 4 {
			cancel()
		}
	}
	got, err := must(plumb.New(model)).Generate(ctx, "harbour")
	if !errors.Is(err, context.Canceled) || got.Text != "HARB" || got.End != plumb.EndEarly {
		t.Errorf("got %q, ended by %q, and %v", got.Text, got.End, err)
	}
}

func TestBansAndRequirementsTakeText(t *testing.T) {
	g := captioner()
	generate := func(opts ...plumb.Option) string {
		return must(g.Generate(t.Context(), "A brown dog runs on the beach.", opts...)).Text
	}
	free := generate()
	if banned := generate(plumb.Ban("Hund")); !strings.Contains(free, "Hund") || strings.Contains(banned, " Hund ") {
		t.Errorf("free %q, and with the ban %q", free, banned)
	}
	for _, option := range []plumb.Option{plumb.Require("Pudel"), plumb.RequireAny("Quarzuhr", "Pudel")} {
		if got := generate(option); !strings.Contains(got, "Pudel") || !strings.Contains(got, "Strand") || len(got) > 2*len(free) {
			t.Errorf("with a term required the output is %q, and free %q", got, free)
		}
	}
	if got := generate(plumb.Start("Am Strand")); !strings.HasPrefix(got, "Am Strand") {
		t.Errorf("Start gives %q", got)
	}
	if got := generate(plumb.Choices("Eine Frau kocht.", "Ein Hund rennt am Strand.")); got != "Ein Hund rennt am Strand." {
		t.Errorf("Choices gives %q", got)
	}
}

func TestStreamedPiecesJoinToTheText(t *testing.T) {
	check := func(g *plumb.Generator, text string, least int, opts ...plumb.Option) plumb.Result {
		t.Helper()
		var pieces []string
		r := must(g.Generate(t.Context(), text, append(opts, plumb.Stream(func(piece string) { pieces = append(pieces, piece) }))...))
		if strings.Join(pieces, "") != r.Text || len(pieces) < least || slices.Contains(pieces, "") {
			t.Errorf("the pieces of %q are %q", r.Text, pieces)
		}
		return r
	}
	check(captioner(), "Two young men are cooking a meal in a small kitchen.", 3)
	check(captioner(), "Two young men are cooking.", 1, plumb.Consensus())
	for seed := range uint64(20) {
		for _, family := range []string{"t5", "bart"} {
			check(tiny(t, family), "the wall", 0, plumb.Sample(beam.Sampling{Seed: seed, Temperature: 9}), plumb.StopAt("e t"))
		}
	}

	g := must(plumb.New(shouting()))
	if r := check(g, "one; two;; three", 3, plumb.StopAt(";;", "EE")); r.Text != "ONE; TWO" || r.End != plumb.EndStop || len(r.Tokens) != 10 || r.Words[1].Text != "TWO" {
		t.Errorf("got %+v, want it to end at the stop", r)
	}
	var pieces []string
	must(g.Generate(t.Context(), "é水", plumb.Stream(func(piece string) { pieces = append(pieces, piece) })))
	if !slices.Equal(pieces, []string{"É", "水"}) {
		t.Errorf("the pieces are %q, want whole characters", pieces)
	}
}

func TestRankGivesEachLabelItsShare(t *testing.T) {
	model := must(seq2seq.Load("examples/debias/model", seq2seq.Options{}))
	const text = "A dog."
	labels := []string{"Eine Katze.", "Ein Hund.", "Ein Mann."}
	for range 70 { // more than one batch
		labels = append(labels, labels[len(labels)-1]+" a")
	}
	chance, total := map[string]float64{}, 0.0
	for _, label := range labels {
		h := must(beam.Score(t.Context(), must(model.Scorer(model.Encode(text))), model.Prompt(), model.EncodeTarget(label), beam.Options{}))
		chance[label], total = math.Exp(h.LogProb), total+math.Exp(h.LogProb)
	}
	got := must(captioner().Rank(t.Context(), text, labels))
	if got.Text != "Ein Hund." || len(got.Alternatives) != len(labels)-1 {
		t.Fatalf("got %q and %d others", got.Text, len(got.Alternatives))
	}
	for _, r := range append(got.Alternatives, got) {
		if math.Abs(r.Share-chance[r.Text]/total) > 1e-6 {
			t.Errorf("%q has the share %v, want %v", r.Text, r.Share, chance[r.Text]/total)
		}
	}
}

func TestAFittedDeltaIsTheAutomaticOne(t *testing.T) {
	const text = "A woman with a blue umbrella waits at a bus stop in the rain while several people with shopping bags walk past her."
	g, wide := captioner(), []plumb.Option{plumb.Width(50), plumb.LengthPenalty(0)}
	setting, estimate, err := g.Fit(t.Context(), []string{text})
	if err != nil || estimate.Alpha < 0.05 {
		t.Fatalf("Fit gives %+v and %v", estimate, err)
	}
	plain := must(g.Generate(t.Context(), text, wide...))
	auto := must(g.Generate(t.Context(), text, append(wide, plumb.AutoDelta())...))
	fitted := must(g.Generate(t.Context(), text, append(wide, plumb.FittedDelta(setting))...))
	if plain.Text != "" || len(auto.Text) < 80 || auto.Delta != setting || auto.LogProb != fitted.LogProb {
		t.Errorf("plain %q, automatic %q with %v, fitted %q with %v", plain.Text, auto.Text, auto.Delta, fitted.Text, setting)
	}
}

func TestConsensusDrawsDebiasedSamples(t *testing.T) {
	g := must(plumb.Open(t.Context(), "examples/debias/model"))
	got := must(g.Generate(t.Context(), "A man rides a red bike.", plumb.Consensus()))
	if len(got.Alternatives) != 15 || got.Delta == (debias.Setting{}) || !strings.Contains(got.Text, "Fahrrad") {
		t.Errorf("got %q among %d others, with %v", got.Text, len(got.Alternatives), got.Delta)
	}
}
