package generate

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/cli/clitest"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/seq2seq"
)

var program = clitest.Program{Command, Estimate}

var withOrigin = cmp.AllowUnexported(generated{})

func checkpointDir(name string) string {
	return filepath.Join(clitest.Root, "seq2seq", "testdata", name)
}

func generateWith(t *testing.T, checkpoint, stdin string, args ...string) clitest.Outcome {
	t.Helper()
	return program.Run(t, stdin, append([]string{"generate", "-model", checkpointDir(checkpoint)}, args...)...)
}

// sourceLines returns n lines of many lengths, in no order.
func sourceLines(n int) string {
	words := strings.Fields("We walked along the river until the light was gone and then we turned back to it")
	var text strings.Builder
	for i := range n {
		fmt.Fprintln(&text, strings.Join(words[i%5:][:1+i*7%11], " "))
	}
	return text.String()
}

func TestGenerateEqualsTransformers(t *testing.T) {
	for _, name := range []string{"t5", "flan-t5", "bart", "marian"} {
		var cases []struct {
			Source string
			Beams  []generated
		}
		data, err := os.ReadFile(filepath.Join(checkpointDir(name), "expected.json"))
		if err != nil || json.Unmarshal(data, &cases) != nil || len(cases) == 0 {
			t.Fatalf("%s: no cases: %v", name, err)
		}
		var stdin strings.Builder
		for _, c := range cases {
			fmt.Fprintln(&stdin, c.Source)
		}
		outputs := clitest.JSONLines[generated](t, generateWith(t, name, stdin.String(), "-json").Succeeds(t))
		for i, c := range cases {
			got, want := outputs[i], c.Beams[0]
			if !slices.Equal(got.Tokens, want.Tokens) || got.Text != want.Text ||
				math.Abs(got.Score-want.Score) > 1e-4 {
				t.Errorf("%s, %q:\n got %+v\nwant %+v", name, c.Source, got, want)
			}
		}
	}
}

func TestGenerateFlagsReachTheSearch(t *testing.T) {
	const line = "Who left the gate open?"
	type settings struct {
		beam.Options
		delta     float64
		prefix    string
		precision seq2seq.Precision
	}
	seen := map[string]string{}
	for flags, change := range map[string]func(*settings){
		"":                        func(*settings) {},
		"-width 1":                func(s *settings) { s.Width = 1 },
		"-max-len 4":              func(s *settings) { s.MinLen, s.MaxLen = 4, 4 },
		"-min-len 30 -max-len 31": func(s *settings) { s.MinLen, s.MaxLen = 30, 31 },
		"-no-repeat 1":            func(s *settings) { s.NoRepeat = 1 },
		"-length-penalty 0":       func(s *settings) { s.LengthPenalty = 0 },
		"-delta 3e-5":             func(s *settings) { s.delta = 3e-5 },
		"-delta 2/V":              func(s *settings) { s.delta = 2.0 / 333 },
		"-prefix task:":           func(s *settings) { s.prefix = "task:" },
		"-precision int8":         func(s *settings) { s.precision = seq2seq.Int8 },
	} {
		model, err := seq2seq.Load(checkpointDir("bart"), seq2seq.Options{})
		if err != nil {
			t.Fatal(err)
		}
		s := settings{Options: model.SearchOptions()}
		change(&s)
		model, _ = seq2seq.Load(checkpointDir("bart"), seq2seq.Options{Precision: s.precision})
		scorer, _ := model.Scorer(model.Encode(s.prefix + line))
		result, err := beam.Search(t.Context(), debias.New(s.delta).Wrap(scorer), model.Prompt(), s.Options)
		if err != nil {
			t.Fatal(err)
		}
		h := result.Hypotheses[0]
		want := []generated{{origin: origin{Line: 1}, Text: model.Decode(h.Tokens), Tokens: h.Tokens,
			LogProb: h.LogProb, Score: h.Score, Finished: h.Finished}}
		output := generateWith(t, "bart", line+" \t\r\n", append(strings.Fields(flags), "-json")...).Succeeds(t)
		if diff := cmp.Diff(want, clitest.JSONLines[generated](t, output), withOrigin); diff != "" {
			t.Errorf("with %q:\n%s", flags, diff)
		}
		if other, ok := seen[output]; ok {
			t.Errorf("%q and %q give the same, so one proves nothing", flags, other)
		}
		seen[output] = flags
	}
}

