package metric

import (
	"math"
	"strings"
	"testing"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/cli/clitest"
)

const (
	bleuCandidates = "The bridge reopens on Monday.\nRain isn't due in the North…\n"
	bleuReferences = "The bridge reopens on Monday.\nRain isn't expected in the north today…\n"
)

func bleuOutput(t *testing.T, args ...string) string {
	t.Helper()
	args = append(append([]string{"bleu"}, args...), "-", clitest.TempFile(t, "references", bleuReferences))
	return program.Run(t, bleuCandidates, args...).Succeeds(t)
}

// The figures in these tests are SacreBLEU's.
func TestBLEUFlagsReachTheScorers(t *testing.T) {
	for _, c := range []struct {
		flags      string
		bleu, chrF float64
		signature  string
	}{
		{"", 56.8556, 65.3515, "tok:13a"},
		{"-tokenize intl", 57.7735, 65.3515, "tok:intl"},
		{"-lowercase", 56.8556, 72.1092, "case:lc"},
		{"-smooth add-k -smooth-value 2", 64.0157, 65.3515, "add-k[2.00]"},
		{"-chrf-word-order 2", 56.8556, 66.9087, "chrF2++"},
	} {
		got := clitest.JSONLines[bleuTotal](t, bleuOutput(t, strings.Fields("-json "+c.flags)...))[0]
		if math.Abs(got.BLEU-c.bleu) > 1e-4 || math.Abs(got.ChrF-c.chrF) > 1e-4 ||
			!strings.Contains(got.Signature+got.ChrFSignature, c.signature) {
			t.Errorf("%s: got %+v, want %v and %v under %s", c.flags, got, c.bleu, c.chrF, c.signature)
		}
	}
}

func TestBLEUTables(t *testing.T) {
	for flags, want := range map[string]string{
		"": `BLEU              56.86
chrF              65.35
precisions        83.3 / 70.0 / 50.0 / 50.0
brevity penalty   0.920
length ratio      0.923 (12 / 13 tokens)

pairs: 2
BLEU|nrefs:1|case:mixed|eff:no|tok:13a|smooth:exp|version:plumb-1
chrF2|nrefs:1|case:mixed|eff:yes|nc:6|nw:0|space:no|version:plumb-1
`,
		"-each": `  pair     BLEU     chrF
     1   100.00   100.00
     2    19.43    38.15
`,
	} {
		if got := bleuOutput(t, strings.Fields(flags)...); got != want {
			t.Errorf("%q: got\n%s\nwant\n%s", flags, got, want)
		}
	}
}

func TestBLEUComparesSystems(t *testing.T) {
	args := []string{"-interval", "-baseline", clitest.TempFile(t, "perfect", bleuReferences)}
	got := clitest.JSONLines[bleuTotal](t, bleuOutput(t, append(args, "-json")...))[0]
	if got.Baseline.BLEU != 100 || got.Comparison.BLEU.Difference != got.BLEU-100 ||
		got.Comparison.ChrF.Difference != got.ChrF-100 {
		t.Errorf("got %+v, %+v and %+v", got, got.Baseline, got.Comparison)
	}
	table := bleuOutput(t, args...)
	for _, want := range []string{"chrF (95%)        65.35 (38.15 to 100.00)\n",
		"chrF     100.00     65.35    -34.65 (-61.85 to +0.00)"} {
		if !strings.Contains(table, want) {
			t.Errorf("got\n%s\nwant in it %q", table, want)
		}
	}
}

func TestBLEUWarnings(t *testing.T) {
	for _, c := range []struct{ candidate, reference, flags, want string }{
		{"it rained .", "it rained .", "", "tokenized"},
		{"it rained .", "it rained .", "-tokenize none", ""},
		{"下雨了。", "下雨了。", "-each", "-tokenize zh"},
		{"下雨了。", "下雨了。", "-tokenize zh", ""},
		{"cafe\u0301", "café", "", "NFC"},
		{"It rained.", "", "", "blank"},
		{"It rained.", "It rained.", "", ""},
	} {
		pair := `{"candidate": "` + c.candidate + `", "reference": "` + c.reference + `"}`
		program.Run(t, pair, strings.Fields("bleu "+c.flags)...).Warns(t, strings.Fields(c.want)...)
	}
}

func TestBLEUBadUsage(t *testing.T) {
	for flags, want := range map[string]string{
		"-tokenize spm":      "spm 13a zh",
		"-smooth laplace":    "laplace exp add-k",
		"-smooth-value 1":    "exp",
		"-chrf-word-order 9": "9",
	} {
		program.Run(t, "", strings.Fields("bleu "+flags)...).Exits(t, cli.ExitUsage, strings.Fields(want)...)
	}
}
