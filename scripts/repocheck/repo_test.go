package repocheck

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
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
	CgoFiles         []string
	EmbedFiles       []string
}

// listPackages runs go list in the repository's root.
func listPackages(t *testing.T, args ...string) []goPackage {
	t.Helper()
	const fields = "-json=ImportPath,Name,Dir,Export,Standard,Imports,Deps,CgoFiles,EmbedFiles"
	out := run(t, root, nil, "go", append([]string{"list", fields}, args...)...)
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

// manual returns the text of README.md and the pages of docs/, by their path from the root.
func manual(t *testing.T) map[string]string {
	t.Helper()
	pages := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		paths, err := filepath.Glob(filepath.Join(root, pattern))
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			name := strings.TrimPrefix(filepath.ToSlash(path), root+"/")
			pages[name] = strings.ReplaceAll(string(text), "\r\n", "\n")
		}
	}
	return pages
}
