package document

import (
	"flag"
	"iter"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumb/plumb/internal/file/textio"
	"github.com/plumb/plumb/internal/testkit"
)

var keep = flag.String("keep", "", "a folder to write the files of sites into, before and after their prose is replaced")

// records yields two fields of each record in a file of the data.
func records(t *testing.T, path, first, second string) iter.Seq2[string, string] {
	r := testkit.Must(textio.Open(testkit.Data(t, path)))
	t.Cleanup(func() { _ = r.Close() })
	return func(yield func(string, string) bool) {
		for record, err := range r.Records() {
			if err != nil {
				t.Fatal(err)
			}
			if !yield(testkit.Must(record.Text(first)), testkit.Must(record.Text(second))) {
				return
			}
		}
	}
}

// TestCorpusPagesKeepTheirTree replaces the prose of saved web pages by itself, by hostile text and by nonsense.
func TestCorpusPagesKeepTheirTree(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for source := range records(t, "web/pages.jsonl.gz", "html", "article") {
		t.Run("", func(t *testing.T) {
			d := parse(t, source, HTML)
			checkInvariants(t, d)
			checkHostile(t, d, HTML, rng)
			rewrite(t, d, changed(d, nonsense(rng)), Target{Language: "de"})
		})
	}
}

// TestCorpusSitesKeepTheirSkeleton replaces the prose of the sources of real sites by nonsense.
func TestCorpusSitesKeepTheirSkeleton(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for name, source := range records(t, "sites/files.jsonl.gz", "name", "text") {
		t.Run(name, func(t *testing.T) {
			f := FormatOf(name)
			d := parse(t, source, f)
			checkInvariants(t, d)
			runs := changed(d, func(text string) string {
				if f == PO && strings.Contains(text, "%") { // placeholders are for a translator to keep
					return text
				}
				return nonsense(rng)(text)
			})
			out := rewrite(t, d, runs, Target{Language: "de"})
			if *keep != "" {
				file := strings.ReplaceAll(name, "/", "_")
				testkit.WriteFile(t, filepath.Join(*keep, "before", file), source)
				testkit.WriteFile(t, filepath.Join(*keep, "after", file), out)
			}
			if f == PO {
				checkWithMsgfmt(t, out)
				return
			}
			// Apart from the ids that are pinned and the labels that are spelled out, the markup is the same.
			added := regexp.MustCompile(`<aid="[^"]*"></a>|\{#[^}]*\}|\]\[[^]]*`)
			want := added.ReplaceAllString(skeleton(d), "")
			if diff := cmp.Diff(want, added.ReplaceAllString(skeleton(parse(t, out, f)), "")); diff != "" {
				t.Error(diff)
			}
		})
	}
}
