package document

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	mdhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/internal/text/script"
)

// withProse returns a run's parts with each Prose part replaced by the next text.
func withProse(run Run, next func() string) []Part {
	parts := slices.Clone(run.Parts)
	for i, p := range parts {
		if p.Kind == Prose {
			parts[i] = Part{Kind: Prose, Text: next()}
		}
	}
	return parts
}

func TestRender(t *testing.T) {
	const long = "Der Rat hat am Montag beschlossen - so sagt er - den Hafen am 1. Mai zu öffnen."
	for _, c := range []struct {
		format              Format
		source, prose, want string // prose has a text for each Prose part of the first run, between '¦'
	}{
		{Markdown, "a", `5 * 3 < 20, a_b & [c] {name} %s C:\dir (#1)!`, `5 * 3 < 20, a_b & [c] {name} %s C:\dir (#1)!`},
		{Markdown, "a", "*b* <c> &amp; 2 * 3 a_b http://x.yz/_a_/b", `\*b\* \<c> \&amp; 2 * 3 a_b http://x.yz/_a_/b`},
		{Markdown, "a", "3. Mai\n\n# b", `3\. Mai # b`},
		{Markdown, "- a", "- b", `- \- b`},
		{Markdown, "- a", "[x] b", `- \[x] b`},
		{Markdown, "a  \nb", "c¦===", "c  \n\\==="},
		{Markdown, "a", "[b]: c", `\[b]: c`},
		{Markdown, "a", " ", "&#32;"},
		{Markdown, "# a", "1. C #", `# 1. C \#`},
		{Markdown, "|a|\n|-|", `b|c\`, "|b\\|c&#92;|\n|-|"},
		{Markdown, "a | b\n-|-", ":", "\\: | b\n-|-"},
		{Markdown, "|a|\n|-|", "<b>]", "|\\<b>&#93;|\n|-|"},
		{Markdown, "![a] b  \nc\n\n[a]: /a", "(d) <e>¦1) f", "![a]&#40;d) \\<e>  \n1\\) f\n\n[a]: /a"},
		{Markdown, "a [b](c)", "Los!¦d", `Los\![d](c)`},
		{Markdown, "a **b** c", "d¦ e ¦f", "d **e** f"},
		{Markdown, "a **b** c", "说¦“好”¦的", "&#35828;**“好”**&#30340;"},
		{Markdown, "a *b* c", "d ¦¦e", "d e"},
		{Markdown, "*a* *b*", "c¦¦d", "<em>c</em><em>d</em>"},
		{Markdown, "`a` `b`", "", "`a` `b`"},
		{Markdown, "[a] [b][]\n\n[a]: /a\n[b]: /b", "c¦, ¦d", "[c][a], [d][b]\n\n[a]: /a\n[b]: /b"},
		{Markdown, "a <!-- b --> c", "¦ d", "&#32;<!-- b --> d"},
		{
			Markdown, "> - The council voted on Monday to\r\n>   reopen it.\r\n", long,
			"> - Der Rat hat am Montag\r\n>   beschlossen - so sagt er - den\r\n>   Hafen am 1. Mai zu öffnen.\r\n",
		},
		{Markdown, "<div>\na\n</div>", "*b*\n\n<c>", "<div>\n*b* &lt;c&gt;\n</div>"},
		{HTML, "<p>a <b>b</b></p>", `"c" & ¦</b>`, `<p>"c" &amp; <b>&lt;/b&gt;</b></p>`},
		{Text, " * The council voted on Monday to\n   reopen it.\n", long, " * Der Rat hat am Montag\n   beschlossen - so sagt er - den\n   Hafen am 1. Mai zu öffnen.\n"},
		{Text, "1. a\n2. b", "*c*\n<d>", "1. *c* <d>\n2. b"},
	} {
		d := parse(t, c.source, c.format)
		texts := strings.Split(c.prose, "¦")
		parts := withProse(d.Runs[0], func() string { text := texts[0]; texts = texts[1:]; return text })
		if got := c.source[:d.Runs[0].Start] + d.Render(0, parts) + c.source[d.Runs[0].End:]; got != c.want {
			t.Errorf("%q with %q:\ngot  %q\nwant %q", c.source, c.prose, got, c.want)
		}
	}
}

func TestRenderKeepsSlicesAndTakesChangedText(t *testing.T) {
	d := parse(t, "<p>Open /?a=1&amp;b=2&c <b>now</b>", HTML)
	own := d.Runs[0].Parts
	changed := own[2]
	changed.Text = "no"
	parts := []Part{own[1], changed, own[3], {Text: " "}, d.Slice(own[0], 5, len(own[0].Text)-1), {Text: "opy"}}
	if got, want := d.Render(0, parts), "<b>no</b> /?a=1&amp;b=2&c&#111;py"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOwnProseNeverJoinsIntoMarkup(t *testing.T) {
	d := parse(t, "<p>a < b{ &c img <b>d</b>", HTML)
	own := d.Runs[0].Parts
	slice := func(text string) Part {
		at := strings.Index(own[0].Text, text)
		return d.Slice(own[0], at, at+len(text))
	}
	parts := []Part{slice("<"), slice("img"), slice("{"), {Text: "{"}, slice("&c"), slice("img"), own[1], slice("<"), own[3]}
	if got, want := d.Render(0, parts), "&lt;img{&#123;&c&#105;mg<b>&lt;</b>"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

var reference = goldmark.New(goldmark.WithRendererOptions(mdhtml.WithUnsafe()),
	goldmark.WithExtensions(extension.Table, extension.TaskList, extension.Strikethrough, extension.Footnote))

// tree lists the tags and the code of a source as goldmark renders it, without emphasis.
func tree(t testing.TB, source string, f Format) []string {
	if f == Markdown {
		var page bytes.Buffer
		if err := reference.Convert([]byte(strings.TrimPrefix(source, byteOrderMark)), &page); err != nil {
			t.Fatal(err)
		}
		source = page.String()
	}
	var out []string
	for z, inCode := html.NewTokenizer(strings.NewReader(source)), false; z.Next() != html.ErrorToken; {
		token := z.Token()
		token.Attr = slices.DeleteFunc(token.Attr, func(a html.Attribute) bool {
			return shownAttributes[a.Key] || a.Key == "content" || a.Key == "value" || a.Key == "label"
		})
		if token.Type == html.TextToken && !inCode || slices.Contains([]string{"em", "strong", "del"}, token.Data) {
			continue
		}
		inCode = token.Type == html.StartTagToken && (token.Data == "code" || token.Data == "script")
		out = append(out, token.String())
	}
	return out
}

var hostile = strings.Split("word¦Wort ¦ ¦ ¦字¦\n¦\n\n¦\t¦    ¦*¦**¦_¦~~¦`¦```¦[¦]¦(u)¦[g]¦[^1]¦[x] ¦!¦:¦<¦>¦<b>¦</p>¦<!--¦-->¦&¦amp;¦\\¦|¦#¦# ¦- ¦+ ¦1. ¦1)¦---¦===¦-|-¦\"¦.", "¦")

func hostileText(rng *rand.Rand) string {
	var text strings.Builder
	for range rng.IntN(3 + 12*rng.IntN(2)) {
		text.WriteString(hostile[rng.IntN(len(hostile))])
	}
	return text.String()
}

// mixed puts back slices of a run's own prose among the new.
func mixed(d *Document, own, replaced []Part, rng *rand.Rand) []Part {
	var parts []Part
	for i, p := range own {
		if p.Kind != Prose {
			parts = append(parts, p)
			continue
		}
		cut := rng.IntN(len(p.Text) + 1)
		for cut < len(p.Text) && !utf8.RuneStart(p.Text[cut]) {
			cut++
		}
		pieces := []Part{d.Slice(p, 0, cut), replaced[i], d.Slice(p, cut, len(p.Text))}
		rng.Shuffle(len(pieces), func(i, j int) { pieces[i], pieces[j] = pieces[j], pieces[i] })
		parts = append(parts, pieces[:1+rng.IntN(len(pieces))]...)
	}
	return parts
}

// checkHostile replaces all prose by text full of markup. The tree must stay, and a reader must see that text.
func checkHostile(t testing.TB, d *Document, f Format, rng *rand.Rand) {
	t.Helper()
	var want strings.Builder
	out := replace(t, d, func(run int) []Part {
		parts := withProse(d.Runs[run], func() string { return hostileText(rng) })
		if rng.IntN(2) == 0 {
			parts = mixed(d, d.Runs[run].Parts, parts, rng)
		}
		if i := slices.IndexFunc(parts, func(p Part) bool { return p.Kind == Prose }); i >= 0 && rng.IntN(8) > 0 {
			parts[i].Text += "w"
		}
		var text strings.Builder
		for _, p := range parts {
			text.WriteString(p.Text)
		}
		if script.HasWord(text.String()) && !d.Runs[run].inset {
			want.WriteString(text.String())
		}
		return parts
	})
	if diff := cmp.Diff(tree(t, d.Source, f), tree(t, out, f)); diff != "" {
		t.Fatalf("%.2000q became %.2000q (-before +after):\n%.2000s", d.Source, out, diff)
	}
	var got strings.Builder
	for _, run := range readBack(t, out, f).Runs {
		if !run.inset {
			got.WriteString(run.Text)
		}
	}
	if diff := cmp.Diff(strings.Join(strings.Fields(want.String()), ""), strings.Join(strings.Fields(got.String()), "")); diff != "" {
		t.Fatalf("%.2000q became %.2000q, which reads (-want +got):\n%.2000s", d.Source, out, diff)
	}
}

// readBack parses output, taking the start of every line for prose.
func readBack(t testing.TB, output string, f Format) *Document {
	t.Helper()
	b := newBuilder()
	b.rewritten = []span{{0, len(output)}}
	return testkit.Must(b.parse(output, f))
}

var wellFormed = map[Format][]string{
	Markdown: {
		"# One *two*\n\nThree\n---\n\n- a **b _c_** d\n- [ ] e [f](/u 't') g\n  h `i` j `k`\n\n1. l\n\n   m ~~n~~",
		"> a [g] b [g][] c [d][g] e![^1] f\r\n> ![g] h  \r\n> i\\\r\n> j <http://k.l> m\r\n\r\n[g]: /u\r\n[^1]: n\r\n    o\r\n",
		"a * b_ [c \\* 1. # d &amp; e\nf < g! `h **i: - j** k | l > m &\\\\ n",
		"|a|b *c*|\n|-|-|\n|`d` e|f<br>g|\n\nh | i\n-|-\nj | k",
		"<div>\na <b>b</b>\nc\n</div>\n\nd <b>e</b> f\ng <!-- h --> i <img src=j> k\n\n> <b>\n> l\n> m</b>",
	},
	HTML: {"<title>a</title><ul><li>b <a href=c>d <i>e</i></a>\n  f<br>g <code>h</code> i</ul><script>j</script>k", "<p>a <1 b &c d&amp e"},
}

func TestHostileProseKeepsTheTree(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, f := range []Format{Markdown, HTML} {
		for _, source := range wellFormed[f] {
			d := parse(t, source, f)
			for range 150 {
				checkHostile(t, d, f, rng)
			}
		}
	}
}

func FuzzRender(f *testing.F) {
	for _, seed := range []uint64{0, 394, 4853, 4925, 5834, 10933} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		for format, sources := range wellFormed {
			for _, source := range sources {
				checkHostile(t, parse(t, source, format), format, rand.New(rand.NewPCG(seed, 0)))
			}
		}
	})
}

