package repocheck

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// newChecker returns a function that type-checks a snippet against the working tree.
func newChecker(t *testing.T) func(snippet) error {
	t.Helper()
	known := knownImports(t)
	exports := map[string]string{}
	for _, p := range listPackages(t, slices.AppendSeq([]string{"-export", "-deps"}, maps.Values(known))...) {
		exports[p.ImportPath] = p.Export
	}
	files := token.NewFileSet()
	config := types.Config{Importer: importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exports[path])
	})}
	return func(s snippet) error {
		source, err := s.program(known)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(files, "", source, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		_, err = config.Check("main", files, []*ast.File{file}, nil)
		return err
	}
}

func TestSnippetsCompile(t *testing.T) {
	check := newChecker(t)
	for page, text := range manual(t) {
		snippets := snippetsOf(page, text)
		if blocks := strings.Count(text, "```go"); len(snippets) != blocks {
			t.Errorf("%s opens %d go blocks, but %d were understood", page, blocks, len(snippets))
		}
		for _, s := range snippets {
			if err := check(s); err != nil {
				t.Error(err)
			}
		}
	}

	t.Run("faults are found", func(t *testing.T) {
		page := strings.ReplaceAll(`Text.

'''go
type model struct{ opts beam.Options }
'''
<!-- given: a, b int -->
'''go
m, sum := model{}, a+b
'''
'''go
m := model{}
fmt.Println(m.opts.Breadth)
'''
'''go
fmt.Println(a)
'''
`, "'''", "```")
		var got []string
		for _, s := range snippetsOf("page.md", page) {
			if err := check(s); err != nil {
				place, _, _ := strings.Cut(err.Error(), " ")
				got = append(got, place)
			}
		}
		if want := []string{"page.md:12:20:", "page.md:15:13:"}; !slices.Equal(got, want) {
			t.Errorf("faults at %q, want %q", got, want)
		}
	})
}

var (
	codeSpan    = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	fencedBlock = regexp.MustCompile("(?s)```.*?```")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchors returns the names that GitHub gives a page's headings.
func anchors(text string) []string {
	var names []string
	for _, match := range heading.FindAllStringSubmatch(fencedBlock.ReplaceAllString(text, ""), -1) {
		names = append(names, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages := manual(t)
	for page, text := range pages {
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(text, ""), -1) {
			if strings.Contains(match[1], "://") {
				continue
			}
			file, anchor, _ := strings.Cut(match[1], "#")
			target := page
			if file != "" {
				target = path.Join(path.Dir(page), file)
			}
			if _, err := os.Stat(filepath.Join(root, target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, match[1])
			} else if text, ok := pages[target]; ok && anchor != "" && !slices.Contains(anchors(text), anchor) {
				t.Errorf("%s links to %s, but there is no such heading", page, match[1])
			}
		}
	}
}
