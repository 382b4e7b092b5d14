package document

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumb/plumb/internal/testkit"
)

func parse(t testing.TB, source string, f Format) *Document {
	t.Helper()
	d, err := Parse(source, f)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// outline shows each run as its kind and parts: {kept}, ‹opened and closed›, and ¶ for a break.
func outline(d *Document) []string {
	var out []string
	for _, run := range d.Runs {
		line := []string{strings.TrimSpace(run.Kind.String() + " " + run.Speaker), ": "}
		for _, p := range run.Parts {
			line = append(line, [...]string{Prose: p.Text, Kept: "{" + p.Text + "}", Break: "¶", Open: "‹", Close: "›"}[p.Kind])
		}
		out = append(out, strings.Join(line, ""))
	}
	return out
}

var outlines = []struct {
	format Format
	source string
	want   []string
}{
	{Markdown, "\n \r\n---\ntitle: x\nslug: y\n---\nZ", []string{"Attribute: x", "Paragraph: Z"}},
	{Markdown, "\n---\nA title\n---\nZ", []string{"Heading: A title", "Paragraph: Z"}},
	{Markdown, "\uFEFF---\ntitle: x\n---\n# A *b* #\n\nC\n===\n\n## D {#d}", []string{"Attribute: x", "Heading: A ‹b›", "Heading: C", "Heading: D"}},
	{Markdown, "> - [x] one &amp;\r\n>   two\\*  \r\n>   three\\\r\n>   four\r\n", []string{"Item: one & two*¶three¶four"}},
	{Markdown, "a `` b ` `` <http://c.d> ![e](f)<!-- g --> h![^1]\n\n[^1]: Note.\n\nEnd", []string{
		"Paragraph: a {b `} {http://c.d} {} h!{}", "Attribute: e", "Paragraph: Note.", "Paragraph: End",
	}},
	{Markdown, "***a** b* ~~c~~ **d*e* [f][g] [g] [h] *i\n\n[g]: /u", []string{"Paragraph: ‹‹a› b› ‹c› **d‹e› ‹f› ‹g› [h] *i"}},
	{Markdown, "see https://a.bc/_x_/~y~ now", []string{"Paragraph: see https://a.bc/_x_/~y~ now"}},
	{Markdown, "a | b \\| c\n-|-\n`d` | e<br>f", []string{"Cell: a", "Cell: b | c", "Cell: {d}", "Cell: e¶f"}},
	{Markdown, "```\ncode\n```\n\n    code\n\n$$\nx\n$$\n\n[![b](c)](d)\n\n- [Usage](#usage)", []string{"Attribute: b", "Navigation: ‹Usage›"}},
	{Markdown, "> [!NOTE]\n> Mind <kbd>Ctrl *C*</kbd>, <b>this</b> <i>and *that</i>*", []string{"Paragraph: Mind {Ctrl C}, ‹this› {}and ‹that{}›"}},
	{Markdown, "> <p align=center>One\n> <b>two</b></p>\n\n<div translate=no>\n\nAcme *Pro*\n\n</div>\n\nFree", []string{
		"Paragraph: One ‹two›", "Paragraph: {Acme Pro}", "Paragraph: Free",
	}},
	{HTML, "<title>A &lt;b></title><script>x<p>y</script><pre>z</pre><svg><title>s</title></svg><h2>B</h3>C", []string{
		"Heading: A <b>", "Heading: B", "Paragraph: C",
	}},
	{HTML, "<p> a\n  <b>b <i>c</b> d</i><br>&copy 1 &notit; <code>e<b>f</b></code> <span class='x notranslate'>g</span>. <img>", []string{
		"Paragraph: a ‹b {}c› d{}¶© 1 ¬it; {ef} {g}.",
	}},
	{HTML, "<nav><ul><li>Home</ul></nav><ul><li translate=no>a<li>b</ul><table><caption>c<tr><td>d<td><p>e</table><a href=x><div>f</div></a>", []string{
		"Navigation: Home", "Item: {a}", "Item: b", "Caption: c", "Cell: d", "Paragraph: e", "Navigation: f",
	}},
	{HTML, "<body translate=no><p>a<p translate=yes>b<p>1 < 2 <b", []string{"Paragraph: {a}", "Paragraph: b", "Paragraph: {1 < 2 }"}},
	{HTML, "<p>2 × 10<sup>5</sup> for $4<sup>99</sup>, H<sub>2</sub>O on the 1<sup>st</sup>.<sup>2,5</sup>", []string{
		"Paragraph: 2 × 10{⁵} for $4{⁹⁹}, H{₂}O on the 1‹st›.{²,⁵}",
	}},
	{HTML, "<p>Below <math><semantics><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><msup><mn>10</mn><mn>5</mn></msup>" +
		"</mfrac><annotation>tex</annotation></semantics></math> a year", []string{"Paragraph: Below {(a+1)/10^5} a year"}},
	{HTML, "<p>Born <span style='display: none'>(1970)</span>in May, will <span hidden>not </span>run<div hidden><p>Later</div>" +
		"<noscript>Turn it <b>on</b></noscript><button><i class=material-icons>search</i></button>", []string{
		"Paragraph: Born {}in May, will {}run", "Hidden: (1970)", "Hidden: not", "Hidden: Later", "Hidden: Turn it ‹on›",
	}},
	{HTML, "<div id=cookie-consent><p>We use cookies</div><div class='tag-cookies cookie-recipe'>Bake them</div>", []string{
		"Navigation: We use cookies", "Paragraph: Bake them",
	}},
	{HTML, "<p>Sign up</p><h1>Library</h1><article><p>It will close for six weeks.</article>", []string{
		"Navigation: Sign up", "Heading: Library", "Paragraph: It will close for six weeks.",
	}},
	{HTML, "<p>Dear <?= $name ?> and <%= a > b %>, <% if (x) { %>come<% } %> {{ n }} times", []string{
		"Paragraph: Dear {<?= $name ?>} and {<%= a > b %>},", "Paragraph: come", "Paragraph: {{{ n }}} times",
	}},
	{Markdown, "It is $E = mc^2$ or \\(a_1 * b_1\\) for $5 to $10, see [[The *Garden*]] \\(or not\\)", []string{
		"Paragraph: It is {$E = mc^2$} or {\\(a_1 * b_1\\)} for $5 to $10, see {[[The *Garden*]]} (or not)",
	}},
	{Markdown, "The council voted on Monday to ask the mayor for\n+ 5 more, as\n@include other.md\nBack to prose", []string{
		"Paragraph: The council voted on Monday to ask the mayor for", "Item: 5 more, as", "Item: Back to prose",
	}},
	{Markdown, "Give the command all of the files, and then pass\n--force to it, for\n$5 each", []string{
		"Paragraph: Give the command all of the files, and then pass --force to it, for", "Paragraph: $5 each",
	}},
	{SRT, "1\n00:00:01,000 --> 00:00:02,000\nAnn: When Mr.\n\n2\n00:00:02,000 --> 00:00:03,000\n<i>Lee came,\nwe left.</i>\n\n" +
		"3\n00:00:03,000 --> 00:00:04,000\nBob: <b>Why</b> so?\n[door slams]\n\n4\n00:00:04,000 --> 00:00:05,000\n- Go\n- No\n", []string{
		"Paragraph Ann: When Mr. Lee came, we left.", "Paragraph Bob: ‹Why› so?", "Paragraph Bob: [door slams]",
		"Paragraph: Go", "Paragraph: No",
	}},
	{VTT, "WEBVTT\n\nNOTE a remark\n\na/1\n00:01.000 --> 00:02.000 line:0\n<v Ann Lee>Fish &amp;\nchips</v>\n\n" +
		"a/2\n00:02.000 --> 00:03.000\n<v Ann Lee>are good</v>\n\n00:03.000 --> 00:04.000\n<v.loud Bob>no\n\n" +
		"00:30.000 --> 00:31.000\nlater", []string{
		"Paragraph Ann Lee: Fish & chips are good", "Paragraph Bob: no", "Paragraph Bob: later",
	}},
	{JSON, `{"a": "One\n\"two\" \u00e9\ud83d\ude00", "b" : [" three ", 4, "…"]}`, []string{
		`Paragraph: One¶"two" é😀`, "Paragraph: three",
	}},
	{PO, "msgid \"Done\"\nmsgstr \"Fertig\"\n\nmsgid \"\"\n\"One \"\n\"two\\n\"\n\"three\"\nmsgstr \"\"\n", []string{
		"Paragraph: One two¶three",
	}},
	{Text, "Plan\r\n====\r\n\r\n  The council voted on Monday to ask\r\n  Mayor Lind to reopen the harbour.\r\n\r\n 1. Buy\trope\r\n •\tSail *\r\n", []string{
		"Heading: Plan", "Paragraph: The council voted on Monday to ask Mayor Lind to reopen the harbour.", "Item: Buy\trope", "Item: Sail *",
	}},
	{Text, "> It is planned for the\n> spring.\nRose Lane 4\nLeeds", []string{"Quoted: It is planned for the spring.", "Paragraph: Rose Lane 4", "Paragraph: Leeds"}},
	{Text, "市议会星期一投票决定重新开放\n旧港口。", []string{"Paragraph: 市议会星期一投票决定重新开放旧港口。"}},
	{Text, "[10:02] Ann: can we ship\nMr. Ray (Chair, Lib.): no\n\nNot yet.\nAnn (10:04): ok", []string{
		"Paragraph Ann: can we ship", "Paragraph Mr. Ray: no", "Paragraph Mr. Ray: Not yet.", "Paragraph Ann: ok",
	}},
	{Text, "Error: no disk\nWarning: no tape\nError: no pen", []string{
		"Paragraph: Error: no disk", "Paragraph: Warning: no tape", "Paragraph: Error: no pen",
	}},
	{Text, "Note: it is wet.\nBring boots.\nWarning: it is deep.", []string{
		"Paragraph: Note: it is wet.", "Paragraph: Bring boots.", "Paragraph: Warning: it is deep.",
	}},
}

func TestParse(t *testing.T) {
	for _, c := range outlines {
		d := parse(t, c.source, c.format)
		if diff := cmp.Diff(c.want, outline(d)); diff != "" {
			t.Errorf("%v %q (-want +got):\n%s", c.format, c.source, diff)
		}
		checkInvariants(t, d)
	}
}

// checkInvariants checks what Document, Run and Part promise of any source.
func checkInvariants(t testing.TB, d *Document) {
	t.Helper()
	end := 0
	for i, run := range d.Runs {
		if run.Start < end && (run.Kind < Attribute || !inMarkup(d.Runs[:i], run)) {
			t.Fatalf("%q: run %d overlaps the one before", d.Source, i)
		}
		end = max(end, run.End)
		at := run.Start
		var text strings.Builder
		depth := 0
		for _, p := range run.Parts {
			depth += map[PartKind]int{Open: 1, Close: -1}[p.Kind]
			if p.Start != at || p.End <= p.Start || depth < 0 || p.Kind > Close {
				t.Fatalf("%q: %+v is not the next part of run %d", d.Source, p, i)
			}
			if start, end := d.Span(i, text.Len(), text.Len()+len(p.Text)); p.Text != "" && (start < p.Start || end > p.End || start > end) {
				t.Fatalf("%q: the text of %+v spans %d to %d", d.Source, p, start, end)
			}
			text.WriteString(p.Text)
			at = p.End
		}
		if at != run.End || depth != 0 || text.String() != run.Text {
			t.Fatalf("%q: the parts do not make up %+v", d.Source, run)
		}
	}
	halved := replace(t, d, func(run int) (parts []Part) {
		for _, p := range d.Runs[run].Parts {
			if cut := strings.LastIndexByte(p.Text, ' '); p.Kind == Prose && cut >= 0 {
				parts = append(parts, d.Slice(p, 0, cut), d.Slice(p, cut, len(p.Text)))
			} else {
				parts = append(parts, p)
			}
		}
		return parts
	})
	if halved != d.Source && d.format != PO { // which fills its translations
		t.Fatalf("%q replaced by itself is %q", d.Source, halved)
	}
}

// inMarkup reports whether a run lies within a part of an earlier one that is not prose.
func inMarkup(earlier []Run, run Run) bool {
	for _, host := range slices.Backward(earlier) {
		for _, p := range host.Parts {
			if p.Start <= run.Start && run.End <= p.End {
				return p.Kind != Prose
			}
		}
	}
	return false
}

func replace(t testing.TB, d *Document, with func(int) []Part) string {
	t.Helper()
	var out strings.Builder
	if err := d.Replace(&out, with); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestSpan(t *testing.T) {
	for _, c := range []struct {
		format             Format
		source, text, want string
	}{
		{Markdown, "> Fish &amp; chips. They\r\n> cost \\$5. Eat **now**.", "They cost $5.", "They\r\n> cost \\$5."},
		{Markdown, "Run `go  vet` *first*", "vet first", "vet` *first"},
		{HTML, "<p>&Eacute;t&eacute;   <b>caf&#233;</b>!", "é café", "&eacute;   <b>caf&#233;"},
		{Text, "\uFEFF- one and\n  two more", "and two", "and\n  two"},
	} {
		d := parse(t, c.source, c.format)
		from := strings.Index(d.Runs[0].Text, c.text)
		if start, end := d.Span(0, from, from+len(c.text)); c.source[start:end] != c.want {
			t.Errorf("%q in %q spans %q, want %q", c.text, c.source, c.source[start:end], c.want)
		}
	}
}

func TestFormatNames(t *testing.T) {
	for name, want := range map[string]Format{"a/README.MD": Markdown, "x.htm": HTML, "x.eml": Mail, "md": Text, "": Text} {
		var back Format
		text, err := FormatOf(name).MarshalText()
		if err := errors.Join(err, back.UnmarshalText(text)); err != nil || back != want {
			t.Errorf("%q is %v, %v; want %v", name, back, err, want)
		}
	}
	if err := new(Format).UnmarshalText([]byte("pdf")); err == nil || !strings.Contains(err.Error(), "markdown") {
		t.Errorf("pdf gives %v, want the formats listed", err)
	}
	if _, err := Parse("", Format(99)); err == nil {
		t.Error("Format(99) was parsed")
	}
}

func TestDetect(t *testing.T) {
	for _, c := range []struct {
		name, content string
		want          Format
		err           error
	}{
		{"a.MDX", "", MDX, nil},
		{"de/messages.pot.gz", "", PO, nil},
		{"notes.txt", "```sh\n", Text, nil},
		{"", "Plain words ~~~ and `code`.", Text, nil},
		{"site.yml", "", Text, ErrUnsupportedFormat},
		{"main.go", "", Text, ErrUnsupportedFormat},
		{"", "% draft\n\\documentclass{article}", Text, ErrUnsupportedFormat},
		{"-", "Run:\r\n\r\n```sh\r\nrm x\r\n```\r\n", Text, ErrFormatNeeded},
		{"", "\uFEFF<!DOCTYPE html>", Text, ErrFormatNeeded},
		{"", "{\"save\": \"Save\"}\n", Text, ErrFormatNeeded},
		{"", "---\ntitle: Boats\n---\nText", Text, ErrFormatNeeded},
		{"", "---\nA rule, and words.\n---\n", Text, nil},
		{"", "{name} said \"no\".", Text, nil},
		{"", "", Text, nil},
	} {
		if got, err := Detect(c.name, c.content); got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%q holding %q is %v, %v; want %v, %v", c.name, c.content, got, err, c.want, c.err)
		}
	}
}

func TestInvalidSourcesNameTheLine(t *testing.T) {
	for _, c := range []struct {
		format       Format
		source, want string
	}{
		{JSON, "{\n\"a\": b}", "line 2: invalid character"},
		{JSON, "", "line 1: unexpected end"},
		{PO, "msgid \"a\"\nmsgstr \"b\n", "line 2: a string lacks a quote"},
		{PO, "msgid \"a\"\nmsgid \"b\"\nmsgstr \"\"", "line 2: msgid is out of place"},
		{PO, "\nmsgid \"a\"\n", "line 2: the message has no msgstr"},
		{PO, "Dear Ann", `line 1: "Dear Ann" is no comment`},
		{SRT, "Dear Ann", "no cue"},
		{VTT, "WEBVTT\n\n00:01 --> soon\nHello", "line 3: the times"},
	} {
		_, err := Parse(c.source, c.format)
		testkit.WantError(t, err, c.want)
	}
}

func TestLevelsRowsCodeAndStrikes(t *testing.T) {
	for f, source := range map[Format]string{
		Markdown: "### a\n\nb|c\n-|-\nd|~~e~~\n\n> ```go\n> x := 1\n>   y < 2\n> ```\n",
		HTML:     "<h3>a</h3><table><tr><td>b<td>c<tr><td>d<td><del>e</del></table><pre>\n<b>x</b> := 1\n  y &lt; 2</pre>",
	} {
		d := parse(t, source, f)
		var got []string
		for _, run := range d.Runs {
			struck := slices.ContainsFunc(run.Parts, func(p Part) bool { return p.Struck && p.Text != "" })
			got = append(got, fmt.Sprint(run.Text, " ", run.Level, run.Row, struck))
		}
		for _, code := range d.Code {
			got = append(got, code.Text, source[code.End-1:code.End])
		}
		want := []string{"a 3 0 false", "b 0 1 false", "c 0 1 false", "d 0 2 false", "e 0 2 true", "x := 1\n  y < 2", "2"}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%v (-want +got):\n%s", f, diff)
		}
	}
}

func TestReplaceReportsTheWritersError(t *testing.T) {
	r, w := io.Pipe()
	r.CloseWithError(io.ErrShortWrite)
	if err := parse(t, "One.", Text).Replace(w, func(int) []Part { return nil }); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v", err)
	}
}

// The bounds on goldmark must lose nothing of a document that is merely long.
func TestLongBlocks(t *testing.T) {
	const n = 1500
	var source strings.Builder
	for i := range n {
		fmt.Fprintf(&source, "[r%d]: /u\n  (title)\n", i)
	}
	for i := range n {
		fmt.Fprintf(&source, "see _the **[r%d]** link_ or `a_b` \\* ", i)
	}
	source.WriteString("![](data:" + strings.Repeat("QUJD", 9000) + ")")
	want := []string{"Paragraph: " + strings.Repeat("see ‹the ‹‹r››"+" link› or {a_b} * ", n) + "{}"}
	got := outline(parse(t, source.String(), Markdown))
	for i := range got {
		got[i] = strings.Map(func(r rune) rune {
			if '0' <= r && r <= '9' {
				return -1
			}
			return r
		}, got[i])
	}
	if !slices.Equal(got, want) {
		t.Error(cmp.Diff(want, got))
	}
}
