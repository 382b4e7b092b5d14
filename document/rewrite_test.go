package document

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"github.com/plumb/plumb/internal/testkit"
)

// changed returns the parts of every run, with each Prose part's text changed.
func changed(d *Document, change func(text string) string) [][]Part {
	runs := make([][]Part, len(d.Runs))
	for i, run := range d.Runs {
		runs[i] = slices.Clone(run.Parts)
		for j, p := range run.Parts {
			if p.Kind == Prose {
				runs[i][j] = Part{Text: change(p.Text)}
			}
		}
	}
	return runs
}

func rewrite(t testing.TB, d *Document, runs [][]Part, to Target) string {
	t.Helper()
	out, err := d.Rewrite(runs, to)
	if err != nil {
		t.Fatal(err)
	}
	if n := len(out.Broken); n > 0 {
		i := out.Broken[0]
		t.Errorf("%d runs are broken, first %q as %q: %v", n, d.Runs[i].Text, d.Render(i, runs[i]), d.Check(i, runs[i]))
	}
	return out.Text
}

// dialects has sources in which «...» marks what is prose. All else must stay as it is.
var dialects = []struct {
	format Format
	marked string
}{
	{Markdown, "!!! warning \"«Hot surface»\"\n    «Do not touch».\n\n    - «it»\n\n???+ note\n\n    «Wait».\n\n        code here\n\n«End»\n"},
	{Markdown, "=== \"«First tab»\"\n\n    ```sh\n    ls all\n    ```\n\n=== \"«Second»\"\n\t«Tabbed text»\n"},
	{Markdown, "«Apple»\n: «A round fruit»\n\n`code`\n:   «Another»\n\n    «More»\n"},
	{Markdown, "## «One» {anchor=false}\n\n## «Two» { .wide }\n\n## «Three» {: #more }\n\n[TOC]\n\n«Text»\n{: .lead }\n"},
	{Markdown, "![«A red boat»](boat.png \"«The old boat»\"){ width=50% }\n\n«See» [«it»](t.html '«All»'){:target=blank} «and» [[Winter Times]].\n"},
	{Markdown, "![logo] [«Go»][logo]\n\n[logo]: logo.png \"«Our logo»\"\n"},
	{Markdown, "{{< highlight python >}}\nimport time\n\nwhile not ready:\n    print(\"Wait\")\n{{< /highlight >}}\n«After»\n"},
	{Markdown, "- «Item»\n  {% highlight ruby %}\ndef greet\n  Puts it\nend\n{% endhighlight %}\n\n{{< plot >}}\nx = two\n{{< /plot >}}\n"},
	{Markdown, "{{% hint info %}}\n«Save your work».\n{{% /hint %}}\n{{< note >}}\n«Take care».\n{{< /note >}}\n"},
	{Markdown, "{{<button href=\"/\">}}«Home»{{</button>}}\n\n{{< figure\n  src=\"a b.png\"\n  caption=\"«A boat»\" >}}\n"},
	{Markdown, "{{% details \"«Why not»?\" open %}}\n1. «Because»\n{{% /details %}}\n"},
	{Markdown, "«See» [«the guide»]({{< ref \"my guide.md\" >}}) «or» {{ site.some_name | upcase }}, `{{` «and» `}}`.\n"},
	{Markdown, "{% if a > b %}\n«Yes» *«it» {% if c %}«is»{% endif %}*\n{% else %}«No»{% endif %}\n{# a remark #}\n"},
	{Markdown, "{{< katex />}}\n\n«Use» {{< katex >}}x{{< /katex >}}\n\n>? EXAMPLE: **«Folded».**\n\n>! TIP: «Open»\n"},
	{Markdown, "<Tabs>\n  <Tab title=\"«One»\">\n    «First words»\n  </Tab>\n</Tabs>\n\n<div markdown>\n«See» [«this»](a.md)\n</div>\n"},
	{Markdown, "import Foo from './foo';\n\n«Name: Ann»\n«Date: today»\n\n**«Type»:** «a»\n**«Default»:** «b»\n"},
	{Markdown, "«Name» | «Value»\n-|-\n{{ a | default: none }} | {{< katex >}}\\pi(x){{< /katex >}} «each»\n"},
	{Markdown, "«So»\n$$\na *b* c\n\n- d\n$$\n«and» $a_b * c_d$ «too»\n\n\\[\nx = y\n\\]\n\\begin{align}\nthe rest\n\\end{align}\n"},
	{Markdown, ":::tip «Before you start»\n«Save».\n:::\n\n::: some.module\n    :key: some value\n\n:::note[«Mind»]\n- «this»\n:::\n"},
	{Markdown, "> [!NOTE]\n> «Mind it».\n\nNOTE: **«New».**\n«Since then».\n\n*[HTML]: «Hyper Text»\n"},
	{Markdown, "«Before».\n--8<-- \"some file.md\"\n/// admonition | Title\n«Inside».\n///\n%% «A remark»\n{!other file!}\n"},
	{Markdown, "<details>\n<summary>«More»</summary>\n- «one»\n- «two»\n</details>\n\n<img alt=\"«A boat»\" src=x> «here»\n"},
	{Markdown, "---\ntitle: «Getting started» # remark\nslug: the start\ndescription: >-\n  «All of it»\nmenu:\n  title: no\n---\n«Text»\n"},
	{Markdown, "---\nhero:\n  tagline: «One two»\n  html: |\n    title: code\n  actions:\n    - text: «Go»\n      link: on\n" +
		"features:\n- details: >\n    «Three»\n  icon: boat\nhead:\n  - content: no\nexcerpt: «Four»\n---\n"},
	{HTML, "<input type=submit name=action value=\"Delete\"><input type=button name=b value=\"«Open»\">"},
	{VTT, "WEBVTT\n\n00:01.000 --> 00:02.000\n«Good» <c.red>«day»</c> «all».\n\n00:02.000 --> 00:03.000\n<00:02.500><c></c>\n"},
	{Markdown, "+++\ntitle = '«One»'\ndescription = \"«Two»\"\n[menu]\ntitle = \"no\"\n+++\n"},
	{Markdown, "{\n  \"title\": \"«One»\",\n  \"layout\": \"the post\"\n}\n\n«Text»\n"},
	{MDX, "import Tabs from '@theme/Tabs';\nimport { Card } from './parts';\n\nexport const a = {\n  b: 'five',\n\n  c: `six }`,\n};\n\n# «Pool»\n"},
	{MDX, "<Card title=\"«Book a ticket»\" icon=\"open book\">\n\t«The ferry leaves».\n\n\t- «daily»\n\n\t```sh\n\trun it\n\t```\n</Card>\n"},
	{MDX, "<Tabs>\n\t<Tab label=\"npm\">«One»</Tab>\n\t<Tab label=\"«Other»\">«Two»</Tab>\n</Tabs>\n\n«It is» {a > b ? 'big' : `small`} <Icon a={{b: 1}} /> <Em>«now»</Em>.\n"},
	{MDX, "<Code\n\tcode={`## Welcome\n\nHello there`}\n\tlang=\"md\"\n/>\n\n{/* a remark\n\nthat goes on */}\n\n<FileTree>\n\n- src\n\n</FileTree>\n\n«End»\n"},
	{HTML, "<title>«Book»</title><meta name=description content=\"«Find one»\"><meta name=robots content=\"no index\">" +
		"<p>«See» <a href=/h title='«Get help»'>«help»</a> <img alt=\"«A boat»\" src=\"a b\"> «now»</p>"},
	{HTML, "<input placeholder=\"«Name»\" aria-label=\"«Name»\" value=\"kept\"><input type=submit value=\"«Send»\">" +
		"<img alt=\"kept\" translate=no><textarea placeholder=\"«Write»\">kept</textarea>"},
	{HTML, "<p>«Thanks», <%= user.name %>, «for it».</p>\n<% if (a < b) { %>\n<p class=\"<?php echo \"a>b\"; ?>\">«Open»</p>\n<% } %>\n" +
		"{% for a in b %}\n«Dear» {{ a|title }}\n{% endfor %}<?php the end"},
	{HTML, "<p>«It will» <span hidden>«not» <img alt=\"«ever»\"></span> «go» <i class=material-icons>search</i></p>"},
	{JSON, "{\"title\": \"«Your cart»\", \"n\": 1,\r\n \"a b\": {\"c\": [\"«One»\\n«two» \", null]}}"},
	{SRT, "1\r\n00:00:01,000 --> 00:00:03,000\r\n«When it stopped»,\r\n\r\n2\r\n00:00:03,100 --> 00:00:06,000\r\n{\\an8}<i>«we went down».</i>\r\n"},
	{VTT, "WEBVTT\n\nSTYLE\n::cue { color: red }\n\nintro\n00:01.000 --> 00:02.000 align:start\n<v Ann>«Good» <b>«day»</b>.</v>\n"},
	{VTT, "WEBVTT\n\n00:01.000 --> 00:02.000\n- «Who is there»?\n- «Nobody».\n"},
}

