package repocheck

import (
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/internal/testkit"
)

// A product is what the manual describes.
type product struct {
	library  *library
	commands commands
}

var foreignWords = regexp.MustCompile(`<!-- foreign: (.*?) -->`)

// faults returns what a page shows and the product does not have.
func (p product) faults(page, text string) []fault {
	var foreign []string
	for _, list := range passages(foreignWords, text) {
		foreign = append(foreign, strings.Fields(list.text)...)
	}
	faults := slices.Concat(p.library.nameFaults(page, text), p.commands.flagFaults(text))
	faults = slices.DeleteFunc(faults, func(f fault) bool { return slices.Contains(foreign, f.name) })
	return append(faults, p.library.snippetFaults(page, text)...)
}

// releases are the commits whose manuals are promises.
var releases = []string{"2094985", "ae8c2df"}

// neverOurs holds the words of those manuals that belong to other programs.
const neverOurs = `-b -c -d -f -l -m -np -s -soak -tokens -w -z
	NaN True False EntryNotFound RateLimit ETag English German
	BartTokenizer BertTokenizer LlamaTokenizer MarianTokenizer MBartTokenizer MBart50Tokenizer NllbTokenizer
	PegasusTokenizer PreTrainedTokenizerFast Qwen2Tokenizer RobertaTokenizer XLMRobertaTokenizer`

func TestManual(t *testing.T) {
	p := product{loadLibrary(t), loadCommands(t)}
	pages := manual(t)

	t.Run("today", func(t *testing.T) {
		for _, page := range slices.Sorted(maps.Keys(pages)) {
			if page == changelog {
				continue
			}
			for _, f := range p.faults(page, pages[page]) {
				t.Errorf("%s:%d: %s", page, f.line, f.message)
			}
		}
		if t.Failed() {
			t.Log("if a word belongs to another program, list it in its page: <!-- foreign: WORD -FLAG -->")
		}
	})

	excused := strings.Fields(neverOurs)
	for _, span := range passages(code, pages[changelog]) {
		excused = append(excused, word.FindAllString(span.text, -1)...)
	}
	for _, commit := range releases {
		t.Run("release "+commit, func(t *testing.T) {
			old := releasedManual(t, commit)
			for _, page := range slices.Sorted(maps.Keys(old)) {
				for _, f := range p.faults(page, old[page]) {
					if !slices.Contains(excused, f.name) {
						t.Errorf("%s:%s:%d: %s, and %s does not say so", commit, page, f.line, f.message, changelog)
					}
				}
			}
		})
	}

	t.Run("faults are found", func(t *testing.T) {
		var got []string
		for _, f := range p.faults("page.md", testkit.ReadFile(t, "testdata/faulty.md")) {
			got = append(got, fmt.Sprint(f.line, " ", f.name))
		}
		want := []string{
			"7 Serch", "7 Breadth", "7 Stem", "7 Widht", "7 Depth",
			"8 -stemm", "8 -tokenize", "8 poet", "11 -widht", "25 Breadth", "29 a",
		}
		if !slices.Equal(got, want) {
			t.Errorf("faults at\n%q, want\n%q", got, want)
		}
	})
}

// releasedManual returns a commit's pages for users, and skips the test in a checkout without that commit.
func releasedManual(t *testing.T, commit string) map[string]string {
	t.Helper()
	if exec.CommandContext(t.Context(), "git", "cat-file", "-e", commit+"^{commit}").Run() != nil {
		t.Skipf("the history does not have commit %s", commit)
	}
	pages := map[string]string{}
	files := run(t, root, nil, "git", "ls-tree", "-r", "--name-only", commit, "README.md", "docs")
	for page := range strings.FieldsSeq(files) {
		if strings.HasSuffix(page, ".md") && page != "docs/architecture.md" { // which was for contributors
			pages[page] = run(t, root, nil, "git", "show", commit+":"+page)
		}
	}
	return pages
}

// Words are counted as wc -w counts them.
func TestManualIsShort(t *testing.T) {
	const limit = 16_000
	total, words := 0, map[string]int{}
	for page, text := range manual(t) {
		if page == "README.md" || within(page, "docs") {
			words[page] = len(strings.Fields(text))
			total += words[page]
		}
	}
	if total > limit {
		t.Errorf("README.md and docs/ have %d words, over the limit of %d: %v", total, limit, words)
	}
}

// The command's own folder holds main and the table of commands. Each family of commands has a package.
func TestCommandIsSmall(t *testing.T) {
	const limit = 500
	total := 0
	for _, path := range testkit.Must(filepath.Glob(filepath.Join(root, "cmd", "plumb", "*.go"))) {
		if !strings.HasSuffix(path, "_test.go") {
			total += len(testkit.ReadLines(t, path))
		}
	}
	if total >= limit {
		t.Errorf("cmd/plumb has %d lines besides its tests, and must have under %d", total, limit)
	}
}
