package translate

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/internal/file/textio"
	"github.com/plumb/plumb/internal/testkit"
)

// These tests give documents to a model that writes nonsense. They judge its translations with other
// parsers than package document's, and with what they know that they put in.

var (
	randomDocuments = flag.Int("documents", 200, "how many random documents to translate")
	seeds           = flag.Uint64("seeds", 3, "how many garbling models translate each real file")
)

func documentCount() int {
	if testing.Short() {
		return *randomDocuments / 10
	}
	return *randomDocuments
}

// literals must come through wherever they stand.
var literals = strings.Fields(`10^6 m^2 %order %s %(count)d :field {name} {{count}} ${x} [[Garden]] $t(app.name)
	--dry-run max_len main.go /etc/app ann@example.com https://a.example/x?y=1#z v1.2.3 1,250 42 3.5 10:30 😀 C++`)

// A generator writes random documents.
type generator struct {
	*rand.Rand
	inline [][2]string // the format's markup around words
	code   string      // its inline code, or ""
	used   []string    // the literals and the code in the document
}

func pick[T any](g *generator, among []T) T { return among[g.IntN(len(among))] }

func (g *generator) words(depth int) string {
	words := []string{pick(g, strings.Fields("Ferry Harbour Tickets Open"))}
	for range g.IntN(7) {
		switch n := g.IntN(10); {
		case n < 2:
			g.used = append(g.used, pick(g, literals))
			words = append(words, g.used[len(g.used)-1])
		case n == 2 && depth == 0:
			pair := pick(g, g.inline)
			words = append(words, pair[0]+g.words(depth+1)+pair[1])
		case n == 3 && g.code != "":
			g.used = append(g.used, g.code)
			words = append(words, g.code)
		}
		words = append(words, pick(g, strings.Fields("the leaves every morning, costs well-known (late) it's")))
	}
	return strings.Join(words, " ") + " today"
}

func (g *generator) paragraph() string {
	var sentences []string
	for range 1 + g.IntN(3) {
		sentences = append(sentences, g.words(0)+pick(g, []string{".", ".", "?", "!"}))
	}
	return strings.Join(sentences, " ")
}

// blocks have a paragraph in place of each §.
var blocks = map[document.Format][]string{
	document.Text: {"§\n\n", "- §\n- §\n\n", "{n, plural, one {§} other {# items. §}}\n\n"},
	document.Markdown: {
		"§\n\n", "§\n§\n\n", "## §\n\n", "- §\n- §\n\n", "1. §\n\n   §\n\n", "> §\n\n", "| § | § |\n|---|---|\n| § | § |\n\n",
		"```sh\nrm -rf old data\n```\n\n", "!!! note\n    §\n\n", "{{% hint info %}}\n§\n{{% /hint %}}\n\n", ":::tip\n§\n:::\n\n",
		"<div class=\"big box\">\n§\n</div>\n\n", "Term\n: §\n\n", "![Ferry today](a.png)\n\n", "$$\nx = a b\n$$\n\n",
	},
	document.HTML: {
		"<p>§</p>\n", "<ul><li>§<li>§</ul>\n", "<h2 id=a>§</h2>\n", "<p>§<br>§ <img src=a alt=\"Ferry today\"></p>\n",
		"<script>alert('Hello my friend')</script>\n", "<% if (open) { %>\n<p>§</p>\n<% } %>\n", "<pre>rm -rf old data</pre>\n",
	},
	document.JSON: {`{"the key": "§"},`, `{"a": {"b": ["§", 7]}},`, `"§\n§",`, `"{n, plural, one {§} other {§}}",`},
	document.SRT:  {"7\n00:00:01,000 --> 00:00:03,000\n§\n\n", "8\n00:00:04,000 --> 00:00:05,000\n§\n§\n\n"},
}

func randomDocument(seed uint64) (source Source, used []string) {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 2)), inline: [][2]string{{"<i>", "</i>"}}}
	formats := []document.Format{document.Text, document.Markdown, document.Markdown, document.HTML, document.JSON, document.SRT}
	source.Format = pick(g, formats)
	switch source.Format {
	case document.Markdown:
		g.inline = [][2]string{{"*", "*"}, {"**", "**"}, {"[", "](a_b.md)"}, {"<u>", "</u>"}}
		g.code = "`go test now`"
	case document.HTML:
		g.inline = [][2]string{{"<b>", "</b>"}, {`<a href="a b">`, "</a>"}}
		g.code = "<code>go test now</code>"
	}
	for range 1 + g.IntN(5) {
		block := pick(g, blocks[source.Format])
		for strings.Contains(block, "§") {
			block = strings.Replace(block, "§", g.paragraph(), 1)
		}
		source.Text += block
	}
	if source.Format == document.JSON {
		source.Text = "[" + source.Text + "null]"
	}
	return source, g.used
}