var proseMarks = regexp.MustCompile(`«[^»]*»`)

func unmarked(marked string, change func(string) string) string {
	return proseMarks.ReplaceAllStringFunc(marked, func(prose string) string { return change(strings.Trim(prose, "«»")) })
}

func TestOnlyProseChanges(t *testing.T) {
	for _, c := range dialects {
		for _, newline := range []string{"\n", "\r\n"} {
			marked := strings.NewReplacer("\r\n", newline, "\n", newline).Replace(c.marked)
			if newline != "\n" {
				marked = byteOrderMark + marked
			}
			d := parse(t, unmarked(marked, verbatim), c.format)
			checkInvariants(t, d)
			got := rewrite(t, d, changed(d, strings.ToUpper), Target{})
			if want := unmarked(marked, strings.ToUpper); got != want {
				t.Errorf("%v:\ngot  %q\nwant %q", c.format, got, want)
			}
		}
	}
}

// nonsense returns a change that puts one to three made-up words for each word, and keeps what lies between them.
func nonsense(rng *rand.Rand) func(string) string {
	words := regexp.MustCompile(`\pL+`)
	return func(text string) string {
		return words.ReplaceAllStringFunc(text, func(word string) string {
			made := "zü" + strings.Repeat("ra", rng.IntN(4)) + strings.Repeat(" lo", rng.IntN(5)/2)
			if unicode.IsUpper(rune(word[0])) {
				return "Z" + made[1:]
			}
			return made
		})
	}
}

