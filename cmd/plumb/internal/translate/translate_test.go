package translate

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/cli/clitest"
	"github.com/plumb/plumb/internal/testkit"
)

var program = clitest.Program{Command}

func commandLine(args ...string) []string {
	return append([]string{"translate", "-model", clitest.SmoothedModel}, args...)
}

func translateWith(t *testing.T, stdin string, args ...string) clitest.Outcome {
	t.Helper()
	return program.Run(t, stdin, commandLine(args...)...)
}

func TestTheFileKeepsItsForm(t *testing.T) {
	const source = "\uFEFF# A woman sings.\r\n\r\n- Two dogs play.\r\n"
	file := clitest.TempFile(t, "guide.md", source)
	run := translateWith(t, "", file)
	if run.Succeeds(t) != "\uFEFF# Eine Frau singt.\r\n\r\n- Zwei Hunde spielen.\r\n" || run.Stderr != "" {
		t.Errorf("got %q, and on standard error %q", run.Stdout, run.Stderr)
	}
	run = translateWith(t, "", "-json", "-glossary", clitest.TempFile(t, "terms", "dogs\tPudel\n"), file)
	s := clitest.JSONLines[record](t, run.Succeeds(t))[0].Sentences[1]
	if source[s.Start:s.End] != "Two dogs play." || !strings.Contains(s.Text, "Pudel") {
		t.Errorf("got %+v", s)
	}
}

func TestAPageDeclaresWhatItHasBecome(t *testing.T) {
	got := translateWith(t, "<meta charset=\"latin1\"><p>Two dogs play.<!-- caf\xe9 -->", "-format", "html").Succeeds(t)
	if want := `<meta charset="utf-8"><p>Zwei Hunde spielen.<!-- café -->`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	file := func(name, content string) string { return clitest.TempFile(t, name, content) }
	translateWith(t, "A dog.", "-glossary", file("terms", "a\tb\nc=d\n")).Exits(t, cli.ExitFailure, "line 2", "a tab")
	translateWith(t, "A dog.", "-format", "mail").Exits(t, cli.ExitUsage, "mail")
	translateWith(t, "A dog.", "-n-best", "2").Exits(t, cli.ExitUsage, "-n-best")
	translateWith(t, "A dog.\n\nA man from Łódź.").Exits(t, cli.ExitOK, "line 3", "Łódź")
	translateWith(t, "", file("en.json", "{\n\"a\": }")).Exits(t, cli.ExitFailure, "en.json", "line 2")

	translateWith(t, "", file("a.yml", "dog: runs\n")).Exits(t, cli.ExitUsage, "a.yml", "YAML", "-format")
	translateWith(t, "", "-format", "text", file("a.yml", "A dog.\n")).Exits(t, cli.ExitOK)
	translateWith(t, "Run:\n\n```sh\nrm -rf old data\n```\n").Exits(t, cli.ExitUsage, "-format")
	translateWith(t, "<!doctype html>\n<p>A dog.").Exits(t, cli.ExitUsage, "-format")

	first, second := file("a.md", "A dog."), file("a.md", "A cat.")
	translateWith(t, "", first, second).Exits(t, cli.ExitUsage, "-out")
	translateWith(t, "", "-out", t.TempDir(), first, second).Exits(t, cli.ExitUsage, first, second)
	translateWith(t, "", "-out", filepath.Dir(first), first).Exits(t, cli.ExitUsage, first)
	translateWith(t, "A dog.", "-out", t.TempDir()).Exits(t, cli.ExitUsage, "standard input")
}

