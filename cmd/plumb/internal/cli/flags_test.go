package cli_test

import (
	"context"
	"strings"
	"testing"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/cli/clitest"
)

func TestAFlagGivenTwiceIsNotDroppedInSilence(t *testing.T) {
	set := clitest.Program{{Name: "toy", Run: func(_ context.Context, e *cli.Env, args []string) error {
		e.Flags.JSON()
		e.Flags.Int("width", 0, "a number")
		e.Flags.Func("rule", "a rule", func(string) error { return nil })
		e.Flags.Repeatable("ban", "a word", func(string) error { return nil })
		_, err := e.Flags.Parse(args)
		return err
	}}}
	for args, want := range map[string]string{
		"-width 4 -json --width=8":         `-width "4" "8"`,
		"-rule a -rule b":                  `-rule "a"`,
		"-json -json=false":                `-json "true" "false"`,
		"-width 4 -width 4 -json -json":    "",
		"-ban a -ban b":                    "",
		"-ban -width -width 2 -- -width 3": "",
	} {
		set.Run(t, "", strings.Fields("toy "+args)...).Warns(t, strings.Fields(want)...)
	}
}