// skeleton returns a source without its prose and spaces: the markup in runs and all that lies between them.
func skeleton(d *Document) string {
	text := []byte(d.Source)
	for _, run := range d.Runs {
		for _, p := range run.Parts {
			if p.Kind == Prose {
				copy(text[p.Start:p.End], strings.Repeat(" ", p.End-p.Start))
			}
		}
	}
	return strings.Join(strings.Fields(string(text)), "")
}

func TestNonsenseKeepsTheSkeleton(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	var blocks [JSON + 1][]string
	for _, c := range dialects {
		blocks[c.format] = append(blocks[c.format], unmarked(c.marked, verbatim))
	}
	for range 100 {
		f := []Format{Markdown, MDX, HTML}[rng.IntN(3)]
		var source strings.Builder
		for range 4 {
			source.WriteString(blocks[f][rng.IntN(len(blocks[f]))] + "\n")
		}
		d := parse(t, source.String(), f)
		out := rewrite(t, d, changed(d, nonsense(rng)), Target{})
		if diff := cmp.Diff(skeleton(d), skeleton(parse(t, out, f))); diff != "" {
			t.Fatalf("%q became %q (-before +after):\n%s", d.Source, out, diff)
		}
	}
}

// However much markup the new prose holds, the output has the source's. Few runs are given up for that.
func TestHostileProseKeepsTheDialects(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	signs := strings.Split("{{¦}}¦{%¦%}¦{¦}¦{#a}¦$¦$$¦[[¦]]¦: ¦:::¦!!! ¦<%¦<?¦\\(¦'¦<A>", "¦")
	code := func(d *Document) (blocks []string) {
		for _, block := range d.Code {
			blocks = append(blocks, block.Text)
		}
		return blocks
	}
	runs, broken := 0, 0
	for range 10 {
		for _, c := range dialects {
			d := parse(t, unmarked(c.marked, verbatim), c.format)
			parts := changed(d, func(string) string {
				return signs[rng.IntN(len(signs))] + " Word " + hostileText(rng) + signs[rng.IntN(len(signs))]
			})
			out := testkit.Must(d.Rewrite(parts, Target{}))
			runs += len(parts)
			broken += len(out.Broken)
			if !slices.Equal(code(d), code(parse(t, out.Text, c.format))) {
				t.Fatalf("%q became %q, which has other code", d.Source, out.Text)
			}
			for _, run := range d.Runs {
				for _, p := range run.Parts {
					if raw := d.Source[p.Start:p.End]; p.Kind == Kept && p.Text != "" && !strings.Contains(out.Text, raw) {
						t.Fatalf("%q became %q, which lacks %q", d.Source, out.Text, raw)
					}
				}
			}
		}
	}
	if broken > runs/20 {
		t.Errorf("%d of %d runs are broken", broken, runs)
	}
}