// BenchmarkRender replaces all the prose of one long paragraph, at two sizes whose speeds should be equal.
func BenchmarkRender(b *testing.B) {
	const line = "> The council [voted](/v) on *Monday* to ask the mayor to `reopen` it.\n"
	for _, size := range []int{1e5, 1e6} {
		d := parse(b, strings.Repeat(line, size/len(line)), Markdown)
		parts := withProse(d.Runs[0], func() string { return " der Rat *beschloss* es " })
		b.Run(fmt.Sprintf("%dKB", size/1000), func(b *testing.B) {
			b.SetBytes(int64(len(d.Source)))
			for b.Loop() {
				d.Render(0, parts)
			}
		})
	}
}

func TestKeptLineEndsAreNotWrappedAgain(t *testing.T) {
	const longer = "Words that take far more room than the margin of the source gave them."
	for _, end := range []string{"\n", "\r\n", "\r"} {
		d := testkit.Must(Parse("One."+end+"Two.", Markdown))
		own := d.Slice(d.Runs[0].Parts[0], 0, len("One. "))
		got := d.Render(0, []Part{own, {Kind: Prose, Text: longer}})
		if want := "One." + end + longer; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestErrorsCountEveryKindOfLineEnd(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		_, err := Parse("{"+end+`"a": "b",`+end+"oops}", JSON)
		testkit.WantError(t, err, "line 3")
	}
}