// contents returns the files below a folder but for its ledger.
func contents(t *testing.T, folder string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && name != ledgerName {
			files[name] = testkit.ReadFile(t, filepath.Join(folder, name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestASiteIsTranslatedOnce(t *testing.T) {
	source := t.TempDir()
	out := filepath.Join(source, "de")
	write := func(folder, name, content string) { testkit.WriteFile(t, filepath.Join(folder, name), content) }
	for _, name := range []string{"a.md", "b/c.html", "d.md", "e.md", "site.yml", ".git/f.md"} {
		write(source, name, "Two dogs play.")
	}
	write(source, "bad.srt", "No times.")
	const dogs, woman = "Zwei Hunde spielen.", "Eine Frau singt."
	want := map[string]string{"a.md": dogs, "b/c.html": dogs, "d.md": dogs, "e.md": dogs}
	translateWith(t, "", "-out", out, source).Exits(t, cli.ExitFailure, "bad.srt", "site.yml")
	if diff := cmp.Diff(want, contents(t, out)); diff != "" {
		t.Fatal(diff)
	}

	const cue = "1\n00:00:01,000 --> 00:00:02,000\n"
	write(source, "bad.srt", cue+"A woman sings.")
	write(source, "a.md", "A woman sings.")
	write(out, "d.md", "Improved.")
	write(source, "e.md", "A woman sings.")
	write(out, "e.md", "Improved, and then outdated.")
	run := translateWith(t, "", "-json", "-out", out, source)
	run.Exits(t, cli.ExitOK, filepath.Join(out, "e.md"))
	want = map[string]string{
		"a.md": woman, "b/c.html": dogs, "bad.srt": cue + woman, "d.md": "Improved.", "e.md": "Improved, and then outdated.",
	}
	if diff := cmp.Diff(want, contents(t, out)); diff != "" || len(clitest.JSONLines[record](t, run.Stdout)) != 2 {
		t.Errorf("%s\n%s", diff, run.Stdout)
	}

	translateWith(t, "", "-glossary", clitest.TempFile(t, "terms", "dogs\tPudel\n"), "-out", out, source).Succeeds(t)
	if got := contents(t, out)["b/c.html"]; !strings.Contains(got, "Pudel") {
		t.Errorf("under new settings, the page is still %q", got)
	}
}

func TestASitesSettingsAreNotTranslated(t *testing.T) {
	source, out := t.TempDir(), t.TempDir()
	for name, text := range map[string]string{
		"a.md": "A woman sings.", "package.json": `{"type": "module"}`, "robots.txt": "Disallow: /",
		"locales/app.json": `["A woman sings."]`,
	} {
		testkit.WriteFile(t, filepath.Join(source, name), text)
	}
	translateWith(t, "", "-out", out, source).Exits(t, cli.ExitOK, "app.json and 2 more")
	translateWith(t, "", "-out", out, filepath.Join(source, "locales")).Succeeds(t)
	want := map[string]string{"a.md": "Eine Frau singt.", "app.json": `["Eine Frau singt."]`}
	if diff := cmp.Diff(want, contents(t, out)); diff != "" {
		t.Error(diff)
	}
}

func TestASavedLedgerTellsOurFiles(t *testing.T) {
	folder := t.TempDir()
	testkit.WriteFile(t, filepath.Join(folder, ledgerName),
		`{"version":1,"file":"a/b.md","source":"old","output":"a7bc973835929ba2ff64f6b9b0a346e1"}`+"\n")
	l := testkit.Must(readLedger(folder))
	name := filepath.Join("a", "b.md")
	for _, c := range []struct {
		content, source string
		want            state
	}{{"Hallo.", "old", upToDate}, {"Hallo.", "new", due}, {"Edited.", "old", upToDate}, {"Edited.", "new", foreign}} {
		testkit.WriteFile(t, filepath.Join(folder, name), c.content)
		if got := testkit.Must(l.stateOf(name, c.source)); got != c.want {
			t.Errorf("%+v has the state %d", c, got)
		}
	}
}

// An interrupter ends a command at its first output.
type interrupter struct{ cancel context.CancelFunc }

func (w interrupter) Write(p []byte) (int, error) {
	w.cancel()
	return len(p), nil
}

func TestAnInterruptedSiteGoesOn(t *testing.T) {
	source, out := t.TempDir(), t.TempDir()
	testkit.WriteFile(t, filepath.Join(source, "a.md"), "A woman sings.")
	var long strings.Builder
	for _, who := range []string{"man", "boy", "girl", "dog"} {
		for _, does := range []string{"runs", "jumps", "swims", "sits", "plays"} {
			long.WriteString("A " + who + " " + does + ". ")
		}
	}
	testkit.WriteFile(t, filepath.Join(source, "b.md"), long.String())

	ctx, cancel := context.WithCancel(t.Context())
	args := commandLine("-json", "-out", out, source)
	if status := cli.Execute(ctx, program, args, nil, interrupter{cancel}, io.Discard); status != cli.ExitInterrupted {
		t.Fatalf("the exit status is %d", status)
	}
	journals := testkit.Must(filepath.Glob(filepath.Join(out, ".plumb-journal-*")))
	if got := contents(t, out); len(journals) != 1 || len(got) != 2 || got["a.md"] != "Eine Frau singt." {
		t.Fatalf("the folder has %q", got)
	}
	// What the journal has is not asked again, so a change to it shows.
	testkit.WriteFile(t, journals[0], strings.ReplaceAll(testkit.ReadFile(t, journals[0]), "Mann", "Herr"))
	program.Run(t, "", args...).Succeeds(t)
	if got := contents(t, out); len(got) != 2 || !strings.Contains(got["b.md"], "Herr") || !strings.Contains(got["b.md"], "Hund") {
		t.Errorf("the folder has %q", got)
	}
}