// translated returns a source with its Prose parts replaced by the texts between '¦', in order.
func translated(t *testing.T, source string, f Format, texts string, to Target) string {
	t.Helper()
	d := parse(t, source, f)
	list := strings.Split(texts, "¦")
	return rewrite(t, d, changed(d, func(string) string {
		text := list[0]
		list = list[1:]
		return text
	}), to)
}

func TestRewrite(t *testing.T) {
	const cues = "1\n00:00:01,000 --> 00:00:02,000\n%s\n\n2\n00:00:02,000 --> 00:00:03,000\n%s\n"
	two := func(first, second string) string {
		return strings.Replace(strings.Replace(cues, "%s", first, 1), "%s", second, 1)
	}
	for _, c := range []struct {
		format                        Format
		language, source, prose, want string
	}{
		{HTML, "de", `<html lang="en"><meta charset=iso-8859-1><p lang=en-GB>a <i lang=fr>b</i>`, "c ",
			`<html lang="de"><meta charset=utf-8><p lang=de>c <i lang=fr>b</i>`},
		{HTML, "de", `<html lang=en><p>a <span lang=fr>b</span><p><span lang=fr>c</span>`, "d ¦e",
			`<html lang=de><p>d <span lang=fr>b</span><p><span lang=de>e</span>`},
		{HTML, "ar", `<html><meta http-equiv=Content-Type content="text/html; charset=latin1">a`, "b",
			`<html lang="ar" dir="rtl"><meta http-equiv=Content-Type content="text/html; charset=utf-8">b`},
		{HTML, "de", `<option>A "b"<option value="">c</option><option>d {{ e }}</select>`, "F¦G",
			`<option value="A &quot;b&quot;">F<option value="">G</option><option>d {{ e }}</select>`},
		{Markdown, "de", "a", "!!! Größe.", `\!!! Größe.`},
		{HTML, "", `<html lang=en dir=ltr>a`, "b", `<html lang=und dir=ltr>b`},
		{HTML, "de", `<img alt=a title='b'>`, `c d¦e' "<f>`, `<img alt="c d" title='e&#39; &quot;&lt;f&gt;'>`},
		{Markdown, "de", "---\ntitle: a\nsummary: 'b''s'\ndescription: c\n  d\nlang: en\n---\n", `Teil 1: "x"¦geht's¦No`,
			"---\ntitle: \"Teil 1: \\\"x\\\"\"\nsummary: 'geht''s'\ndescription: \"No\"\nlang: de\n---\n"},
		{Markdown, "de", "![a](b \"c\")", `[d]¦"e"`, `![\[d\]](b "&quot;e&quot;")`},
		{Markdown, "de", "[Go](#set-up-1)\n\n# Set up\n\n# Set up", "Los¦Aufbau¦Größe",
			"[Los](#set-up-1)\n\n# Aufbau\n\n# Größe<a id=\"set-up-1\"></a>"},
		{Markdown, "de", "[a](#b-c) [d](x.md#e)\n\n# B & C { .x }\n\n# E\n\n# F {#e}", "g¦ ¦h¦I¦J¦K",
			"[g](#b-c) [h](x.md#e)\n\n# I { .x #b-c }\n\n# J {#e}\n\n# K {#e}"},
		{Markdown, "de", "# Named elsewhere", "Anders", `# Anders<a id="named-elsewhere"></a>`},
		{Markdown, "de", "Note: a", "HINWEIS: {{ b }} $c$", `HINWEIS: &#123;\{ b }} &#36;c&#36;`},
		{Markdown, "es", "{{< button >}}Home{{< /button >}}", "inicio", "{{< button >}}inicio{{< /button >}}"},
		{MDX, "de", "a", "import {b} <3", `&#32;import \{b} \<3`},
		{JSON, "de", `["a"]`, "\"b\" \\ <c>\x01", `["\"b\" \\ <c>\u0001"]`},
		{SRT, "de", two("When the rain stopped,", "we went down\nto the beach."), "Als der Regen aufhörte, gingen wir alle zusammen zum Strand hinunter.",
			two("Als der Regen aufhörte,", "gingen wir alle zusammen\nzum Strand hinunter.")},
		{SRT, "de", two("No. We could", "not leave."), "Nein nein nein nein nein. Wir drei hier konnten da doch nicht gehen.",
			two("Nein nein nein nein nein. Wir drei hier konnten", "da doch nicht gehen.")},
		{SRT, "zh", two("When the rain stopped,", "we went out."), "雨停了以后，我们就出去了。", two("雨停了以后，", "我们就出去了。")},
		{SRT, "de", two("Thank", "you."), "Danke.", two("Danke.", "Danke.")},
		{SRT, "de", two("One <i>two</i>", "three four."), "A ¦b c d e f¦ -->", two("A <i>b c d</i>", "<i>e f</i> -\u2060->")},
		{VTT, "de", "WEBVTT\nLanguage: en\n\n00:01.000 --> 00:02.000\n \nwe<00:01.500><c> left</c>\n\n00:02.000 --> 00:03.000\nwe left\nso<00:02.500><c> soon</c>\n",
			"wir gingen R&D früh", "WEBVTT\nLanguage: de\n\n00:01.000 --> 00:02.000\n \nwir gingen\n\n00:02.000 --> 00:03.000\nwir gingen\nR&amp;D früh\n"},
	} {
		to := Target{Language: c.language, Anchors: []string{"named-elsewhere"}}
		if got := translated(t, c.source, c.format, c.prose, to); got != c.want {
			t.Errorf("%q with %q:\ngot  %q\nwant %q", c.source, c.prose, got, c.want)
		}
	}
}

