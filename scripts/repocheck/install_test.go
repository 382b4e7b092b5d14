package repocheck

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumb/plumb/internal/testkit"
)

var install = flag.Bool("install", false, "install the last commit as a user would, and run the README's snippets")

const (
	trialVersion = "v0.0.1"
	maxZipBytes  = 15_000_000
)

// TestInstall takes minutes, and the README's snippets may download a model.
func TestInstall(t *testing.T) {
	if !*install {
		t.Skip("needs -install")
	}
	scratch := t.TempDir()
	clone, cache := filepath.Join(scratch, "clone"), filepath.Join(scratch, "modules")
	run(t, root, nil, "git", "clone", "--quiet", "--no-tags", ".", clone)
	run(t, clone, nil, "git", "tag", trialVersion)

	// Other modules come from this machine's cache. Only the way to plumb differs.
	run(t, root, nil, "go", "mod", "download")
	usualCache := strings.TrimSpace(run(t, root, nil, "go", "env", "GOMODCACHE"))
	dependencies := fileURL(filepath.Join(usualCache, "cache", "download"))
	usual := strings.TrimSpace(run(t, root, nil, "go", "env", "GOPROXY"))
	environment := func(more ...string) []string {
		return append([]string{"GOMODCACHE=" + cache, "GOFLAGS=-modcacherw", "GOSUMDB=off", "GOWORK=off"}, more...)
	}

	t.Run("by git URL", func(t *testing.T) {
		env := environment(
			"GOPROXY="+dependencies+","+usual,
			"GOPRIVATE="+modulePath,
			"GIT_ALLOW_PROTOCOL=file",
			"GIT_CONFIG_COUNT=1",
			"GIT_CONFIG_KEY_0=url."+fileURL(clone)+".insteadOf",
			"GIT_CONFIG_VALUE_0=https://"+modulePath,
		)
		run(t, t.TempDir(), env, "go", "mod", "download", modulePath+"@"+trialVersion)
	})

	// The go command made a module zip on the way, which is all that it builds from.
	// That alone is kept, as a proxy's content.
	proxy := filepath.Join(scratch, "proxy")
	versions := filepath.Join(modulePath, "@v")
	downloaded := os.DirFS(filepath.Join(cache, "cache", "download", versions))
	if err := os.CopyFS(filepath.Join(proxy, versions), downloaded); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{clone, cache} {
		if err := os.RemoveAll(dir); err != nil {
			t.Fatal(err)
		}
	}

	t.Run("from a module zip", func(t *testing.T) {
		zip, err := os.Stat(filepath.Join(proxy, versions, trialVersion+".zip"))
		if err != nil {
			t.Fatal(err)
		}
		t.Logf("the zip has %d bytes", zip.Size())
		if zip.Size() >= maxZipBytes {
			t.Errorf("the zip is over the limit of %d bytes", maxZipBytes)
		}
		tryAsUser(t, environment("GOPROXY="+fileURL(proxy)+","+dependencies+","+usual))
	})
}

func fileURL(path string) string {
	return "file:///" + strings.TrimPrefix(filepath.ToSlash(path), "/")
}

// tryAsUser runs the README's snippets in a new module, then installs and runs the command.
func tryAsUser(t *testing.T, env []string) {
	t.Helper()
	dir := t.TempDir()
	run(t, dir, env, "go", "mod", "init", "example.com/trial")
	programs := writeReadmePrograms(t, dir)
	run(t, dir, env, "go", "get", modulePath+"@"+trialVersion)
	for _, program := range programs {
		t.Logf("%s:\n%s", program, run(t, dir, env, "go", "run", "-mod=mod", "./"+program))
	}

	run(t, dir, append(env, "GOBIN="+dir), "go", "install", modulePath+"/cmd/plumb@"+trialVersion)
	const first = "The harbour reopened on Monday."
	testkit.WriteFile(t, filepath.Join(dir, "story.txt"), first+" Boats had waited for a week.\n")
	plumb := filepath.Join(dir, "plumb")
	if got := run(t, dir, nil, plumb, "version"); got != "plumb "+trialVersion+"\n" {
		t.Errorf("plumb version printed %q", got)
	}
	got := run(t, dir, nil, plumb, "summarize", "-policy", "lead", "-n", "1", "story.txt")
	if strings.TrimSpace(got) != first {
		t.Errorf("plumb summarize printed %q, want %q", got, first)
	}
}

// writeReadmePrograms gives each snippet that can run by itself a folder in dir, and returns their names.
func writeReadmePrograms(t *testing.T, dir string) []string {
	t.Helper()
	known := knownImports(listPackages(t, root, "./..."))
	var programs []string
	for _, s := range snippetsOf("README.md", manual(t)["README.md"]) {
		if s.given != "" {
			continue
		}
		source, err := s.program(known)
		if err != nil {
			t.Fatal(err)
		}
		program := fmt.Sprintf("line%d", s.line)
		testkit.WriteFile(t, filepath.Join(dir, program, "main.go"), source)
		programs = append(programs, program)
	}
	if len(programs) == 0 {
		t.Fatal("the README has no snippet to run")
	}
	return programs
}
