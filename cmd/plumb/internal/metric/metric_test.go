package metric

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/cli/clitest"
)

var program = clitest.Program{ROUGE, BLEU}

// withFiles splits a command line, and replaces each name in files by a path.
func withFiles(t *testing.T, line string, files map[string]string) []string {
	t.Helper()
	args := strings.Fields(line)
	for i, arg := range args {
		if content, ok := files[arg]; ok {
			args[i] = clitest.TempFile(t, arg, content)
		}
	}
	return args
}

var metricFiles = map[string]string{
	"candidates": "a b c d\n\ne f g h\n",
	"first":      "a b c d e\nq\nx y\n",
	"second":     "\ufeffa x\r\nr\r\ne f g z\r\n\r\n",
	"short":      "a\nb",
	"pairs": `{"candidate": "a b c d", "references": ["a b c d e", "a x"]}
{"candidate": "", "references": ["q", "r"]}
{"candidate": "e f g h", "references": ["x y", "e f g z"]}`,
	"renamed": `[{"Out": ["a b c d"], "Gold": [["a b c d e"], "a x"], "first_gold": "a b c d e"},
{"Out": [], "Gold": ["q", "r"], "first_gold": "q"}, {"Out": "e f g h", "Gold": ["x y", "e f g z"], "first_gold": "x y"}]`,
	"one":  `{"candidate": "a b c d", "references": ["a b c d e", "a x"]}`,
	"off":  `{"candidate": "a", "reference": "another"}`,
	"none": "",

	"table.csv": "Candidate,gold\r\na b c d,a b c d e\r\n,q\r\n\"e f g h\",x y\r\n,\r\n",
	"table.tsv": "gold\tid\na x\t1\nr\t2\ne f g z\t3\n",
}

func TestEveryFormOfInputGivesOneResult(t *testing.T) {
	for _, command := range []string{"rouge -json ", "bleu -json "} {
		want := program.Run(t, "", withFiles(t, command+"candidates first second", metricFiles)...).Succeeds(t)
		if !strings.Contains(want, `"count":3`) {
			t.Errorf("%s: got %s, want 3 pairs", command, want)
		}
		for _, form := range []string{
			"", "pairs", "candidates pairs", "pairs first second",
			"-candidate-field out -references-field gold renamed",
			"-candidate-field out -reference-field first_gold renamed renamed second",
			"-reference-field gold table.csv table.csv table.tsv",
		} {
			if got := program.Run(t, metricFiles["pairs"],
				withFiles(t, command+form, metricFiles)...).Succeeds(t); got != want {
				t.Errorf("%s%s: got %s, want %s", command, form, got, want)
			}
		}
	}
}

func TestRecordsWithOtherIDsAreWarnedOfOnce(t *testing.T) {
	candidates := clitest.TempFile(t, "new.csv", "id,candidate\n1,a\n2,b\n")
	for ids, want := range map[[2]int]int{{1, 2}: 0, {2, 1}: 1} {
		references := fmt.Sprintf(`{"id": %d, "reference": "a"} {"id": %d, "reference": "b"}`, ids[0], ids[1])
		run := program.Run(t, references, "bleu", candidates, "-")
		run.Succeeds(t)
		if got := strings.Count(run.Stderr, "new.csv"); got != want {
			t.Errorf("ids %v: %d warnings, want %d: %q", ids, got, want, run.Stderr)
		}
	}
}

func TestListOfSentencesIsOneReference(t *testing.T) {
	const hint = "-references-field reference"
	for candidate, warns := range map[string]bool{`"a b\nc"`: true, `["a b", "c"]`: false} {
		o := program.Run(t, `{"candidate": `+candidate+`, "reference": ["a b", "c"]}`, "rouge", "-json")
		got := clitest.JSONLines[rougeLine](t, o.Succeeds(t))[0].Rouge2.F
		if got != 1 || strings.Contains(o.Stderr, hint) != warns {
			t.Errorf("%s: F is %v, and standard error %q", candidate, got, o.Stderr)
		}
	}
}

