package translate

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/internal/testkit"
)

// samples returns documents that are easy to damage.
func samples() []string {
	paths := testkit.Must(filepath.Glob("testdata/*.*"))
	return slices.DeleteFunc(paths, func(path string) bool { return filepath.Ext(path) == ".tsv" })
}

// Each sample has a file in testdata/want, in which all that a translator should change is in capitals.
func TestSamples(t *testing.T) {
	for _, path := range samples() {
		source := Source{Text: testkit.ReadFile(t, path), Format: document.FormatOf(path)}
		got := translateWith(t, shouting(), source, Options{To: "de"})
		want := testkit.ReadFile(t, filepath.Join("testdata", "want", filepath.Base(path)))
		if diff := cmp.Diff(want, got.Text); diff != "" || got.warnings() != "" {
			t.Errorf("%s:\n%s%s", path, diff, got.warnings())
		}
	}
}