func TestGenerateKeepsTheOrderWhateverTheBatch(t *testing.T) {
	text := "\n" + sourceLines(9) + " \t\n\n" + sourceLines(12)
	var want []string
	for line := range strings.Lines(text) {
		want = append(want, strings.TrimSuffix(generateWith(t, "marian", line, "-max-len", "6").Succeeds(t), "\n"))
	}
	if want[0]+want[10]+want[11] != "" || len(slices.Compact(slices.Clone(want))) < 8 {
		t.Fatalf("line by line the outputs are %q", want)
	}
	for _, flags := range [][]string{{}, {"-batch", "1"}, {"-batch", "3"}} {
		args := slices.Concat(flags, []string{"-max-len", "6", clitest.TempFile(t, "input.txt", text)})
		if got := generateWith(t, "marian", "", args...).Succeeds(t); got != strings.Join(want, "\n")+"\n" {
			t.Errorf("with %q:\n%s", flags, cmp.Diff(want, strings.Split(got, "\n")))
		}
	}
	const empty = `{"line":1,"text":"","tokens":[],"log_prob":0,"score":0,"finished":true}` + "\n"
	got := generateWith(t, "t5", "\nRain", "-json", "-prefix", "task: ").Succeeds(t)
	if !strings.HasPrefix(got, empty) {
		t.Errorf("an empty line gives %s", got)
	}
}

func TestGenerateOverlongInput(t *testing.T) {
	long := strings.Repeat(" the", 100) // a token each
	refused := generateWith(t, "bart", "Rain!\n\n"+long+"\nRain!\n")
	refused.Exits(t, cli.ExitFailure, "line 3", "102", "70", "-truncate")
	if want := generateWith(t, "bart", "Rain!").Succeeds(t) + "\n"; refused.Stdout != want {
		t.Errorf("kept %q, want the two lines before: %q", refused.Stdout, want)
	}
	got, want := generateJSON(t, "bart", long, "-truncate")[0], generateJSON(t, "bart", strings.Repeat(" the", 68),
		"")[0]
	if !cmp.Equal(got.generated, want.generated, withOrigin) || got.Kinds[0] != "truncated" ||
		!strings.Contains(got.Warnings[0], "70") {
		t.Errorf("truncated: %+v, want %+v", got, want)
	}
}

func TestGenerateTakesALongerInputFromT5(t *testing.T) {
	long := strings.Repeat("the ", 530)
	generateWith(t, "t5", long).Exits(t, cli.ExitFailure, "-truncate")
	generateWith(t, "t5", long, "-max-input", "2000", "-max-len", "2").Succeeds(t)
	generateWith(t, "bart", "Rain!", "-max-input", "2000").
		Exits(t, cli.ExitUsage, "-max-input", "70")
}

func TestGenerateKeepsSpecialTokensIfAsked(t *testing.T) {
	draw := func(args ...string) string {
		return generateWith(t, "t5", "Rain!",
			append(args, "-sample", "-seed", "1", "-temperature", "99", "-n-best", "50")...).Succeeds(t)
	}
	kept, plain := draw("-keep-special"), draw()
	if !strings.Contains(kept, "<extra_id_") || strings.Contains(plain, "<extra_id_") {
		t.Errorf("with -keep-special:\n%s\nwithout:\n%s", kept, plain)
	}
}

func TestGenerateRefusesOutputsThatTheModelCannotWrite(t *testing.T) {
	file := clitest.TempFile(t, "outputs", "Łódź\n")
	generateWith(t, "t5", "Rain!", "-choices", file).Exits(t, cli.ExitUsage, "-choices", "Ł")
	generateWith(t, "t5", "Rain!", "-score", file).Exits(t, cli.ExitFailure, "line 1", "Ł")
}

func TestGenerateWarnsOfCutOutputs(t *testing.T) {
	generateWith(t, "t5", "Rain!", "-max-len", "1").Exits(t, cli.ExitOK, "line 1", "limit")
}

