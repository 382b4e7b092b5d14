package metric

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/plumb/plumb/bleu"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/cli/clitest"
)

// inFolderOfSystems changes to a folder with a file of references and three systems'.
func inFolderOfSystems(t *testing.T) {
	t.Helper()
	const old = "The ferry left the quay at noon.\nIt returned before the storm began.\nNo one on the island had " +
		"expected it.\n" +
		"The captain said the motor was fine.\nTickets will be refunded on Monday.\nA small boat runs twice a week.\n"
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"ref": "The ferry left the pier at noon.\nIt came back before the storm began.\nNobody on the island had " +
			"expected it.\n" +
			"The captain said that the engine was sound.\nTickets will be refunded on Monday.\nA smaller boat " +
			"will run twice a week.\n",
		"hyp.new": "At noon the ferry left the pier.\nIt came back before the storm began.\nNobody on the island " +
			"expected it.\n" +
			"The captain said that the engine was fine.\nTickets are refunded Monday.\nA smaller boat will run " +
			"two times a week.\n",
		"hyp.old": old, "hyp.same": old,
	} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func runLine(t *testing.T, line string) clitest.Outcome {
	t.Helper()
	return program.Run(t, "", strings.Fields(line)...)
}

func TestEverySystemHasANamedRow(t *testing.T) {
	inFolderOfSystems(t)
	for args, want := range map[string][]string{
		"-reference ref hyp.new": {"hyp.new "},
		"-reference ref hyp.old hyp.new hyp.same": {"hyp.old ", "hyp.new hyp.old",
			"hyp.same hyp.old"},
		"-baseline ./hyp.old -reference ref hyp.new hyp.old": {"hyp.old ", "hyp.new hyp.old"},
		"-baseline hyp.old -baseline hyp.same hyp.new ref": {"hyp.old ", "hyp.same ",
			"hyp.new hyp.old", "hyp.new hyp.same"},
		"-baseline hyp.old -baseline hyp.old -interval hyp.new ref": {"hyp.new hyp.old"},
		"-baseline hyp.old -reference ref -reference ref hyp.new hyp.same": {"hyp.old ", "hyp.new hyp.old",
			"hyp.same hyp.old"},
	} {
		for _, command := range []string{"bleu -json ", "rouge -json "} {
			output := runLine(t, command+args).Succeeds(t)
			lines := slices.Collect(strings.Lines(output))
			var got []string
			for i, names := range clitest.JSONLines[fileNames](t, output) {
				got = append(got, names.System+" "+names.BaselineSystem)
				if names.BaselineSystem == "" {
					continue
				}
				// The row is what comparing just those two gives.
				pair := "-interval -baseline " + names.BaselineSystem + " " + names.System + " " +
					"" + strings.Join(names.References, " ")
				if alone := runLine(t, command+pair).Succeeds(t); alone != lines[i] {
					t.Errorf("%s%s: got\n%swant\n%s", command, args, lines[i], alone)
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s%s: got %q, want %q", command, args, got, want)
			}
		}
	}
}

func TestTableOfSystems(t *testing.T) {
	inFolderOfSystems(t)
	const want = `metric   system    F (95%)                     against   difference (95%)         p
rouge1   ref       100.00 (100.00 to 100.00)   -         -                        -
rouge1   ./ref.2   100.00 (100.00 to 100.00)   ref       +0.00 (+0.00 to +0.00)   1

references: ref
pairs: 6
`
	if err := os.Link("ref", "ref.2"); err != nil {
		t.Skip(err)
	}
	if got := runLine(t, "rouge -metrics rouge1 -reference ref ref ./ref.2").Succeeds(t); !strings.HasPrefix(got,
		want) {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestSystemsTakenForReferencesShow(t *testing.T) {
	inFolderOfSystems(t)
	run := runLine(t, "bleu hyp.new hyp.old hyp.same ref")
	if !strings.Contains(run.Stdout, "references: hyp.old\nreferences: hyp.same\nreferences: ref\n") {
		t.Errorf("the references are not named:\n%s", run.Stdout)
	}
	if run := runLine(t, "bleu -baseline hyp.old hyp.new ref ref"); run.Stderr != "" ||
		!strings.Contains(run.Stdout, "system: hyp.new\nbaseline: hyp.old\n") {
		t.Errorf("got %+v", run)
	}
}

// The figures are those of SacreBLEU 2.6.0's PairedTest, which resamples in float32.
func TestPairedBSEqualsSacreBLEU(t *testing.T) {
	inFolderOfSystems(t)
	want := [][2]bleu.PairedBS{
		{{Mean: 55.61027, CI: 21.00173}, {Mean: 69.96783, CI: 13.97918}},
		{{Mean: 59.55337, CI: 19.32634, P: 330. / 1001}, {Mean: 80.82742, CI: 9.76152, P: 112. / 1001}},
		{{Mean: 55.61027, CI: 21.00173, P: 1. / 1001}, {Mean: 69.96783, CI: 13.97918, P: 1. / 1001}},
	}
	const args = "-paired-bs -reference ref hyp.old hyp.new hyp.same"
	var got [][2]bleu.PairedBS
	for _, total := range clitest.JSONLines[bleuTotal](t, runLine(t, "bleu -json "+args).Succeeds(t)) {
		got = append(got, [2]bleu.PairedBS{total.PairedBS.BLEU, total.PairedBS.ChrF})
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-4)); diff != "" {
		t.Error(diff)
	}
	table := runLine(t, "bleu "+args).Succeeds(t)
	for _, phrase := range []string{"(59.55 ± 19.33)", "0.3297\n",
		"test:paired-bs|bs:1000|confidence:0.95|seed:12345"} {
		if !strings.Contains(table, phrase) {
			t.Errorf("no %q in\n%s", phrase, table)
		}
	}
	for args, phrase := range map[string]string{
		"-paired-bs hyp.new ref": "-baseline", "-confidence 0.9 " + args: "0.95",
		"-seed 0 " + args:                      "-seed",
		"-each -reference ref hyp.old hyp.new": "-each",
	} {
		runLine(t, "bleu "+args).Exits(t, cli.ExitUsage, phrase)
	}
}

// The figures are SacreBLEU's.
func TestReferencesWithTabsOrNull(t *testing.T) {
	files := map[string]string{
		"candidates": "The ferry left the pier at noon.\nHello there\nIt came back before the storm began.\n",
		"tabs": "The ferry left the quay at noon.\tAt noon the ferry left the pier.\nHello there\tHi there\n" +
			"It returned before the storm began.\tIt came back before the storm.\n",
		"nulls": `{"candidate": "a b c d", "references": [null, "a b c d e"]} {"candidate": "e f g h", "references": ["e f g h", "x"]}`,
		"one":   `{"reference": "a b c d e"} {"reference": "e f g h"}`,
		"two":   `{"reference": null} {"reference": "x"}`,
		"void":  `{"candidate": "a", "references": [null]}`,
	}
	files["tabs.tsv"] = files["tabs"]
	files["extra"] = strings.Replace(files["tabs"], "Hi there", "Hi\tthere", 1)
	for _, c := range []struct {
		args           string
		bleu           float64
		nrefs, warning string
	}{
		{"candidates tabs", 35.31, "1", "-num-refs"},
		{"-num-refs 2 candidates tabs", 85.90, "2", ""},
		{"-num-refs 2 candidates extra", 85.90, "2", "tabs"},
		{"-num-refs 2 candidates tabs.tsv", 85.90, "2", ""},
		{"nulls", 88.25, "var", ""},
		{"nulls one two", 88.25, "var", ""},
	} {
		run := program.Run(t, "", withFiles(t, "bleu -json "+c.args, files)...)
		got := clitest.JSONLines[bleuTotal](t, run.Succeeds(t))[0]
		if math.Abs(got.BLEU-c.bleu) > 0.005 || !strings.Contains(got.Signature, "nrefs:"+c.nrefs) ||
			!strings.Contains(run.Stderr, c.warning) || c.warning == "" && run.Stderr != "" {
			t.Errorf("%s: got %v under %s, and %q", c.args, got.BLEU, got.Signature, run.Stderr)
		}
	}
	for args, phrase := range map[string]string{
		"-num-refs 3 candidates tabs": "line 1", "-num-refs 2 nulls": "-num-refs",
		"void": "void",
	} {
		program.Run(t, "", withFiles(t, "bleu "+args, files)...).Exits(t, cli.ExitFailure, phrase)
	}
}

func TestABlankLineOfSeveralReferencesKeepsItsPlace(t *testing.T) {
	files := map[string]string{
		"candidates": "a b c d\ne\nf g h i\n",
		"one":        "a b c d\n\nf g h j\n",
		"two":        "a b c e\n\nf g h i\n",
		"tabs":       "a b c d\ta b c e\n\t\nf g h j\tf g h i\n",
	}
	for _, args := range []string{"candidates one two", "-num-refs 2 candidates tabs"} {
		out := program.Run(t, "", withFiles(t, "bleu -json "+args, files)...).Succeeds(t)
		want := 100 * math.Pow(8.0/9, 0.25) // only the word "e" has no match
		if got := clitest.JSONLines[bleuTotal](t, out)[0].BLEU; math.Abs(got-want) > 0.005 {
			t.Errorf("%s: got %v, want %v", args, got, want)
		}
	}
}

func TestEachKeepsTheID(t *testing.T) {
	files := map[string]string{"candidates": "a\nb\nc\n",
		"references": `{"id": "x", "reference": "a"} {"id": 7, "reference": "a"} {"reference": "a"}`}
	for _, command := range []string{"rouge", "bleu"} {
		output := program.Run(t, "", withFiles(t, command+" -each -json candidates references", files)...).Succeeds(t)
		got, want := clitest.JSONLines[struct{ ID any }](t, output), []struct{ ID any }{{"x"}, {7.0}, {nil}}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", command, got, want)
		}
	}
}

func TestAZeroIsNotTakenForTheDefaultInSilence(t *testing.T) {
	const pair = `{"candidate": "a b x c d", "reference": "a b y c d"}`
	for _, smoothing := range []string{"floor", "add-k"} {
		got := clitest.JSONLines[bleuTotal](t,
			program.Run(t, pair, "bleu", "-json", "-smooth", smoothing, "-smooth-value", "0").Succeeds(t))[0]
		if got.BLEU != 0 || !strings.Contains(got.Signature, "smooth:none") {
			t.Errorf("%s: got %v under %s, want 0", smoothing, got.BLEU, got.Signature)
		}
	}
	for _, flag := range []string{"-resamples", "-confidence", "-weight"} {
		program.Run(t, pair, "rouge", "-interval", "-metrics", "rougeW", flag, "0").Exits(t, cli.ExitUsage, flag)
	}
}

func TestCostlyPairsAreRefused(t *testing.T) {
	long := clitest.TempFile(t, "long", "short\n"+strings.Repeat("a ", 60_000))
	program.Run(t, "", "rouge", "-metrics", "rougeW", long, long).
		Exits(t, cli.ExitFailure, "line 2", "ROUGE-W", "-max-words")
	many := `{"candidate": "` + strings.Repeat("a", 70_000) + `", "references": ["a"` + strings.Repeat(`,"a"`,
		maxReferences-1) + `]}`
	program.Run(t, many, "bleu").Exits(t, cli.ExitFailure, "70000", "1000")
}
