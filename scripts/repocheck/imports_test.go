package repocheck

import (
	"slices"
	"strings"
	"testing"
)

// layers lists the folders from top to bottom. A package belongs to the nearest folder above it that is listed. It may
// import the packages of that folder, and those of any lower layer.
var layers = [][]string{
	{"adapter"},
	{"scripts", "examples", "internal/backend/backendtest"},
	{"cmd"},
	{"."},
	{"internal/translate", "internal/codec", "internal/ban"},
	{"internal/backend"},
	{"summarize"},
	{"seq2seq", "lm"},
	{"document", "extractive"},
	{"internal/model/checkpoint"},
	{"tokenizer"},
	{"debias"},
	{"smoothing"},
	{"beam", "rouge", "bleu", "shuffle"},
	{"internal"},
}

// placeOf returns the listed folder that a package's folder belongs to, and its layer. It returns "" if there is none.
func placeOf(folder string) (listed string, layer int) {
	for i, folders := range layers {
		for _, f := range folders {
			if within(folder, f) && len(f) > len(listed) {
				listed, layer = f, i
			}
		}
	}
	return listed, layer
}

func mayImport(importer, imported string) bool {
	from, fromLayer := placeOf(importer)
	to, toLayer := placeOf(imported)
	switch {
	case from == "" || to == "":
		return false
	case from == "examples": // users copy them
		return isPublic(imported) && toLayer > fromLayer || to == from
	default:
		return toLayer > fromLayer || to == from
	}
}

func TestImportsRunDownward(t *testing.T) {
	for _, p := range listPackages(t, root, "./...") {
		importer, _ := folderOf(p.ImportPath)
		if listed, _ := placeOf(importer); listed == "" {
			t.Errorf("%s is in no layer", importer)
			continue
		}
		for _, path := range p.Imports {
			if imported, ours := folderOf(path); ours && !mayImport(importer, imported) {
				t.Errorf("%s imports %s, which is not in a lower layer", importer, imported)
			}
		}
		for _, path := range slices.Concat(p.TestImports, p.XTestImports) {
			if within(path, modulePath+"/adapter") {
				t.Errorf("the tests of %s import %s, but nothing may import an adapter", importer, path)
			}
		}
	}
}

func TestLayersForbid(t *testing.T) {
	for _, pair := range [][2]string{
		{"beam", "debias"},
		{"rouge", "bleu"},
		{"rouge", "internal/model/checkpoint"},
		{"internal/compute/vec", "beam"},
		{"internal/backend", "."},
		{"summarize", "internal/translate"},
		{"examples/service", "internal/file/textio"},
		{"cmd/plumb", "adapter/onnx"},
		{"unlisted", "beam"},
	} {
		if mayImport(pair[0], pair[1]) {
			t.Errorf("the layers let %s import %s", pair[0], pair[1])
		}
	}
}

// A program that only searches, scores or selects links no weights, no network code, and no module but gonum and
// golang.org/x.
func TestLightPackagesStayLight(t *testing.T) {
	light := []string{"./beam", "./smoothing", "./debias", "./rouge", "./bleu", "./shuffle", "./extractive"}
	for _, p := range listPackages(t, root, append([]string{"-deps"}, light...)...) {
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

// leftOut returns what a program that imports only the public package in folder must not link.
func leftOut(folder string) []string {
	paths := []string{"gonum.org/v1/plot", "github.com/schollz/progressbar", "testing"}
	if !slices.Contains([]string{".", "summarize", "document/page"}, folder) {
		paths = append(paths, "codeberg.org/readeck") // which finds the article in a page
	}
	switch folder {
	case "summarize":
		paths = append(paths, "net/http")
	case "tokenizer":
		paths = append(paths, "net/http", modulePath+"/internal/model/transformer")
	}
	return paths
}

func TestPackagesLinkOnlyWhatTheyNeed(t *testing.T) {
	for _, p := range listPackages(t, root, "./...") {
		if len(p.CgoFiles) > 0 {
			t.Errorf("%s uses cgo", p.ImportPath)
		}
		folder, _ := folderOf(p.ImportPath)
		if !isPublic(folder) {
			continue
		}
		for _, path := range leftOut(folder) {
			if slices.ContainsFunc(p.Deps, func(dep string) bool { return within(dep, path) }) {
				t.Errorf("%s links %s", p.ImportPath, path)
			}
		}
	}
}