func TestNonsenseDamagesNoRandomDocument(t *testing.T) {
	prose := regexp.MustCompile(`Ferry|Harbour|Tickets|leaves|morning|today`)
	for seed := range uint64(documentCount()) {
		source, used := randomDocument(seed)
		got := translateWith(t, garbling(seed, 0.25), source, Options{}).Text
		if diff := damage(source, got); diff != "" {
			t.Errorf("seed %d:\n%s\ngives\n%s\n%s", seed, source.Text, got, diff)
		}
		for _, literal := range used {
			if strings.Count(got, literal) < strings.Count(source.Text, literal) {
				t.Errorf("seed %d loses %q:\n%s\ngives\n%s", seed, literal, source.Text, got)
			}
		}
		// Safety must not come from leaving text alone.
		if got := translateWith(t, shouting(), source, Options{}); prose.MatchString(got.Text) {
			t.Errorf("seed %d leaves prose:\n%s\n%s", seed, got.Text, got.warnings())
		}
	}
}

func TestNonsenseDamagesNoSample(t *testing.T) {
	for _, path := range samples() {
		checkUndamaged(t, path, testkit.ReadFile(t, path))
	}
}

func TestCorpusNonsenseDamagesNoSite(t *testing.T) {
	file := testkit.Must(textio.Open(testkit.Data(t, "sites", "files.jsonl.gz")))
	defer file.Close()
	for record, err := range file.Records() {
		if err != nil {
			t.Fatal(err)
		}
		var name, text string
		if record.Decode("name", &name) != nil || record.Decode("text", &text) != nil {
			t.Fatalf("line %d has no name or no text", record.Line)
		}
		checkUndamaged(t, name, text)
	}
}

func checkUndamaged(t *testing.T, name, text string) {
	t.Helper()
	source := Source{Text: text, Format: testkit.Must(document.Detect(name, text))}
	for seed := range *seeds {
		var streamed strings.Builder
		opts := Options{To: "de", Stream: func(piece string) { streamed.WriteString(piece) }}
		got := translateWith(t, garbling(seed, 0.25), source, opts).Text
		if diff := damage(source, got); diff != "" || streamed.String() != got {
			t.Errorf("%s, seed %d, streamed the same: %t\n%s", name, seed, streamed.String() == got, diff)
		}
	}
}

// damage returns how a translation differs from its source in structure, code or numbers, or "".
func damage(source Source, translation string) string {
	if diff := cmp.Diff(skeleton(source.Text, source.Format), skeleton(translation, source.Format)); diff != "" {
		return diff
	}
	have := map[string]int{}
	for _, number := range digits.FindAllString(translation, -1) {
		have[number]++
	}
	for _, number := range digits.FindAllString(charset.ReplaceAllString(html.UnescapeString(source.Text), ""), -1) {
		have[number]--
		if have[number] < 0 {
			return "it lacks the number " + number
		}
	}
	return ""
}

var (
	// markupLine matches the start of a line that belongs to a dialect of Markdown, to subtitles or to a catalogue.
	markupLine = regexp.MustCompile(
		`(?m)^[ \t]*(?:\{\{[<%].*?[>%]\}\}|\{%.*?%\}|(?:import|export) .*|\$\$|\d.* --> .*|msgid.*|#[:.] .*)`)
	calloutLine = regexp.MustCompile(`(?m)^[ \t]*(?:!!!|:::) ?\w*`)
	frontMatter = regexp.MustCompile(`(?s)\A---\n.*?\n---\n`)
	yamlKey     = regexp.MustCompile(`(?m)^\s*[\w-]+:`)
	icuSyntax   = regexp.MustCompile(`\{\w+, (?:plural|select),|\b(?:one|other) \{|[{}]`)
	digits      = regexp.MustCompile(`\d+`)
	charset     = regexp.MustCompile(`charset="[^"]*"`)
	// caption matches an argument of a shortcode that a reader sees.
	caption  = regexp.MustCompile(`(alt=|title=|\{\{% (?:details|tab) )"[^"]*"`)
	pinnedID = regexp.MustCompile(`<a (?:id|name)="[^"]*"></a>`)
)

// skeleton lists what a translation must leave as it is.
func skeleton(text string, format document.Format) []string {
	text = caption.ReplaceAllString(text, `$1""`)
	found := markupLine.FindAllString(text, -1)
	if format == document.Markdown || format == document.MDX {
		found = append(found, calloutLine.FindAllString(text, -1)...)
	}
	switch format {
	case document.Text:
		found = append(found, fmt.Sprint(strings.Count(text, "\n"), " lines"))
		return append(found, slices.Sorted(slices.Values(icuSyntax.FindAllString(text, -1)))...)
	case document.JSON:
		return jsonSkeleton(text)
	case document.HTML:
		return append(found, htmlSkeleton(text)...)
	case document.Markdown, document.MDX:
		head := frontMatter.FindString(text)
		markdown := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.DefinitionList),
			goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
		var page bytes.Buffer
		if err := markdown.Convert([]byte(withoutIndentedProse(text[len(head):], format)), &page); err != nil {
			return []string{err.Error()}
		}
		return slices.Concat(found, yamlKey.FindAllString(head, -1), htmlSkeleton(pinnedID.ReplaceAllString(page.String(), "")))
	}
	return found
}

