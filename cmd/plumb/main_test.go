package main

import (
	"strings"
	"testing"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/cli/clitest"
)

func TestEveryCommandExplainsItself(t *testing.T) {
	program := clitest.Program(commands)
	list := program.Run(t, "", "help").Succeeds(t)
	for _, c := range commands {
		if c.Summary == "" || !strings.Contains(list, c.Summary) {
			t.Errorf("%s has no summary in the list of commands", c.Name)
		}
		words := strings.Fields(c.Name)
		help := program.Run(t, "", append(words, "-h")...).Succeeds(t)
		if !strings.HasPrefix(help, "Usage: plumb "+c.Name) || !strings.Contains(help, "  plumb "+c.Name+" ") &&
			!strings.Contains(help, "| plumb "+c.Name+" ") {
			t.Errorf("%s -h lacks its usage or an example:\n%s", c.Name, help)
		}
		program.Run(t, "", append(words, "-no-such-flag")...).Exits(t, cli.ExitUsage, "-no-such-flag")
	}
}