func TestAnchors(t *testing.T) {
	d := parse(t, "[a](b.md#c%C3%A9) [d](https://e.f/#g) <a href='#h'>i</a> [j]({{< ref \"k#l\" >}})\n\n[m]: #h", Markdown)
	if diff := cmp.Diff([]string{"cé", "h", "l"}, d.Anchors()); diff != "" {
		t.Error(diff)
	}
}

func TestDamagingRunsStayAsTheyWere(t *testing.T) {
	d := parse(t, "One `a`.\n\n*Two* [b](c)\n\nThree <!-- d --> e\n\nFour\n\nFive", Markdown)
	runs := changed(d, strings.ToUpper)
	runs[0] = slices.Delete(runs[0], 1, 2)
	runs[1][2], runs[1][6] = runs[1][6], runs[1][2]
	runs[2] = append(runs[2], runs[2][1])
	for i, want := range []string{"\"`a`\" is missing", "out of order", "repeated"} {
		testkit.WantError(t, d.Check(i, runs[i]), want)
	}
	out := testkit.Must(d.Rewrite(runs[:4], Target{}))
	text := strings.Replace(d.Source, "Four", "FOUR", 1)
	if diff := cmp.Diff(Output{Text: text, Done: len(text) - len("Five"), Broken: []int{0, 1, 2}}, out); diff != "" {
		t.Error(diff)
	}
}

