package translate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/internal/testkit"
)

func glossaryOf(t testing.TB, file string) Options {
	t.Helper()
	var g Glossary
	for _, term := range testkit.Must(ReadTerms("terms", strings.NewReader(file))) {
		if err := g.Add(term); err != nil {
			t.Fatal(err)
		}
	}
	return Options{Glossaries: []Glossary{g}}
}

func TestReadTerms(t *testing.T) {
	got, err := ReadTerms("terms", strings.NewReader("\uFEFF# animals\r\ndog\tPudel\tPudels\t\r\n\t\r\n\"a \"\"b\"\"\"\t c \r\n"))
	if diff := cmp.Diff([]Term{{"dog", []string{"Pudel", "Pudels"}}, {`a "b"`, []string{"c"}}}, got); diff != "" || err != nil {
		t.Error(err, diff)
	}
	for file, says := range map[string]string{
		"a\tb\n\nc,d\n": "line 3", "a\tb\n\tc\n": "line 2", "# only this\n": "no terms",
		"English\tDeutsch\na\tb\n": "header", "en-US\tde\n": "header", "Source term\tTarget term\n": "header",
	} {
		_, err := ReadTerms("terms", strings.NewReader(file))
		testkit.WantError(t, err, says)
	}
	for _, file := range []string{"German\tDeutsch\n", "English\tEnglisch\n", "source\tQuelle\nit\tes\n"} {
		if terms, err := ReadTerms("terms", strings.NewReader(file)); len(terms) != strings.Count(file, "\n") {
			t.Errorf("%q gives %v and %v", file, terms, err)
		}
	}
}

func TestALackingTermIsShownAndRequired(t *testing.T) {
	model := writing(strings.NewReplacer("We sent your", "Wir schickten Ihr", "parcel", "Paket", "yesterday", "gestern").Replace)
	source := Source{Text: testkit.ReadFile(t, "testdata/glossary-link.md"), Format: document.Markdown}
	got := translateWith(t, model, source, glossaryOf(t, testkit.ReadFile(t, "testdata/glossary-link.tsv")))
	if want := "Wir schickten Ihr [Sendung](p.html) gestern.\n"; got.Text != want || got.warnings() != "" {
		t.Errorf("got %q, want %q\n%s", got.Text, want, got.warnings())
	}
	if diff := cmp.Diff([][]string{{" Sendung"}}, model.calls[1][0].Require); diff != "" {
		t.Error(diff)
	}
}

func TestTheDigitsOfATermAreTheGlossarys(t *testing.T) {
	model := writing(strings.NewReplacer("We sell", "Wir liefern", "files to", "Dateien an").Replace)
	source := Source{Text: "We sell 40 MP3 files to B2B."}
	got := translateWith(t, model, source, glossaryOf(t, "MP3\tMusik\nB2B\tFirmen\n"))
	if want := "Wir liefern 40 Musik Dateien an Firmen."; got.Text != want || got.warnings() != "" {
		t.Errorf("got %q, want %q\n%s", got.Text, want, got.warnings())
	}
}

func TestWhichTermCounts(t *testing.T) {
	var file strings.Builder
	file.WriteString("new\tØa\nnew york\tØb\nNew York\tØc\n.net\tdotnet\ndog\tØd\n")
	for i := range 20_000 {
		fmt.Fprintf(&file, "new %d\tneu\n", i)
	}
	model := shouting()
	model.unreadable = "Ø"
	source := Source{Text: "New York. NEW YORK. New Yorker. Use .NET on dog.txt or {dog} dogs."}
	got := translateWith(t, model, source, glossaryOf(t, file.String()))
	if want := "Øc. Øb. Øa YORKER. USE dotnet ON dog.txt OR {dog} DOGS."; got.Text != want {
		t.Errorf("got %q, want %q", got.Text, want)
	}
}

func FuzzReadTerms(f *testing.F) {
	f.Add("a b\tc\t\"d\"\"\"\n#\n-x-\ty\n", "so a b and -x- too")
	f.Fuzz(func(t *testing.T, file, text string) {
		if _, err := ReadTerms("terms", strings.NewReader(file)); err == nil {
			translateWith(t, shouting(), Source{Text: text}, glossaryOf(t, file))
		}
	})
}
