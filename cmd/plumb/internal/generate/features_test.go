package generate

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/bleu"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/cli/clitest"
	"github.com/plumb/plumb/rouge"
	"github.com/plumb/plumb/seq2seq"
)

const gateLine = "Who left the gate open?"

func generateJSON(t *testing.T, checkpoint, stdin, flags string, more ...string) []detailed {
	t.Helper()
	args := slices.Concat([]string{"-json"}, strings.Fields(flags), more)
	return clitest.JSONLines[detailed](t, generateWith(t, checkpoint, stdin, args...).Succeeds(t))
}

func TestFeatureFlagsReachTheSearch(t *testing.T) {
	model, err := seq2seq.Load(checkpointDir("bart"), seq2seq.Options{})
	if err != nil {
		t.Fatal(err)
	}
	source, the := model.Encode(gateLine), model.Encode(" the")[1:2]
	for flags, change := range map[string]func(*beam.Options){
		"-n-best 3":             func(o *beam.Options) { o.NBest = 3 },
		"-gnmt-penalty 0.6":     func(o *beam.Options) { o.LengthPenalty, o.GNMTPenalty = 0, 0.6 },
		"-word-reward -1":       func(o *beam.Options) { o.WordReward = -1 },
		"-repetition-penalty 3": func(o *beam.Options) { o.RepetitionPenalty = 3 },
		"-stop safe":            func(o *beam.Options) { o.Stop = beam.StopSafe },
		"-patience 3":           func(o *beam.Options) { o.Patience = 3 },
		"-max-calls 3":          func(o *beam.Options) { o.MaxCalls = 3 },
		"-force-end=false":      func(o *beam.Options) { o.ForceEOS = false },
		"-start the": func(o *beam.Options) {
			o.Prefix = slices.DeleteFunc(model.Encode("the"), func(t int) bool { return t == 2 })
		},
		"-require the -length-penalty 2": func(o *beam.Options) { o.Required, o.LengthPenalty = [][]int{the}, 2 },
		"-bias the=9":                    func(o *beam.Options) { o.Bias = map[int]float64{the[0]: 9} },
		"-bias the=9 -no-copy 1": func(o *beam.Options) {
			o.Bias, o.NoCopy, o.Source = map[int]float64{the[0]: 9}, 1, source
		},
		"-groups 2 -n-best 4":     func(o *beam.Options) { o.Groups, o.Diversity, o.NBest = 2, 1, 4 },
		"-groups 4 -diversity 99": func(o *beam.Options) { o.Groups, o.Diversity = 4, 99 },
		"-sample -seed 1 -n-best 3 -distinct -temperature 2 -top-k 9 -top-p 0.9": func(o *beam.Options) {
			const firstLine = 0x9e3779b97f4a7c15 + 1 // the seed that the first input has always had under -seed 1
			o.NBest, o.Sampling = 3, &beam.Sampling{Seed: firstLine, Distinct: true, Temperature: 2, TopK: 9, TopP: 0.9}
		},
	} {
		opts := model.SearchOptions()
		change(&opts)
		scorer, _ := model.Scorer(source)
		want, err := beam.Search(t.Context(), scorer, model.Prompt(), opts)
		if err != nil {
			t.Fatal(flags, err)
		}
		got := generateJSON(t, "bart", gateLine, flags)
		if !slices.EqualFunc(got, want.Hypotheses, func(g detailed, h beam.Hypothesis) bool {
			return slices.Equal(g.Tokens, h.Tokens) && g.Score == h.Score && g.Reason == want.Reason.String()
		}) {
			t.Errorf("%s:\n got %v\nwant %v", flags, got, want)
		}
	}
}

func TestGenerateKeepsToConstraints(t *testing.T) {
	choices := []string{"the wall", "the gate was open", "no"}
	file := clitest.TempFile(t, "choices", strings.Join(choices, "\n\n"))
	for _, checkpoint := range []string{"t5", "bart", "marian"} {
		for _, out := range generateJSON(t, checkpoint, gateLine, "-width 3 -n-best 3 -delta 1/V -choices", file) {
			if out.Text != "" && (!slices.Contains(choices, out.Text) || !out.Finished) {
				t.Errorf("%s: -choices gave %+v", checkpoint, out)
			}
		}
		out := generateJSON(t, checkpoint, gateLine, "-width 4 -max-len 24 -start the -require", "the gate")[0]
		if !strings.HasPrefix(out.Text, "the") || !strings.Contains(out.Text, "the gate") {
			t.Errorf("%s: -start and -require gave %q", checkpoint, out.Text)
		}
	}
	word := regexp.MustCompile(`\bthe\b`)
	for _, checkpoint := range []string{"t5", "bart"} {
		const biased = "-max-len 9 -bias the=30"
		with, without := generateJSON(t, checkpoint, gateLine, biased)[0], generateJSON(t, checkpoint, gateLine,
			biased+" -ban the")[0]
		if !word.MatchString(with.Text) || word.MatchString(without.Text) {
			t.Errorf("%s: -bias gave %q, and with -ban %q", checkpoint, with.Text, without.Text)
		}
	}
}

func TestGenerateStreamsAndSamplesAsInBatches(t *testing.T) {
	stdin := sourceLines(3) + "\n" + sourceLines(2)
	for _, checkpoint := range []string{"t5", "bart", "marian"} {
		for common, other := range map[string]string{"-width 3": "-stream", "-sample": "-stream",
			"-sample -n-best 3": "-batch 2"} {
			run := func(flags string) string {
				return generateWith(t, checkpoint, stdin, strings.Fields("-seed 1 -max-len 12 "+flags)...).Succeeds(t)
			}
			if got, want := run(common+" "+other), run(common); got != want {
				t.Errorf("%s %s: %s gave %q, want %q", checkpoint, common, other, got, want)
			}
		}
	}
	if twice := generateJSON(t, "bart", gateLine+"\n"+gateLine,
		"-sample -seed 1 -temperature 5"); slices.Equal(twice[0].Tokens, twice[1].Tokens) {
		t.Errorf("two lines drew the same tokens, %v", twice[0].Tokens)
	}
}