var (
	admonition  = regexp.MustCompile(`(?m)^!!!.*\n(?:\n|    .*\n)*`)
	indentation = regexp.MustCompile(`(?m)^[ \t]+`)
)

// withoutIndentedProse unindents the lines that goldmark alone would take for code.
func withoutIndentedProse(text string, format document.Format) string {
	if format == document.MDX {
		return indentation.ReplaceAllString(text, "")
	}
	return admonition.ReplaceAllStringFunc(text, func(block string) string { return indentation.ReplaceAllString(block, "") })
}

// htmlSkeleton lists the tags of a page and the text of its code. Inline tags may change places within their block.
func htmlSkeleton(page string) []string {
	inline := strings.Fields("a b i u em strong del code img sup sub kbd span")
	readable := strings.Fields("alt title placeholder aria-label value content lang charset description label text")
	var found []string
	blockStart, codeDepth := 0, 0
	for tokens := html.NewTokenizer(strings.NewReader(page)); tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		if token.Type == html.TextToken {
			if codeDepth > 0 {
				found = append(found, token.Data)
			}
			continue
		}
		if slices.Contains([]string{"code", "pre", "script", "style"}, token.Data) {
			codeDepth += map[html.TokenType]int{html.StartTagToken: 1, html.EndTagToken: -1}[token.Type]
		}
		token.Attr = slices.DeleteFunc(token.Attr, func(a html.Attribute) bool { return slices.Contains(readable, a.Key) })
		if token.Type != html.CommentToken && !slices.Contains(inline, token.Data) {
			slices.Sort(found[blockStart:])
			blockStart = len(found) + 1
		}
		found = append(found, token.String())
	}
	slices.Sort(found[blockStart:])
	return found
}

// jsonSkeleton lists the tokens of a catalogue, with only the braces and lines of each message.
func jsonSkeleton(text string) []string {
	var found []string
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		token, err := decoder.Token()
		if err != nil {
			return append(found, err.Error())
		}
		message, isString := token.(string)
		if isKey := strings.HasPrefix(text[decoder.InputOffset():], ":"); isString && !isKey {
			token = fmt.Sprint(strings.Count(message, "\n"), slices.Sorted(slices.Values(icuSyntax.FindAllString(message, -1))))
		}
		found = append(found, fmt.Sprint(token))
	}
}

func TestNoCharacterOfTangledMarkupIsLost(t *testing.T) {
	pieces := strings.Split("the|Wall|a gate|. |, | | |!|?|(|)|\n|😀|12|{n}|%s|{% x %}|X1|下雨|。|<b>|</b>|<i>|</i>|<a href=u>|</a>|"+
		"<sup>2</sup>|<code>c</code>|<br>|<!--x-->|<img>|<p>|{n, plural, one {|}|}}|&lt;0>|&lt;/0>|+|[[|]]", "|")
	characters := func(page string) string {
		all := []rune(strings.ToUpper(strings.Join(strings.Fields(html.UnescapeString(page)), "")))
		slices.Sort(all)
		return strings.NewReplacer(".", "", "。", "").Replace(string(all)) // a piece by itself loses the stop that backward moves
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 3 * documentCount() {
		var page strings.Builder
		for range rng.IntN(24) {
			page.WriteString(pieces[rng.IntN(len(pieces))])
		}
		model := writing([]func(string) string{strings.ToUpper, backward}[i%2])
		model.longest = 30
		if got := translate(t, model, document.HTML, page.String()); characters(got.Text) != characters(page.String()) {
			t.Errorf("%q gives %q", page.String(), got.Text)
		}
	}
}

func FuzzTranslate(f *testing.F) {
	for _, seed := range []string{
		"Run `a` and [b *c*. D](e) {f}5 %s %d 😀 g[^1].\nH.\n\n[^1]: i",
		"<p>a <b> </b><a href=x><img alt=y></a>, <i>b. c</i> <code>d</code>e<br>f",
		"a **(b)** <!-- c --> *!* d \xff e\u0301 下雨。**下雪**。 {n, select, a {<0>b *c</0>} d {e*}} x + y",
	} {
		for choice := range uint8(6) {
			f.Add(seed, choice)
		}
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		model := []*madeUp{writing(backward), garbling(uint64(choice), 0.25)}[choice%2]
		model.longest, model.unreadable = 30, "q£"
		format := []document.Format{document.Text, document.Markdown, document.HTML}[choice%3]
		for _, s := range translate(t, model, format, text).Sentences {
			if s.Start < 0 || s.End < s.Start || s.End > len(text) {
				t.Fatalf("%+v is no sentence of %q", s, text)
			}
		}
	})
}
