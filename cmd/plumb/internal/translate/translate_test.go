package translate

import (
	"strings"
	"testing"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/cli/clitest"
)

var program = clitest.Program{Command}

func translateWith(t *testing.T, stdin string, args ...string) clitest.Outcome {
	t.Helper()
	return program.Run(t, stdin, append([]string{"translate", "-model", clitest.SmoothedModel}, args...)...)
}

func TestTranslateKeepsTheFileAsItWas(t *testing.T) {
	const source = "\uFEFF# A woman sings.\r\n\r\n- Two dogs play.\r\n"
	file := clitest.TempFile(t, "guide.md", source)
	if run := translateWith(t, "", file); run.Succeeds(t) != "\uFEFF# Eine Frau singt.\r\n\r\n- Zwei Hunde spielen.\r\n" || run.Stderr != "" {
		t.Errorf("got %q, and on standard error %q", run.Stdout, run.Stderr)
	}
	got := clitest.JSONLines[plumb.Translation](t, translateWith(t, "", "-json", "-glossary", clitest.TempFile(t, "terms", "dogs\tPudel\n"), file).Succeeds(t))[0]
	if s := got.Sentences[1]; source[s.Start:s.End] != "Two dogs play." || !strings.Contains(s.Text, "Pudel") {
		t.Errorf("got %+v", s)
	}
}

func TestTranslateSaysWhatIsWrong(t *testing.T) {
	translateWith(t, "A dog.", "-glossary", clitest.TempFile(t, "terms", "a\tb\nc=d\n")).Exits(t, cli.ExitFailure, "line 2", "a tab")
	translateWith(t, "A dog.", "-format", "mail").Exits(t, cli.ExitUsage, "-format is mail")
	translateWith(t, "A dog.", "-n-best", "2").Exits(t, cli.ExitUsage, "one translation")
	translateWith(t, "A dog.\n\nA man from Łódź.").Exits(t, cli.ExitOK, "line 3", "Łódź")
	translateWith(t, `<meta charset="latin1"><p>A dog.`, "-format", "html").Exits(t, cli.ExitOK, "charset latin1")
}