func TestBadPairsAreRefused(t *testing.T) {
	const good = `{"candidate": "a", "reference": "a"}` + "\n"
	for _, c := range []struct {
		args, stdin string
		want        []string
	}{
		{"candidates short", "", []string{"candidates", "short", " 3", " 2"}},
		{"short first second", "", []string{"short", "first", " 2", " 3"}},
		{"short pairs", "", []string{"short", "pairs", " 2", " 3"}},
		{"-baseline one pairs", "", []string{"one", "pairs", " 3", " 1"}},
		{"-baseline off pairs", "", []string{"line 1", "off"}},
		{"candidates", "", []string{"line 1", "candidates"}},
		{"candidates missing", "", []string{"missing"}},
		{"none none", "", []string{"empty"}},
		{"", "", []string{"empty"}},
		{"", good + good + `{"candidate": oops}` + "\n" + good, []string{"line 3"}},
		{"", good + `{"output": "a", "reference": "a"}`, []string{"line 2", `"output"`, "-candidate-field"}},
		{"", `{"candidate": "a", "gold": "a"}`, []string{`"gold"`, "-reference-field"}},
		{"", `{"candidate": 7, "reference": "a"}`, []string{"line 1", `"candidate"`}},
		{"", `{"candidate": "a", "references": []}`, []string{"line 1", "references"}},
		{"", `{"candidate": "a", "reference": "a", "references": ["b"]}`, []string{`"reference"`, `"references"`}},
		{"", `{"candidate": "a", "references": ["a"` + strings.Repeat(`,""`, maxReferences) + `]}`,
			[]string{"1001"}},
		{"- short", strings.Repeat("a", maxScoredBytes+1), []string{"line 1", "4194304"}},
	} {
		for _, command := range []string{"rouge ", "bleu "} {
			o := program.Run(t, c.stdin, withFiles(t, command+c.args, metricFiles)...)
			o.Exits(t, cli.ExitFailure, c.want...)
			if o.Stdout != "" {
				t.Errorf("%s%s: printed %q", command, c.args, o.Stdout)
			}
		}
	}
}

// A pairStream repeats a pair, and calls between after each thousand.
type pairStream struct {
	thousands int
	between   func()
	strings.Reader
}

func (s *pairStream) Read(p []byte) (int, error) {
	if s.Len() == 0 && s.thousands > 0 {
		s.between()
		s.thousands--
		s.Reset(strings.Repeat(`{"candidate": "a b", "reference": "a"}`+"\n", 1000))
	}
	return s.Reader.Read(p)
}

func TestCorpusStreamsInConstantMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("scores many pairs")
	}
	for _, command := range []string{"rouge", "bleu"} {
		var live []int64
		stream := &pairStream{thousands: 20}
		stream.between = func() {
			if stream.thousands == 18 || stream.thousands == 1 {
				var stats runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&stats)
				live = append(live, int64(stats.HeapAlloc))
			}
		}
		status := cli.Execute(t.Context(), program, []string{command}, struct{ io.Reader }{stream}, io.Discard,
			io.Discard)
		// Keeping the figures of each pair would take over 4 MB.
		if status != cli.ExitOK || live[1]-live[0] > 1<<20 {
			t.Errorf("%s: status %d; live bytes went from %d to %d", command, status, live[0], live[1])
		}
	}
}

// cancelling is an output that interrupts the command at its first write.
type cancelling struct {
	strings.Builder
	cancel context.CancelFunc
}

func (c *cancelling) Write(p []byte) (int, error) {
	c.cancel()
	return c.Builder.Write(p)
}

func TestInterruptKeepsFinishedPairs(t *testing.T) {
	for _, command := range []string{"rouge", "bleu"} {
		ctx, cancel := context.WithCancel(t.Context())
		out := &cancelling{cancel: cancel}
		status := cli.Execute(ctx, program, withFiles(t, command+" -each -json pairs", metricFiles), nil, out,
			io.Discard)
		if lines := strings.Count(out.String(), "\n"); status != cli.ExitInterrupted || lines != 1 {
			t.Errorf("%s: status %d after %d lines, want %d after 1", command, status, lines, cli.ExitInterrupted)
		}
	}
}
