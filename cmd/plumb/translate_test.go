package main

import (
	"strings"
	"testing"

	"github.com/plumb/plumb"
)

func translateWith(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()
	return runPlumb(t, stdin, append([]string{"translate", "-model", smoothedModel}, args...)...)
}

func TestTranslateKeepsTheFileAsItWas(t *testing.T) {
	const source = "\uFEFF# A woman sings.\r\n\r\n- Two dogs play.\r\n"
	file := tempFile(t, "guide.md", source)
	if run := translateWith(t, "", file); run.succeeds(t) != "\uFEFF# Eine Frau singt.\r\n\r\n- Zwei Hunde spielen.\r\n" || run.stderr != "" {
		t.Errorf("got %q, and on standard error %q", run.stdout, run.stderr)
	}
	got := jsonLines[plumb.Translation](t, translateWith(t, "", "-json", "-glossary", tempFile(t, "terms", "dogs\tPudel\n"), file).succeeds(t))[0]
	if s := got.Sentences[1]; source[s.Start:s.End] != "Two dogs play." || !strings.Contains(s.Text, "Pudel") {
		t.Errorf("got %+v", s)
	}
}

func TestTranslateSaysWhatIsWrong(t *testing.T) {
	translateWith(t, "A dog.", "-glossary", tempFile(t, "terms", "a\tb\nc=d\n")).fails(t, exitFailure, "line 2", "a tab")
	translateWith(t, "A dog.", "-format", "mail").fails(t, exitUsage, "-format is mail")
	translateWith(t, "A dog.", "-n-best", "2").fails(t, exitUsage, "one translation")
	translateWith(t, "A dog.\n\nA man from Łódź.").fails(t, exitOK, "line 3", "Łódź")
	translateWith(t, `<meta charset="latin1"><p>A dog.`, "-format", "html").fails(t, exitOK, "charset latin1")
}
