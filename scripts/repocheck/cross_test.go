package repocheck

import (
	"cmp"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumb/plumb/internal/testkit"
)

var cross = flag.Bool("cross", false, "type-check the module for other systems")

// What stops a build for another system is a name that the system lacks, a constant that overflows its int, or a
// function that has assembly only for this one. The type checker finds those in a tenth of the compiler's time.
func TestOtherSystems(t *testing.T) {
	if !*cross {
		t.Skip("needs -cross")
	}
	for _, system := range []string{"windows/amd64", "darwin/arm64", "linux/386", "js/wasm"} {
		t.Run(system, func(t *testing.T) {
			goos, goarch, _ := strings.Cut(system, "/")
			t.Setenv("GOOS", goos)
			t.Setenv("GOARCH", goarch)
			t.Setenv("CGO_ENABLED", "0")
			files := token.NewFileSet()
			checked := map[string]*types.Package{}
			for _, p := range listPackages(t, root, "-deps", "./...") { // each comes after those that it imports
				config := types.Config{
					Importer:         checkedImporter{checked, p.ImportMap},
					Sizes:            types.SizesFor("gc", goarch),
					IgnoreFuncBodies: p.Standard,
					Error:            func(err error) { t.Error(err) },
				}
				checked[p.ImportPath], _ = config.Check(p.ImportPath, files, parsePackage(t, files, p), nil)
			}
		})
	}
}

// parsePackage parses a package's files, and reports a function of ours that has neither a body nor assembly.
func parsePackage(t *testing.T, files *token.FileSet, p goPackage) []*ast.File {
	t.Helper()
	_, ours := folderOf(p.ImportPath)
	var parsed []*ast.File
	for _, name := range p.GoFiles {
		file := testkit.Must(parser.ParseFile(files, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution))
		parsed = append(parsed, file)
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok && ours && function.Body == nil && len(p.SFiles) == 0 {
				t.Errorf("%s: %s has no body", files.Position(function.Pos()), function.Name)
			}
		}
	}
	return parsed
}

// A checkedImporter hands out the packages that have been checked.
type checkedImporter struct {
	checked  map[string]*types.Package
	vendored map[string]string // the true paths of the standard library's own copies
}

func (c checkedImporter) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	return c.checked[cmp.Or(c.vendored[path], path)], nil
}
