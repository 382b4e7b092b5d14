package translate

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/document"
)

// A page is a file that is to be translated into the folder of -out.
type page struct {
	path   string
	target string // the name of its translation, within that folder
	// formatApplies is whether -format speaks of it. In a folder it does so only of text and
	// Markdown, whose extensions leave room for doubt.
	formatApplies bool

	*input // once it is read
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isSameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// findPages returns the named files, and the documents in the named folders.
func (c *command) findPages(paths []string) ([]*page, error) {
	if c.out == "" {
		return nil, cli.Usagef("-out needs the name of a folder")
	}
	var pages []*page
	for _, path := range cli.OrStdin(paths) {
		switch {
		case path == "-":
			return nil, cli.Usagef("-out needs files or a folder to translate, since standard input has no name")
		case isFolder(path):
			found, err := c.pagesIn(path)
			if err != nil {
				return nil, err
			}
			pages = append(pages, found...)
		default:
			pages = append(pages, &page{path: path, target: filepath.Base(path), formatApplies: true})
		}
	}
	sources := map[string]string{} // by target
	for _, p := range pages {
		p.target = strings.TrimSuffix(p.target, ".gz")
		output := filepath.Join(c.out, p.target)
		if other, taken := sources[p.target]; taken {
			return nil, cli.Usagef("%s and %s would both become %s; name the folder that holds them",
				other, p.path, output)
		}
		if isSameFile(p.path, output) {
			return nil, cli.Usagef("-out would replace %s, which is also an input; write to another folder", p.path)
		}
		sources[p.target] = p.path
	}
	return pages, nil
}

// pagesIn returns the documents in a folder and those below it. It passes over
// what is hidden, installed packages, and the folder of -out.
func (c *command) pagesIn(folder string) ([]*page, error) {
	var pages []*page
	var others []string
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		path := filepath.Join(folder, name)
		isHidden := strings.HasPrefix(entry.Name(), ".")
		format := document.FormatOf(name)
		isText := strings.EqualFold(filepath.Ext(name), ".txt")
		switch {
		case entry.IsDir() && (isHidden || entry.Name() == "node_modules" || isSameFile(path, c.out)):
			return fs.SkipDir
		case entry.IsDir() || isHidden:
		case format == document.Text && !isText || format == document.Mail || format == document.Mailbox:
			others = append(others, path)
		default:
			applies := isText || format == document.Markdown
			pages = append(pages, &page{path: path, target: filepath.FromSlash(name), formatApplies: applies})
		}
		return nil
	})
	if slices.ContainsFunc(pages, (*page).isMarkup) {
		pages = c.withoutSettings(pages)
	}
	switch {
	case err != nil:
		return nil, &fs.PathError{Op: "reading", Path: folder, Err: err}
	case len(pages) == 0:
		return nil, cli.Usagef("%s has no file in a format that plumb translates", folder)
	case len(others) > 0:
		c.Log.Notef("neither translated nor copied, being in other formats: %s", firstOf(others))
	}
	return pages, nil
}

func (p *page) isMarkup() bool {
	format := document.FormatOf(p.path)
	return format == document.Markdown || format == document.MDX || format == document.HTML
}

// withoutSettings returns a site's files without its JSON and text, which beside pages are
// mostly read by programs, as package.json and robots.txt are. A -format speaks for the text.
func (c *command) withoutSettings(files []*page) []*page {
	var pages []*page
	var settings []string
	for _, p := range files {
		format := document.FormatOf(p.path)
		if format == document.JSON || format == document.Text && !c.Flags.IsSet("format") {
			settings = append(settings, p.path)
		} else {
			pages = append(pages, p)
		}
	}
	if len(settings) > 0 {
		c.Log.Notef("neither translated nor copied, since JSON and text beside pages may be settings: %s; "+
			"name those that are for readers", firstOf(settings))
	}
	return pages
}

// firstOf names the first of some files, and counts the rest.
func firstOf(paths []string) string {
	if len(paths) == 1 {
		return paths[0]
	}
	return fmt.Sprintf("%s and %d more", paths[0], len(paths)-1)
}