// A program may write a line and wait for the answer before it writes the next.
func TestGenerateAnswersAPipeAndKeepsItOnInterrupt(t *testing.T) {
	stdin, ask := io.Pipe()
	answers, stdout := io.Pipe()
	defer ask.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	status := make(chan int)
	go func() {
		status <- cli.Execute(ctx, program, []string{"generate", "-model", checkpointDir("t5")}, stdin, stdout,
			io.Discard)
	}()
	reader := bufio.NewReader(answers)
	for line := range strings.Lines(sourceLines(2)) {
		fmt.Fprint(ask, line)
		if got, _ := reader.ReadString('\n'); got != generateWith(t, "t5", line).Succeeds(t) {
			t.Errorf("%q gives %q", line, got)
		}
	}
	interrupt()
	if got := <-status; got != cli.ExitInterrupted {
		t.Errorf("exit status %d, want %d", got, cli.ExitInterrupted)
	}
}

// An interrupter interrupts a command at its first output.
type interrupter struct {
	strings.Builder
	interrupt func()
}

func (w *interrupter) Write(p []byte) (int, error) {
	w.interrupt()
	return w.Builder.Write(p)
}

func TestGenerateInterruptKeepsTheFinishedBatch(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	stdout := &interrupter{interrupt: interrupt}
	args := []string{"generate", "-model", checkpointDir("t5"), "-batch", "3",
		clitest.TempFile(t, "input.txt", sourceLines(50))}
	status := cli.Execute(ctx, program, args, nil, stdout, io.Discard)
	want := generateWith(t, "t5", sourceLines(3)).Succeeds(t)
	if status != cli.ExitInterrupted || !isWholeLinesOf(stdout.String(), want) {
		t.Errorf("exit status %d after %q, want %q", status, stdout, want)
	}
}

func isWholeLinesOf(got, want string) bool {
	return strings.HasSuffix(got, "\n") && strings.HasPrefix(want, got)
}

func TestGenerateBadUsage(t *testing.T) {
	for flags, names := range map[string]string{
		"-width 0":                "-width 0",
		"-width 100000 -memory 9": "-memory 9",
		"-batch 5000":             "-batch 4096",
		"-max-len -1":             "-max-len -1",
		"-min-len 20":             "-min-len 15",
		"-min-len 3 -max-len 2":   "-min-len -max-len",
		"-length-penalty NaN":     "-length-penalty NaN",
		"-precision half":         "half int8",
		"-delta -1":               "-delta 1/V",
		"-delta NaN":              "-delta 1/V",
		"-delta 1":                "-delta 1/V",
		"-delta 1/2":              "-delta 1/V",
		"-delta 200/V":            "-delta",
		"one two":                 "2",
	} {
		generateWith(t, "t5", "Rain!", strings.Fields(flags)...).Exits(t, cli.ExitUsage, strings.Fields(names)...)
	}
	program.Run(t, "Rain!", "generate").Exits(t, cli.ExitUsage, "-model")
}

func TestGenerateMissingModel(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	for name, value := range map[string]string{"HF_ENDPOINT": server.URL, "HF_HUB_CACHE": t.TempDir(),
		"HF_TOKEN": "none", "HF_HUB_OFFLINE": ""} {
		t.Setenv(name, value)
	}
	for model, phrase := range map[string]string{
		"owner/absent": "owner/absent",
		"./absent":     "./absent",
		"a/b/absent":   "a/b/absent",
		t.TempDir():    "config.json",
	} {
		program.Run(t, "Rain!", "generate", "-model", model).Exits(t, cli.ExitFailure, phrase)
	}
}

func TestGenerateSaysWhatEndedAnOutput(t *testing.T) {
	generateWith(t, "t5", gateLine, "-force-end", "-min-len", "3", "-max-len", "3").
		Exits(t, cli.ExitOK, "line 1", "3 tokens")
	run := generateWith(t, "t5", gateLine, "-min-len", "9", "-max-calls", "3")
	run.Exits(t, cli.ExitOK, "3 calls")
	if strings.Contains(run.Stderr, "-max-len") {
		t.Errorf("the length limit is blamed: %s", run.Stderr)
	}
}

func TestAShortListIsPaddedOnlyInText(t *testing.T) {
	choices := clitest.TempFile(t, "choices", "the\nwe\n")
	got := generateJSON(t, "t5", gateLine+"\n\n"+gateLine, "-width 3 -n-best 3 -choices", choices)
	if len(got) != 2+1+2 {
		t.Errorf("got %+v, want two records a line and one for the empty line", got)
	}
	text := generateWith(t, "t5", gateLine, "-width", "3", "-n-best", "3", "-choices", choices).Succeeds(t)
	if strings.Count(text, "\n") != 3 {
		t.Errorf("got %q, want three lines", text)
	}
}