// Each run is sound by itself. Only parsing the whole output shows that two of them make one tag.
func TestComparisonFindsTheRun(t *testing.T) {
	d := parse(t, "Zero\n\nOne {{ x\n\nTwo\n\nThree }} y\n\nFour", Markdown)
	runs := changed(d, strings.ToUpper)
	one, three := d.Runs[1].Parts[0], d.Runs[3].Parts[0]
	runs[1] = []Part{d.Slice(one, len("One "), len(one.Text)), {Text: " ONE"}}
	runs[3] = []Part{three}
	if err := d.Check(1, runs[1]); err != nil {
		t.Fatal(err)
	}
	out := testkit.Must(d.Rewrite(runs, Target{}))
	want := "ZERO\n\nOne {{ x\n\nTWO\n\nThree }} y\n\nFOUR"
	if out.Text != want || !slices.Equal(out.Broken, []int{1}) {
		t.Errorf("got %q with runs %v broken, want %q and run 1", out.Text, out.Broken, want)
	}
}

func TestDoneIsAPrefixOfTheWhole(t *testing.T) {
	for _, c := range dialects {
		d := parse(t, unmarked(c.marked, verbatim), c.format)
		checkPrefixes(t, d, changed(d, strings.ToUpper))
	}
	d := parse(t, template, PO)
	checkPrefixes(t, d, changed(d, strings.ToUpper))
}

func checkPrefixes(t *testing.T, d *Document, runs [][]Part) {
	t.Helper()
	whole := rewrite(t, d, runs, Target{Language: "de"})
	done := 0
	for n := range len(runs) + 1 {
		out := testkit.Must(d.Rewrite(runs[:n], Target{Language: "de"}))
		if out.Done < done || !strings.HasPrefix(whole, out.Text[:out.Done]) {
			t.Errorf("%d runs settle %q, which does not lead to %q", n, out.Text[:out.Done], whole)
		}
		done = out.Done
	}
	if done != len(whole) {
		t.Errorf("all runs settle only %q", whole[:done])
	}
}

// fuzz checks that any source is read within the contracts, and that output with hostile prose is still valid.
func fuzz(f *testing.F, formats ...Format) {
	for i, format := range formats {
		for _, c := range outlines {
			if c.format == format {
				f.Add(c.source, uint8(i))
			}
		}
		for _, c := range dialects {
			if c.format == format {
				f.Add(unmarked(c.marked, verbatim), uint8(i))
			}
		}
	}
	f.Fuzz(func(t *testing.T, source string, choice uint8) {
		format := formats[int(choice)%len(formats)]
		d, err := Parse(source, format)
		if err != nil {
			return
		}
		checkInvariants(t, d)
		rng := rand.New(rand.NewPCG(uint64(choice), 0))
		out, err := d.Rewrite(changed(d, func(string) string { return hostileText(rng) }), Target{})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := Parse(out.Text, format); err != nil {
			t.Fatalf("%q became %q: %v", source, out.Text, err)
		}
		if format == JSON && !json.Valid([]byte(strings.TrimPrefix(out.Text, byteOrderMark))) {
			t.Fatalf("%q became %q", source, out.Text)
		}
		if (format == SRT || format == VTT) && strings.Count(out.Text, "-->") > strings.Count(source, "-->") {
			t.Fatalf("%q became %q, which has more cues", source, out.Text)
		}
	})
}

func FuzzParse(f *testing.F)     { fuzz(f, Text, Markdown, HTML) }
func FuzzMDX(f *testing.F)       { fuzz(f, MDX) }
func FuzzJSON(f *testing.F)      { fuzz(f, JSON) }
func FuzzSubtitles(f *testing.F) { fuzz(f, SRT, VTT) }

func FuzzPO(f *testing.F) {
	f.Add(template, uint8(0))
	fuzz(f, PO)
}
