package textio

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/plumb/plumb/internal/testkit"
)

// rows returns the "article" of each record of a file of that name.
func rows(name, content string) ([]string, error) {
	return articlesOf(NewReader(name, strings.NewReader(content)))
}

func TestShapesOfTablesReadAlike(t *testing.T) {
	want := []string{"One, é; \"two\".\nThree.", ""}
	const cell = "\"One, é; \"\"two\"\".\nThree.\""
	for name, text := range map[string]string{
		"plain.csv":         "id,article\n1," + cell + "\n2,",
		"semicolons.CSV":    "id;Article \n1;" + cell + "\n2;",
		"excel.csv":         "sep=;\nid;article\n1;" + cell + "\n2;",
		"tabs.csv":          "id\tarticle\n1\t" + cell + "\n2\t",
		"tabs.tsv.gz":       "article\tid\n" + cell + "\t1\n\t2",
		"blank rows.csv":    "\n,\nid,article\n\n1," + cell + "\n , \n2,\n,",
		"blank columns.csv": ",id,article,,\n0,1," + cell + "\n1,2,,,,",
		"one column.csv":    "article\n" + cell + "\n\n\"\"",
	} {
		for form, content := range savedForms(text + "\n") {
			if got, err := rows(name, content); err != nil || !cmp.Equal(got, want) {
				t.Errorf("%s, %s: got %q, %v", name, form, got, err)
			}
		}
	}
}

func TestQuotesInPlainTSVAreText(t *testing.T) {
	want := []string{`He said "no".`, `"No," he said.`, `A 5" nail`}
	got, err := rows("in.tsv", "article\tid\n"+strings.Join(want, "\tx\n")+"\tx\n")
	if err != nil || !cmp.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBadTables(t *testing.T) {
	for content, want := range map[string][]string{
		"id,article\n1,\"a\nb\"\n2,c,d\n": {"line 4", "3 cells"},
		"\n\nid,article\n1\n":             {"line 4", "1 cells"},
		"A title\nid,article\n1,a\n":      {"line 2", `"A title"`},
		"A title,\nid,article\n1,a\n":     {"line 2", "first row", `"A title"`},
		"id,article\n1,\"cut\n2,b\n":      {"line 2", "quote"},
		"id,article\n1,a \"b\"\n":         {"line 2", "quote"},
		"id,text\n\n1,\"a\nb\"\n":         {"line 3", `"article"`, `"id", "text"`},
		"article,article\na,b\n":          {"line 2", "twice"},
		"id,article\n1,caf\xe9\n":         {"line 2", "UTF-8"},
	} {
		_, err := rows("in.csv", content)
		testkit.WantError(t, err, want...)
	}
	_, err := articlesOf(newReader("in.csv", strings.NewReader("article\n\"12345\n67890\n1\"\n"), 10, 0))
	testkit.WantError(t, err, "limit of 10 bytes")
}

func TestARaggedRowCostsOnlyItself(t *testing.T) {
	const content = "id,article\n1,a\n2,\"b\nb\",c\n3\n4,d\n5,\"open\n6,e\n"
	want := []string{"a", "bad 3", "bad 5", "d", "end 7"}
	if got := outcomes(NewReader("in.csv", strings.NewReader(content))); !cmp.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatPackageCSVWritesIsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.StringMatching("[aé,;\t\n\" ]{0,8}"), 1, 5).Draw(t, "cells")
		var file strings.Builder
		w := csv.NewWriter(&file)
		w.Comma = rapid.SampledFrom([]rune(",;\t")).Draw(t, "separator")
		table := [][]string{{"article", "id"}}
		for _, cell := range want {
			table = append(table, []string{cell, "1"})
		}
		if err := w.WriteAll(table); err != nil {
			t.Fatal(err)
		}
		if got, err := rows("in.csv", file.String()); err != nil || !cmp.Equal(got, want) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}
