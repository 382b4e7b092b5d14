package textio

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/plumb/plumb/internal/testkit"
)

// articles returns the "article" of each record, or the first error.
func articles(content string) ([]string, error) { return articlesOf(read(content)) }

func articlesOf(file *Reader) ([]string, error) {
	var texts []string
	for record, err := range file.Records() {
		if err != nil {
			return texts, err
		}
		text, err := record.Text("article")
		if err != nil {
			return texts, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}

func TestShapesOfJSONReadAlike(t *testing.T) {
	want := []string{"One é.\nTwo \"}\\", ""}
	const first, second = `{"id": -1.5e3, "article": "One é.\nTwo \"}\\", "x": [{"]": null}]}`, `{"article":""}`
	for shape, text := range map[string]string{
		"lines":           first + "\n" + second,
		"blank lines":     "\n" + first + "\n\n \n" + second,
		"array":           "[" + first + "," + second + "]",
		"indented array":  "[\n  " + first + ",\n  {\n    \"article\" :\n \"\"\n  }\n]",
		"an array a line": "[" + first + "]\n[]\n[" + second + "]",
		"letter case":     `{"ARTICLE": "One \u00e9.\r\nTwo \"}\\"} {"Article ": ""}`,
		"exact name wins": first + `{"Article": "no", "article": ""}`,
		"sentence lists":  `{"article": ["One é.", "Two \"}\\"]} {"article": []}`,
	} {
		for form, content := range savedForms(text + "\n") {
			if got, err := articles(content); err != nil || !cmp.Equal(got, want) {
				t.Errorf("%s, %s: got %q, %v", shape, form, got, err)
			}
			if !read(content).HoldsRecords() {
				t.Errorf("%s, %s: taken for prose", shape, form)
			}
		}
	}
}

func TestBadRecords(t *testing.T) {
	const good = `{"article": "a"}` + "\n"
	for bad, want := range map[string]string{
		`{"text": "a", "id": 1}`:           `line 2: no field "article"; the record has "text", "id"`,
		`{"article": null}`:                `line 2: field "article" holds null`,
		`{"article": 7}`:                   `line 2: field "article" holds a number`,
		`{"article": ["a", {}]}`:           `line 2: field "article" has an object in its list`,
		`{"Article": "a", "ARTICLE": "b"}`: `line 2: field "article" is there twice, as "Article" and "ARTICLE"`,
		`{"article": "a", "article": "b"}`: `line 2: field "article" is there twice`,
		`{'article': 'a'}`:                 `line 2: not valid JSON: invalid character '\''`,
		`{"article": "cut` + "\n" + good:   `line 2: not valid JSON: invalid character '\n' in string`,
		`{"article": "a"` + "\n" + good:    `line 2: the record that opens here is not valid JSON: on line 3`,
		`{"article": "cut`:                 `line 2: the file ends before the record`,
		"[\n" + good:                       `line 2: the file ends before the array`,
		`["a sentence"]`:                   `line 2: want a JSON object, found "[\"a sentence\"]"`,
		"\nJust prose.\nMore.":             `line 3: want a JSON object, found "Just prose."`,
		"]":                                `line 2: want a JSON object`,
	} {
		got, err := articles(good + bad)
		testkit.WantError(t, err, "in: "+want)
		if len(got) == 0 {
			t.Errorf("%q: the good record before it was lost", bad)
		}
	}
}

// outcomes returns the "article" of each record, "bad N" for a bad record on line N, and "end N" for any other error.
func outcomes(file *Reader) []string {
	var got []string
	for record, err := range file.Records() {
		text, _ := record.Text("article")
		if fault, ok := errors.AsType[*Error](err); ok {
			text = fmt.Sprint("end ", fault.Line)
			if IsBadRecord(err) {
				text = fmt.Sprint("bad ", fault.Line)
			}
		}
		got = append(got, text)
	}
	return got
}

func TestALineCutAnywhereCostsOnlyItself(t *testing.T) {
	const whole = `{"id": 12, "tags": [{"a": null}, "b"], "article": "x\n"}`
	const a, b = `{"article": "a"}`, `{"article": "b"}`
	want := []string{"a", "bad 2", "b", "a", "bad 6", "bad 7", "b", "bad 9"}
	for n := 1; n < len(whole); n++ {
		cut := whole[:n]
		content := strings.Join([]string{a, cut, "", b, a, cut, cut, b, cut}, "\n")
		if got := outcomes(read(content)); !cmp.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", cut, got, want)
		}
	}
}

func TestWhatAFaultInJSONCosts(t *testing.T) {
	const a, b = `{"article": "a"}`, `{"article": "b"}`
	long := strings.Repeat("x", 2*bufferSize)
	for name, c := range map[string]struct{ lines, want []string }{
		"first line":          {[]string{`{"article":`, a, b}, []string{"bad 1", "a", "b"}},
		"swallowed last line": {[]string{a, `{"article":`, b}, []string{"a", "bad 2", "b"}},
		"fence":               {[]string{"```json", a, "```"}, []string{"bad 1", "a", "bad 3"}},
		"line of a log":       {[]string{a, "[INFO] done", b}, []string{"a", "bad 2", "b"}},
		"long bad line":       {[]string{a, `{oops "` + long + `"}`, b}, []string{"a", "bad 2", "b"}},
		"long line after it":  {[]string{`{"id": 1`, `{"article": "` + long + `"}`, b}, []string{"bad 1", long, "b"}},
		"array":               {[]string{"[", a + ",", "{oops},", b, "]"}, []string{"a", "end 3"}},
		"indented":            {[]string{"{", `"x": oops, "y": [`, a, "]}"}, []string{"end 1"}},
		"two lines a record":  {[]string{`{"article":`, `"a"}`, "{oops}", b}, []string{"a", "end 3"}},
	} {
		for form, content := range savedForms(strings.Join(c.lines, "\n") + "\n") {
			if got := outcomes(read(content)); !cmp.Equal(got, c.want) {
				t.Errorf("%s, %s: got %.20q, want %.20q", name, form, got, c.want)
			}
		}
	}
}

func TestFields(t *testing.T) {
	records, err := collect(read("\n" + `{"one": "a", "many": ["a", ["b", "c"]], "none": null, "n": 3} {}`).Records())
	if err != nil {
		t.Fatal(err)
	}
	r := records[0]
	if r.Line != 2 || !r.Has("ONE") || r.Has("none") || r.Has("absent") || !r.IsList("many") || r.IsList("one") {
		t.Errorf("Line, Has or IsList is wrong about %+v", r)
	}
	for name, want := range map[string][]string{"one": {"a"}, "many": {"a", "b\nc"}} {
		if got, err := r.Texts(name); err != nil || !cmp.Equal(got, want) {
			t.Errorf("Texts(%q) = %q, %v; want %q", name, got, err, want)
		}
	}
	var n int
	if err := r.Decode("N", &n); err != nil || n != 3 {
		t.Errorf("Decode gave %d, %v", n, err)
	}
	testkit.WantError(t, r.Decode("one", &n), `in: line 2: field "one": `)
	_, err = r.Texts("absent")
	if missing, ok := errors.AsType[*NoFieldError](err); !ok || missing.Name != "absent" {
		t.Errorf("got error %v, want a NoFieldError", err)
	}
}

func TestProseIsNotTakenForRecords(t *testing.T) {
	for _, prose := range []string{"", "A story.", "[1] A note.", "[Video] A story.", "{a, b} is a set.",
		`{"quoted" words}`, `"A": b`} {
		r := read(prose)
		if r.HoldsRecords() {
			t.Errorf("%q was taken for JSON", prose)
		}
		if got, err := r.Text(); got != prose || err != nil {
			t.Errorf("after looking, Text gave %q, %v; want %q", got, err, prose)
		}
	}
	if !NewReader("empty.JSONL.gz", strings.NewReader("")).HoldsRecords() {
		t.Error("the name of the file was ignored")
	}
}

// FuzzRecords checks that an object has the fields that encoding/json finds in it.
func FuzzRecords(f *testing.F) {
	f.Add(`{"a": "\u00e9\ud83d\ude00\n", "b": [1, {"c": "]"}, true], "\"": -0.5e1 }`)
	f.Add(`[{"a": ["b", "c"]}, {"A": null}]`)
	f.Add("{\"a\": \"cut\n{}")
	f.Fuzz(func(t *testing.T, content string) {
		if n := len(outcomes(read(content))); n > len(content) && !strings.HasPrefix(content, gzipMagic) {
			t.Fatalf("%d records and errors from %d bytes", n, len(content))
		}
		records, err := collect(read(content).Records())
		for _, r := range records {
			for _, f := range r.fields {
				_, _ = r.Texts(f.name) // must not panic
			}
		}

		var want map[string]json.RawMessage
		if json.Unmarshal([]byte(content), &want) != nil || want == nil || !utf8.ValidString(content) ||
			strings.Contains(content, "\r") {
			return
		}
		if err != nil || len(records) != 1 {
			t.Fatalf("got %d records, %v; want one", len(records), err)
		}
		got := map[string]json.RawMessage{}
		for _, f := range records[0].fields {
			got[f.name] = f.value
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("fields (-want +got):\n%s", diff)
		}
	})
}

func BenchmarkRecords(b *testing.B) {
	sentence := `the council met on monday and , after a long debate , agreed to \"think again\" about the bridge .\n`
	content := strings.Repeat(`{"id": 1, "article": "`+strings.Repeat(sentence, 30)+`"}`+"\n", 500)
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		if _, err := articles(content); err != nil {
			b.Fatal(err)
		}
	}
}
