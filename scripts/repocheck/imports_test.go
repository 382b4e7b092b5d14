package repocheck

import (
	"slices"
	"strings"
	"testing"
)

// layers is the import table of docs/architecture.md. The first row that holds
// a package's folder says what it may import of this module.
var layers = []struct {
	folders   []string
	mayImport func(folder string) bool
}{
	{[]string{"beam"}, leavesAnd("beam")},
	{[]string{"smoothing"}, leavesAnd("beam")},
	{[]string{"debias"}, leavesAnd("beam", "smoothing")},
	{[]string{"rouge"}, leavesAnd("rouge")},
	{[]string{"bleu"}, leavesAnd("bleu")},
	{[]string{"shuffle"}, func(string) bool { return false }},
	{[]string{"."}, func(folder string) bool { return within(folder, "internal") || isPublic(folder) }},
	{[]string{"document"}, leavesAnd("document")},
	{
		[]string{"extractive/banditsum", "extractive/rnes", "extractive/news", "extractive/anytext", "extractive/embed", "extractive/internal"},
		leavesAnd("rouge", "shuffle", "extractive", "beam", checkpoint),
	},
	{[]string{"extractive"}, leavesAnd("rouge", "shuffle", "extractive/internal")},
	{[]string{"seq2seq"}, leavesAnd("beam", "seq2seq", checkpoint)},
	{[]string{"lm"}, leavesAnd("beam", "lm", checkpoint)},
	{[]string{"examples"}, isPublic},
	{[]string{"cmd", "scripts"}, func(string) bool { return true }},
	{[]string{checkpoint}, leavesAnd("beam")},
	{[]string{"internal"}, isLeaf},
}

// checkpoint is the one internal package that imports a public one.
const checkpoint = "internal/model/checkpoint"

func isLeaf(folder string) bool { return within(folder, "internal") && folder != checkpoint }

func leavesAnd(others ...string) func(string) bool {
	return func(folder string) bool { return isLeaf(folder) || within(folder, others...) }
}

func mayImport(importer, imported string) bool {
	for _, layer := range layers {
		if within(importer, layer.folders...) {
			return layer.mayImport(imported)
		}
	}
	return false
}

func TestImportTable(t *testing.T) {
	for _, p := range listPackages(t, "./...") {
		importer, _ := folderOf(p.ImportPath)
		for _, path := range p.Imports {
			if imported, ours := folderOf(path); ours && !mayImport(importer, imported) {
				t.Errorf("%s may not import %s", importer, imported)
			}
		}
	}
}

func TestImportTableForbids(t *testing.T) {
	for _, pair := range [][2]string{
		{"beam", "debias"},
		{"rouge", "cmd/plumb/internal/study/lead"},
		{"shuffle", "internal/compute/vec"},
		{"extractive", "extractive/news"},
		{"extractive", "beam"},
		{"examples/service", "internal/file/textio"},
		{"internal/compute/vec", "beam"},
		{"rouge", checkpoint},
		{"seq2seq", "."},
		{"unlisted", "beam"},
	} {
		if mayImport(pair[0], pair[1]) {
			t.Errorf("the table lets %s import %s", pair[0], pair[1])
		}
	}
}

// A program that only searches, scores or selects links no weights, no network
// code, and no module but gonum and golang.org/x.
func TestLightPackagesStayLight(t *testing.T) {
	light := []string{"beam", "smoothing", "debias", "rouge", "bleu", "shuffle", "extractive"}
	args := []string{"-deps"}
	for _, p := range listPackages(t, "./...") {
		if folder, _ := folderOf(p.ImportPath); slices.Contains(light, folder) {
			args = append(args, p.ImportPath)
		}
	}
	for _, p := range listPackages(t, args...) {
		_, ours := folderOf(p.ImportPath)
		switch {
		case p.Standard:
			if within(p.ImportPath, "net/http") {
				t.Errorf("the light packages link %s", p.ImportPath)
			}
		case !ours && !within(p.ImportPath, "gonum.org/v1/gonum", "golang.org/x"):
			t.Errorf("the light packages link %s", p.ImportPath)
		case slices.ContainsFunc(p.EmbedFiles, isNotWordList):
			t.Errorf("the light packages link %s, which embeds %v", p.ImportPath, p.EmbedFiles)
		}
	}
}

func isNotWordList(file string) bool {
	return !strings.HasSuffix(file, ".txt") && !strings.HasSuffix(file, ".tsv")
}

// Figures and progress bars belong to the command, and nothing needs a C compiler.
func TestLibraryLeavesOutWhatTheCommandNeeds(t *testing.T) {
	for _, p := range listPackages(t, "./...") {
		if len(p.CgoFiles) > 0 {
			t.Errorf("%s uses cgo", p.ImportPath)
		}
		if folder, _ := folderOf(p.ImportPath); !isPublic(folder) {
			continue
		}
		for _, dep := range p.Deps {
			if within(dep, "codeberg.org/readeck") && !strings.HasSuffix(p.ImportPath, "/document/page") {
				t.Errorf("%s links %s, which is for those who import document/page", p.ImportPath, dep)
			}
			if within(dep, "gonum.org/v1/plot", "github.com/schollz/progressbar", "testing") {
				t.Errorf("%s links %s", p.ImportPath, dep)
			}
		}
	}
}
