package metric

import (
	"math"
	"strings"
	"testing"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/cli/clitest"
	"github.com/plumb/plumb/rouge"
)

const rougePairs = `{"candidate": "the children went home", "reference": "the child goes home"}
{"candidate": "c d\na b", "reference": "a b\nc d e f"}
`

// A rougeLine is a line of the output of rouge -json.
type rougeLine struct {
	Rouge1, Rouge2, RougeL, RougeLsum rouge.Score

	Count                int
	Signature            string
	Baseline             map[string]rouge.Score
	Interval, Comparison map[string]map[string]rouge.Score
}

func rougeTotal(t *testing.T, stdin string, args ...string) rougeLine {
	t.Helper()
	lines := clitest.JSONLines[rougeLine](t,
		program.Run(t, stdin, append([]string{"rouge", "-json"}, args...)...).Succeeds(t))
	if len(lines) != 1 {
		t.Fatalf("%d lines of output, want 1", len(lines))
	}
	return lines[0]
}

func TestRougeOutput(t *testing.T) {
	for _, c := range []struct{ flags, want string }{
		{"-profile google -metrics rougeL,ROUGE1", `metric   precision   recall   F
rougeL   50.00       41.67    45.00
rouge1   75.00       58.33    65.00

pairs: 2
ROUGE|profile:google|stem:no|refs:best-f|version:plumb-1
`},
		{"-each -metrics rouge2,rougeLsum", `  pair     rouge2 F  rougeLsum F
     1         0.00        50.00
     2        50.00        80.00
`},
		{"-each -json -profile perl -stem -metrics rouge1,rouge5,rougeS*",
			`{"rouge1":{"precision":1,"recall":1,"f":1},` +
				`"rouge5":{"precision":0,"recall":0,"f":0},"rougeS*":{"precision":1,"recall":1,"f":1}}
{"rouge1":{"precision":1,"recall":0.66667,"f":0.8},` +
				`"rouge5":{"precision":0,"recall":0,"f":0},"rougeS*":{"precision":0.33333,"recall":0.13333,"f":0.19047}}
`},
		{"-profile google -interval -metrics rouge1", `metric   precision (95%)           recall (95%)             F (95%)
rouge1   75.00 (50.00 to 100.00)   58.33 (50.00 to 66.67)   65.00 (50.00 to 80.00)

pairs: 2
ROUGE|profile:google|stem:no|refs:best-f|version:plumb-1|bs:1000|confidence:0.95|seed:0
`},
	} {
		o := program.Run(t, rougePairs, strings.Fields("rouge "+c.flags)...)
		if got := o.Succeeds(t); got != c.want || o.Stderr != "" {
			t.Errorf("%s: got\n%s%s\nwant\n%s", c.flags, got, o.Stderr, c.want)
		}
	}
}

func TestRougeFlagsReachTheScorer(t *testing.T) {
	const pair = `{"candidate": "Go to bed. Eat the walls.", "references": ["Eat wall.<n>Go to bed.", "Go"]}`
	for _, c := range []struct {
		flags     []string
		precision float64
		signature string
	}{
		{nil, 3. / 6, "profile:unicode"},
		{[]string{"-separator", "<n>"}, 4. / 6, `separator:"<n>"`},
		{[]string{"-split"}, 4. / 6, "split:yes"},
		{[]string{"-split", "-stem"}, 5. / 6, "stem:yes"},
		{[]string{"-combine", "pool"}, 4. / 12, "refs:pool"},
		{[]string{"-max-words", "2"}, 1. / 2, "words:2"},
		{[]string{"-max-bytes", "2"}, 1, "bytes:2"},
		{[]string{"-stop-words", "smart"}, 1. / 3, "stop:596"},
		{[]string{"-stop-words", clitest.TempFile(t, "stop.txt", "The\r\nwalls\r\n")}, 3. / 4, "stop:2"},
		{[]string{"-metrics", "rougeLsum,rougeW,rougeS2,rougeSU2", "-weight", "2"}, 3. / 6, "weight:2|skip:2"},
	} {
		got := rougeTotal(t, pair, c.flags...)
		if math.Abs(got.RougeLsum.Precision-c.precision) > 1e-12 || !strings.Contains(got.Signature, c.signature) {
			t.Errorf("%v: precision %v under %s, want %v under %s", c.flags, got.RougeLsum.Precision, got.Signature,
				c.precision, c.signature)
		}
	}
}

