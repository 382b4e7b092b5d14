package document

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/plumb/plumb/internal/file/textio"
)

// TestCorpusPagesKeepTheirTree replaces the prose of saved web pages by itself, and by hostile text.
func TestCorpusPagesKeepTheirTree(t *testing.T) {
	dir := os.Getenv("PLUMB_DATA")
	if dir == "" {
		t.Skip("PLUMB_DATA is not set")
	}
	r, err := textio.Open(filepath.Join(dir, "web", "pages.jsonl.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	rng := rand.New(rand.NewPCG(1, 2))
	for record, err := range r.Records() {
		if err != nil {
			t.Fatal(err)
		}
		source, err := record.Text("html")
		if err != nil {
			t.Fatal(err)
		}
		t.Run("", func(t *testing.T) {
			d := parse(t, source, HTML)
			checkInvariants(t, d)
			checkHostile(t, d, HTML, rng)
		})
	}
}
