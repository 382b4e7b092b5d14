package generate

import (
	"math"
	"testing"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/cli/clitest"
)

func TestShareIsOfAllTheChoicesHoweverManyArePrinted(t *testing.T) {
	choices := clitest.TempFile(t, "choices", "the\nwe\nno\n")
	all := generateJSON(t, "t5", gateLine, "-width 3 -n-best 3 -choices", choices)
	if len(all) != 3 {
		t.Fatalf("got %+v, want each choice", all)
	}
	together := 0.0
	for _, output := range all {
		together += math.Exp(output.LogProb)
	}
	best := generateJSON(t, "t5", gateLine, "-choices", choices)[0]
	if want := math.Exp(best.LogProb) / together; math.Abs(*best.Share-want) > 1e-3 || want > 0.99 {
		t.Errorf("the share is %v, want %v", *best.Share, want)
	}
	if math.Abs(best.Coverage/together-1) > 1e-3 {
		t.Errorf("the coverage is %v, want %v", best.Coverage, together)
	}
}

func TestAnEmptyOutputIsWarnedOfWithAFlag(t *testing.T) {
	const long = "A farmer and his two daughters lead several tired horses along a muddy path toward the distant barn."
	run := program.Run(t, long, "generate", "-model", clitest.SmoothedModel, "-width", "25", "-length-penalty", "0")
	if got := run.Succeeds(t); got != "\n" {
		t.Fatalf("got %q, so this proves nothing", got)
	}
	run.Exits(t, cli.ExitOK, "line 1", "-delta auto")
}

func TestASchemaThatConstrainsNothingIsRefused(t *testing.T) {
	for schema, place := range map[string]string{
		`{"name": "pet", "strict": true, "schema": {"type": "object"}}`: "#/schema",
		`{"name": "pet", "parameters": {"type": "object"}}`:             "#/parameters",
		`{"animal": "string"}`: "animal",
	} {
		run := generateWith(t, "bart", gateLine, "-schema", clitest.TempFile(t, "file", schema))
		run.Exits(t, cli.ExitUsage, "-schema", place)
	}
}

func TestAMinimumBeyondTheModelIsRefused(t *testing.T) {
	run := program.Run(t, gateLine, "generate", "-model", clitest.SmoothedModel, "-min-len", "1000", "-max-len", "2000")
	run.Exits(t, cli.ExitUsage, "-min-len", "25")
}
