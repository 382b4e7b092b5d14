package generate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/cli/clitest"
	"github.com/plumb/plumb/internal/testkit"
)

func TestAPromptOfSeveralLinesReachesTheModelWhole(t *testing.T) {
	const prompt = "Who left\nthe gate, \"open\"?"
	g := testkit.Must(plumb.Open(t.Context(), checkpointDir("bart")))
	want := testkit.Must(g.Generate(t.Context(), prompt))
	if flat := testkit.Must(g.Generate(t.Context(), oneLine.Replace(prompt))); flat.LogProb == want.LogProb {
		t.Fatal("the line end changes nothing, so this proves nothing")
	}
	const quoted = "\"Who left\r\nthe gate, \"\"open\"\"?\""
	for _, c := range []struct{ stdin, args, id string }{
		{prompt + "\n", "-whole", ""},
		{"\ufeff" + strings.ReplaceAll(prompt, "\n", "\r\n"), "-whole", ""},
		{fmt.Sprintf(`{"id": 7, "prompt": %q}`, prompt), "", "7"},
		{fmt.Sprintf(`[{"text": %q}]`, prompt), "-prompt-field text", ""},
		{"", clitest.TempFile(t, "in.csv", "id,Prompt\r\nx,"+quoted+"\r\n"), `"x"`},
	} {
		got := generateJSON(t, "bart", c.stdin, c.args)
		if len(got) != 1 || got[0].LogProb != want.LogProb || string(got[0].ID) != c.id {
			t.Errorf("%q with %q: got %+v, want %+v", c.stdin, c.args, got, want)
		}
	}
}

func TestAFaultNamesTheLineOfItsRecord(t *testing.T) {
	const first = "{\n\"prompt\": \"Rain!\"}\n"
	for _, second := range []string{`{"prompt": "` + strings.Repeat(" the", 100) + `"}`, `{"text": "Rain!"}`,
		`{"prompt": 1}`} {
		run := generateWith(t, "bart", first+second)
		run.Exits(t, cli.ExitFailure, "line 3")
		if want := generateWith(t, "bart", first).Succeeds(t); run.Stdout != want {
			t.Errorf("kept %q, want %q", run.Stdout, want)
		}
	}
}

func TestLinesOfJSONCanBeText(t *testing.T) {
	const line = `{"name": "Rain"}`
	generateWith(t, "bart", line).Exits(t, cli.ExitFailure, "-lines", "-prompt-field")
	got, want := generateJSON(t, "bart", line, "-lines"), generateJSON(t, "bart", line, "-whole")
	if got[0].LogProb != want[0].LogProb {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestOutputsAreLaidOutAlikeWhenStreamed(t *testing.T) {
	const records = `{"prompt": "Rain!"} {"prompt": ""} {"prompt": "Who?"}`
	for _, c := range []struct{ stdin, flag, output, want string }{
		{records, "-width=1", "a\nb", "a\nb\n\n\n\na\nb\n"},
		{records, "-width=1", "a\n", "a\n\n\n\na\n"},
		{records, "-line-ends=false", "a\nb", "a b\n\na b\n"},
		{"Rain!\nWho?", "-whole", "a\n\nb", "a\n\nb\n"},
		{"Rain!\nWho?", "-line-ends", "a\nb", "a\nb\n\na\nb\n"},
		{"Rain!\nWho?", "-width=1", "a\r\nb\n", "a b \na b \n"},
	} {
		for _, stream := range []string{"-stream=false", "-stream"} {
			got := generateWith(t, "bart", c.stdin, c.flag, stream, "-min-len=1", "-regex", c.output).Succeeds(t)
			if got != c.want {
				t.Errorf("%q with %s %s: got %q, want %q", c.stdin, c.flag, stream, got, c.want)
			}
		}
	}
}

func TestTextIsTextUnlessSpecialTokensAreAskedFor(t *testing.T) {
	const text = "the </s> wall"
	g := testkit.Must(plumb.Open(t.Context(), checkpointDir("bart")))
	plain := testkit.Must(g.Generate(t.Context(), text)).LogProb
	special := testkit.Must(g.Generate(t.Context(), text, plumb.ReadSpecial())).LogProb
	if plain == special {
		t.Fatal("the two readings give the same, so this proves nothing")
	}
	for flags, want := range map[string]float64{
		"": plain, "-literal": plain, "-read-special": special, "-literal=false": special,
	} {
		if got := generateJSON(t, "bart", text, flags)[0].LogProb; got != want {
			t.Errorf("with %q the log-probability is %v, want %v", flags, got, want)
		}
	}
}

func TestEachRunDrawsAnewAndItsSeedRepeatsIt(t *testing.T) {
	draw := func(more ...string) clitest.Outcome {
		flags := strings.Fields("-json -sample -temperature 9 -n-best 3")
		return generateWith(t, "bart", sourceLines(3), append(flags, more...)...)
	}
	outputs := func(run clitest.Outcome) []detailed { return clitest.JSONLines[detailed](t, run.Succeeds(t)) }
	first := draw()
	sameText := func(a, b detailed) bool { return a.Text == b.Text }
	if slices.EqualFunc(outputs(first), outputs(draw()), sameText) {
		t.Error("two runs drew the same")
	}
	seed := fmt.Sprint(outputs(first)[8].Seed)
	if strings.Count(first.Stderr, "-seed "+seed) != 1 {
		t.Errorf("standard error does not give the seed %s once:\n%s", seed, first.Stderr)
	}
	if again := draw("-seed", seed); again.Stdout != first.Stdout || strings.Contains(again.Stderr, "-seed") {
		t.Errorf("the seed gives\n%+v\nwant\n%s", again, first.Stdout)
	}
	if search := generateWith(t, "bart", gateLine, "-json"); strings.Contains(search.Stdout+search.Stderr, "seed") {
		t.Errorf("a search speaks of a seed: %+v", search)
	}
}