func TestGenerateExact(t *testing.T) {
	const flags = "-length-penalty 0 -max-len 3 -width 1"
	exact, wide := generateJSON(t, "t5", gateLine, flags+" -exact")[0], generateJSON(t, "t5", gateLine,
		flags+" -width 2000 -stop safe")[0]
	if exact.Reason != "proven" || !slices.Equal(exact.Tokens, wide.Tokens) {
		t.Errorf("-exact gave %+v, and a wide beam %+v", exact, wide)
	}
	generateWith(t, "bart", gateLine, "-exact", "-max-calls", "25").Exits(t, cli.ExitOK, "-length-penalty 0",
		"line 1", "25 calls")
}

func TestGenerateChoosesByRisk(t *testing.T) {
	const flags = "-sample -seed 1 -top-k 3 -max-len 12 -n-best 6"
	samples := generateJSON(t, "t5", gateLine, flags)
	chrF, _ := bleu.NewChrF(bleu.ChrFOptions{})
	overlap, _ := rouge.New(rouge.Options{})
	for metric, agreement := range map[string]func(c, r string) float64{
		"chrf": func(c, r string) float64 { return chrF.Score(c, r) },
		"rouge": func(c, r string) float64 {
			s := overlap.Score(c, r)
			return s.Rouge1.F + s.Rouge2.F + s.RougeLsum.F
		},
	} {
		total := func(text string) (sum float64) {
			for _, s := range samples {
				sum += agreement(text, s.Text)
			}
			return sum
		}
		chosen := generateJSON(t, "t5", gateLine, flags+" -mbr "+metric)
		for _, s := range samples {
			if len(chosen) != 1 || total(s.Text) > total(chosen[0].Text)+1e-9 {
				t.Errorf("%s chose %v, but %q agrees more", metric, chosen, s.Text)
			}
		}
	}
}

func TestGenerateScoresGivenOutputs(t *testing.T) {
	file := clitest.TempFile(t, "outputs", "the wall\n")
	want := generateJSON(t, "t5", gateLine, "-choices", file)[0]
	got := clitest.JSONLines[scored](t, generateWith(t, "t5", gateLine, "-json", "-score", file).Succeeds(t))[0]
	if !slices.Equal(got.Tokens, want.Tokens) || len(got.TokenLogProbs) != len(want.Tokens) ||
		math.Abs(*got.LogProb-want.LogProb) > 1e-6 {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if out := generateWith(t, "t5", gateLine, "-delta", "3/V", "-score", file).Succeeds(t); out != "-Inf\n" {
		t.Errorf("with the rectifier the score is %q", out)
	}
	if out := generateWith(t, "t5", gateLine, "-delta", "3/V", "-json", "-score",
		file).Succeeds(t); !strings.Contains(out, `"log_prob":null`) {
		t.Errorf("with the rectifier the JSON is %s", out)
	}
	generateWith(t, "t5", sourceLines(2), "-score", file).Exits(t, 1, "1 outputs", "2 inputs")
	generateWith(t, "t5", gateLine, "-score", clitest.TempFile(t, "long", sourceLines(2))).
		Exits(t, 1, "2 outputs", "1 inputs")
}

func TestGenerateEnsemble(t *testing.T) {
	alone, twice := generateJSON(t, "bart", gateLine, "")[0], generateJSON(t, "bart", gateLine, "-ensemble",
		checkpointDir("bart"))[0]
	if !slices.Equal(alone.Tokens, twice.Tokens) || math.Abs(alone.LogProb-twice.LogProb) > 1e-4 {
		t.Errorf("a model gives %v, and with itself %v", alone, twice)
	}
	generateWith(t, "bart", gateLine, "-ensemble", checkpointDir("t5")).Exits(t, cli.ExitFailure, "333")
}

func TestGenerateRefusesBadFeatures(t *testing.T) {
	for flags, names := range map[string]string{
		"-exact -sample":                     "-exact -sample",
		"-sample -groups 2":                  "-sample -groups",
		"-sample -require the":               "-sample -require",
		"-groups 2 -width 2 -require the":    "-groups -require",
		"-exact -groups 2 -width 2":          "-exact groups",
		"-consensus -groups 2":               "-groups",
		"-sample -width 2":                   "-sample -width",
		"-stream -json":                      "-stream -json",
		"-whole -lines":                      "-whole -lines",
		"-top-k 3":                           "-top-k -sample",
		"-diversity 2":                       "-diversity -groups",
		"-width 4 -groups 3":                 "3 4",
		"-sample -top-p 2":                   "-top-p 2",
		"-sample -top-p 0":                   "-top-p 0",
		"-start 漢":                           "-start 漢",
		"-stop safe -patience 2":             "-patience -stop",
		"-require the -ban the":              "-require -ban",
		"-mbr meteor":                        "meteor chrf",
		"-mbr chrf -width 1":                 "-mbr",
		"-stop soon":                         "soon safe",
		"-bias the":                          "word=number",
		"-bias xqxqxq=1":                     "-bias xqxqxq",
		"-require 漢":                         "-require 漢",
		"-no-copy -1":                        "-no-copy -1",
		"-sample -n-best 999999 -batch 4000": "limit",
	} {
		generateWith(t, "t5", gateLine, strings.Fields(flags)...).Exits(t, cli.ExitUsage, strings.Fields(names)...)
	}
}
