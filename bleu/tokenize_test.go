package bleu_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/plumb/plumb/bleu"
)

// A rewrite is one of the substitutions by which mteval defines its tokenizers.
type rewrite struct {
	pattern     *regexp.Regexp
	replacement string
}

var rewrites = map[bleu.Tokenizer][]rewrite{
	bleu.Tokenize13a: {
		{regexp.MustCompile(`<skipped>`), ""},
		{regexp.MustCompile(`-\n`), ""},
		{regexp.MustCompile(`&quot;`), `"`},
		{regexp.MustCompile(`&amp;`), "&"},
		{regexp.MustCompile(`&lt;`), "<"},
		{regexp.MustCompile(`&gt;`), ">"},
		{regexp.MustCompile(`^|$`), " "},
		{regexp.MustCompile("[{-~[-` -&(-+:-@/]"), " $0 "},
		{regexp.MustCompile(`([^0-9])([.,])`), "$1 $2 "},
		{regexp.MustCompile(`([.,])([^0-9])`), " $1 $2"},
		{regexp.MustCompile(`([0-9])(-)`), "$1 $2 "},
	},
	bleu.TokenizeIntl: {
		{regexp.MustCompile(`(\PN)(\pP)`), "$1 $2 "},
		{regexp.MustCompile(`(\pP)(\PN)`), " $1 $2"},
		{regexp.MustCompile(`\pS`), " $0 "},
	},
}

func isPythonSpace(r rune) bool { return unicode.IsSpace(r) || 0x1c <= r && r <= 0x1f }

func checkTokens(t *testing.T, text string) {
	t.Helper()
	for tokenizer, steps := range rewrites {
		spaced := strings.TrimRightFunc(text, isPythonSpace)
		for _, step := range steps {
			spaced = step.pattern.ReplaceAllString(spaced, step.replacement)
		}
		want := strings.FieldsFunc(spaced, isPythonSpace)
		if got := newScorer(t, bleu.Options{Tokenizer: tokenizer}).Tokens(text); !slices.Equal(got, want) {
			t.Fatalf("%v of %q: got %q, want %q", tokenizer, text, got, want)
		}
	}
}

func TestOnePassEqualsTheRegularExpressions(t *testing.T) {
	length := 5
	if testing.Short() {
		length = 4
	}
	var extend func(text string)
	extend = func(text string) {
		checkTokens(t, text)
		if len(text) < length {
			for _, c := range "a5.-$ " {
				extend(text + string(c))
			}
		}
	}
	extend("")
}

func FuzzTokens(f *testing.F) {
	f.Add("It costs $1,250.50 (3-4%), a..5 &amp;lt; re-\npoint<skipped>.")
	f.Add("«٣.٥»\u00a0—…½,\x1c")
	f.Fuzz(func(t *testing.T, text string) {
		if utf8.ValidString(text) {
			checkTokens(t, text)
		}
	})
}
