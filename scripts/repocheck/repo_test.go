package repocheck

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/internal/testkit"
)

const (
	modulePath = "github.com/plumb/plumb"
	root       = "../.."
)

// run runs a program in dir, with additions to the environment, and returns its standard output.
func run(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, &stderr)
	}
	return string(out)
}

// A goPackage is what go list says of a package.
type goPackage struct {
	ImportPath, Name string
	Dir, Export      string
	Standard         bool
	Imports, Deps    []string
	TestImports      []string
	XTestImports     []string
	ImportMap        map[string]string
	GoFiles, SFiles  []string
	CgoFiles         []string
	EmbedFiles       []string
}

// listPackages runs go list in dir.
func listPackages(t *testing.T, dir string, args ...string) []goPackage {
	t.Helper()
	const fields = "-json=ImportPath,Name,Dir,Export,Standard,Imports,Deps,TestImports,XTestImports,ImportMap," +
		"GoFiles,SFiles,CgoFiles,EmbedFiles"
	out := run(t, dir, nil, "go", append([]string{"list", fields}, args...)...)
	var packages []goPackage
	for decoder := json.NewDecoder(strings.NewReader(out)); decoder.More(); {
		var p goPackage
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		packages = append(packages, p)
		if !p.Standard {
			_, _ = os.ReadDir(p.Dir) // so that the test cache sees a change there
		}
	}
	return packages
}

// folderOf returns the folder of one of this module's packages, "." for the root.
func folderOf(importPath string) (folder string, ours bool) {
	if importPath == modulePath {
		return ".", true
	}
	return strings.CutPrefix(importPath, modulePath+"/")
}

// within reports whether path is one of the folders or lies below one.
func within(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(f string) bool { return path == f || strings.HasPrefix(path, f+"/") })
}

// isPublic reports whether other modules can import the package in folder.
func isPublic(folder string) bool {
	return !within(folder, "cmd", "examples", "scripts") && !slices.Contains(strings.Split(folder, "/"), "internal")
}

const (
	changelog    = "CHANGELOG.md"
	contributing = "CONTRIBUTING.md"
)

// manual returns the text of the Markdown files in the root and under docs/, by their path from the root.
func manual(t *testing.T) map[string]string {
	t.Helper()
	pages := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		for _, name := range testkit.Must(fs.Glob(os.DirFS(root), pattern)) {
			pages[name] = strings.ReplaceAll(testkit.ReadFile(t, filepath.Join(root, name)), "\r\n", "\n")
		}
	}
	return pages
}

// A passage is a part of a page, with the number of its first line.
type passage struct {
	line int
	text string
}

// passages returns what the first group of pattern matches in text.
func passages(pattern *regexp.Regexp, text string) []passage {
	var found []passage
	for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
		if at[2] >= 0 {
			found = append(found, passage{1 + strings.Count(text[:at[2]], "\n"), text[at[2]:at[3]]})
		}
	}
	return found
}

// code matches a fenced block, or a span in back quotes. Its group is the text of a span.
var code = regexp.MustCompile("(?s)```.*?```|`([^`]+)`")

// A fault is something that a page shows and that does not work.
type fault struct {
	line    int
	name    string // the Go name, command or flag that is the cause, if one is
	message string
}