func TestRougeComparesSystems(t *testing.T) {
	references := clitest.TempFile(t, "references", strings.Repeat("a b c d\n", 5))
	args := []string{"-metrics", "rouge1", "-resamples", "99", "-baseline",
		clitest.TempFile(t, "old", strings.Repeat("a x y z\n", 5)), "-", references}
	system := strings.Repeat("a b c z\n", 5)
	got := rougeTotal(t, system, append([]string{"-interval"}, args...)...)
	c := got.Comparison["rouge1"]
	figures := [...]float64{got.Rouge1.F, got.Interval["rouge1"]["low"].F, got.Baseline["rouge1"].F,
		c["difference"].F, c["low"].F, c["p"].F}
	if want := [...]float64{0.75, 0.75, 0.25, 0.5, 0.5, 0.01}; figures != want {
		t.Errorf("got %v, want %v", figures, want)
	}
	table := program.Run(t, system, append([]string{"rouge"}, args...)...).Succeeds(t)
	if want := "rouge1   25.00      75.00    +50.00 (+50.00 to +50.00)   0.01\n"; !strings.Contains(table, want) {
		t.Errorf("got\n%s\nwant a line\n%s", table, want)
	}
}

func TestRougeWarnings(t *testing.T) {
	const onlyASCII, unsplit = "-profile unicode", "rougeLsum -split"
	for _, c := range []struct{ text, flags, want string }{
		{"石匠检查了墙", "-profile perl", onlyASCII},
		{"Die Maurerin prüft die Wand", "-profile google", onlyASCII},
		{"Die Maurerin prüft die Wand", "", ""},
		{strings.Repeat("“rain” ", 40) + "café", "-profile perl", ""},
		{"It rained. We left.", "", unsplit},
		{"it rained . we left .", "", unsplit},
		{"下雨了。我们走了。", "", unsplit},
		{"It rained. We left.", "-split", ""},
		{"It rained. We left.", "-metrics rouge1,rougeL", ""},
		{`It rained.\nWe left.`, "", ""},
		{"Dr. Lee paid $3.50 for it.", "", ""},
	} {
		pair := `{"candidate": "` + c.text + `", "reference": "` + c.text + `"}`
		program.Run(t, pair, strings.Fields("rouge "+c.flags)...).Warns(t, strings.Fields(c.want)...)
	}
}

func TestRougeRefusesEmptyStopWords(t *testing.T) {
	program.Run(t, rougePairs, "rouge", "-stop-words", clitest.TempFile(t, "stop.txt", "\n")).Exits(t,
		cli.ExitFailure, "stop.txt")
}

func TestRougeBadUsage(t *testing.T) {
	for flags, want := range map[string]string{
		"-profile java":                   "java unicode perl",
		"-combine mean":                   "mean best-f pool",
		"-metrics rouge1,bleu":            "-metrics bleu",
		"-metrics rougeS0":                "-metrics rougeS0",
		"-metrics rouge5,rouge6":          "-metrics rouge6",
		"-metrics rougeS4,rougeSU*":       "-metrics rougeSU*",
		"-metrics rouge101":               "101",
		"-weight 2":                       "-weight rougeW",
		"-max-words 1 -max-bytes 1":       "word byte",
		"-each -interval":                 "-each",
		"-seed 1":                         "-seed -interval",
		"-interval -confidence 95":        "95 0.95",
		"-interval -resamples 2000000000": "2000000000 1000000",
	} {
		program.Run(t, rougePairs, strings.Fields("rouge "+flags)...).Exits(t, cli.ExitUsage, strings.Fields(want)...)
	}
}

func FuzzRougeMetrics(f *testing.F) {
	f.Add("rouge1,rougeLsum")
	f.Add("rougeSU4, rougeW")
	f.Fuzz(func(_ *testing.T, value string) {
		var o rouge.Options
		if _, err := parseRougeMetrics(&o, value); err != nil {
			return
		}
		if scorer, err := rouge.New(o); err == nil {
			scorer.Score("a b c", "a c")
		}
	})
}
