package generate

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/plumb/plumb/cmd/plumb/internal/cli/clitest"
)

const captions = `A farmer leads two horses along a muddy path toward the barn.

Several students are painting a mural on the wall of their school.
A waiter carries a tray of drinks through a crowded restaurant.
Two fishermen mend their nets on a wooden pier at sunrise.
`

func TestEstimate(t *testing.T) {
	got := clitest.JSONLines[estimateReport](t,
		program.Run(t, captions, "estimate", "-model", clitest.SmoothedModel, "-json").Succeeds(t))[0]
	if math.Abs(got.Alpha-0.1) > 0.04 || math.Abs(got.Delta*float64(got.Vocab)/(20*got.Alpha)-1) > 0.05 ||
		math.Abs(got.Penalty-math.Log(1-got.Alpha)) > 1e-9 {
		t.Fatalf("got %+v; want alpha near 0.1, its penalty, and delta 20 alpha/V", got)
	}
	text := program.Run(t, captions, "estimate", "-model", clitest.SmoothedModel).Succeeds(t)
	if bound := fmt.Sprintf("length bound  %.0f ", *got.MaxLength); !strings.Contains(text, bound) {
		t.Errorf("%q is not in:\n%s", bound, text)
	}
	program.Run(t, "\n", "estimate", "-model", clitest.SmoothedModel).Exits(t, 1, "no input")
	program.Run(t, captions, "estimate", "-model", clitest.SmoothedModel, "-inputs=0").Exits(t, 2, "-inputs is 0")
}

func TestAutomaticDeltaIsTheEstimates(t *testing.T) {
	generate := func(delta string) string {
		return program.Run(t, captions, "generate", "-model", clitest.SmoothedModel, "-json", "-delta",
			delta).Succeeds(t)
	}
	estimated := clitest.JSONLines[estimateReport](t,
		program.Run(t, captions, "estimate", "-model", clitest.SmoothedModel, "-json").Succeeds(t))[0]
	if auto := generate("auto"); auto != generate(estimated.Setting.String()) || auto == generate("0") {
		t.Errorf("-delta auto gives\n%s\nwant what the estimated setting gives, and 0 does not", auto)
	}
}
