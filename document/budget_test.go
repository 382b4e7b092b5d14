package document

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"
)

// dense lists for each format ordinary input, and input with as many pieces or as costly a search as can be.
var dense = []struct {
	name             string
	format           Format
	head, unit, tail string
}{
	{"prose", Text, "", "The council voted on Monday to ask\nMayor Lind to reopen the harbour.\n\n", ""},
	{"paragraphs", Text, "", "a\n\n", ""},
	{"blank lines", Text, "", "\n", "a"},
	{"prose", HTML, "", "<p>The council <a href=/v>voted</a> on Monday &amp; asked the mayor to reopen it.</p>\n", ""},
	{"paragraphs", HTML, "", "<p>a", ""},
	{"paragraphs within the limit", HTML, "", "<p>abcdefghijklmn", ""},
	{"open tags", HTML, "", "<b><div>a</i>", ""},
	{"attributes", HTML, "<img ", "alt=a ", ">"},
	{"hidden", HTML, "", "<b hidden>a", "</b>"},
	{"templates", HTML, "", "{{<%<?{%{#", ""},
	{"shortcodes", HTML, "", "{{< a >}}b{{< /a >}}", ""},
	{"math", HTML, "<math>", "<mi>a", "</math>b"},
	{"entities", HTML, "", "&a", ""},
	{"prose", Markdown, "", "## Vote\n\nThe council [voted](/v) on *Monday* to ask\nthe mayor to `reopen` it.\n\n- Soon\n\n", ""},
	{"paragraphs", Markdown, "", "a\n\n", ""},
	{"paragraphs within the limit", Markdown, "", "abcdefghijklmn\n\n", ""},
	{"items", Markdown, "", "- a\n", ""},
	{"items within the limit", Markdown, "", "- abcdefghijklmnopqrstu\n", ""},
	{"cells", Markdown, "a|b\n-|-\n", "a|b\n", ""},
	{"cells within the limit", Markdown, "a|b\n-|-\n", "abcdefghijklm|abcdefghijklmn\n", ""},
	{"wide table", Markdown, strings.Repeat("a|", 5000) + "\n" + strings.Repeat("-|", 5000) + "\n", "a\n", ""},
	{"quotes", Markdown, "", ">", "a"},
	{"lists", Markdown, "", "- ", "a"},
	{"links", Markdown, "", "[a](", ""},
	{"brackets", Markdown, "", "[[a", ""},
	{"emphasis", Markdown, "", "*a_ ", ""},
	{"pairs", Markdown, "", "*a* ", ""},
	{"pairs", HTML, "", "<b>a</b>", ""},
	{"escapes", Markdown, "", "\\*", "a"},
	{"lines", Markdown, "", "a [b]\n", ""},
	{"terms", Markdown, "", "a\n: b\n", ""},
	{"definitions", Markdown, "", "[a]: b\n", ""},
	{"footnotes", Markdown, "", "[^a]: b[^a]\n", ""},
	{"formulas", Markdown, "", "\\begin{a} \\( $a {a=\n", ""},
	{"braces", Markdown, "", "{a=b ", ""},
	{"admonitions", Markdown, "", "!!! a\n", ""},
	{"front matter", Markdown, "---\n", "title: 'a\n", "---\n"},
	{"expressions", MDX, "", "{a <A b=\"\n", ""},
	{"components", MDX, "a ", "<A>b", ""},
	{"imports", MDX, "", "import (\n\n", ""},
	{"strings", JSON, "[", `"a",`, "1]"},
	{"messages", PO, "", "msgid \"a\"\nmsgstr \"\"\n", ""},
	{"cues", SRT, "", "0:0-->0:0\na\n", ""},
	{"prose", SRT, "", "1\n00:00:01,000 --> 00:00:02,000\nThe council voted. It asked\nthe mayor to\n\n", ""},
	{"tags", VTT, "0:0-->0:0\n", "<i>a{", ""},
	{"turns", VTT, "0:0-->0:0\n", "- a\n", ""},
}

func denseSource(i, size int) string {
	c := dense[i]
	return c.head + strings.Repeat(c.unit, size/len(c.unit)) + c.tail
}

func TestDenseMarkupIsRefused(t *testing.T) {
	for f, unit := range map[Format]string{Text: "a\n\n", Markdown: "- a\n", HTML: "<p>a"} {
		if _, err := Parse(strings.Repeat(unit, 150_000), f); !errors.Is(err, ErrTooDense) {
			t.Errorf("%v: got %v", f, err)
		}
		if d := parse(t, strings.Repeat(unit, 10_000), f); len(d.Runs) != 10_000 {
			t.Errorf("%v: got %d runs", f, len(d.Runs))
		}
	}
}

// doneSoon is a context that is done once a parse is under way.
type doneSoon struct {
	context.Context
	looks int
}

func (c *doneSoon) Err() error {
	c.looks++
	if c.looks > 1 {
		return context.DeadlineExceeded
	}
	return nil
}

func TestParseStopsAtTheDeadline(t *testing.T) {
	for i, c := range dense {
		_, err := ParseContext(&doneSoon{Context: t.Context()}, denseSource(i, 5000), c.format)
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%v %s: got %v", c.format, c.name, err)
		}
	}
}

// BenchmarkParse gives each input at two sizes, whose speeds should be equal. It
// reports the most heap that was in use for each megabyte, and whether the input was refused.
func BenchmarkParse(b *testing.B) {
	for i, c := range dense {
		for _, megabytes := range []int{1, 10} {
			b.Run(fmt.Sprintf("%v/%s/%dMB", c.format, c.name, megabytes), func(b *testing.B) {
				source := denseSource(i, megabytes*1e6)
				b.SetBytes(int64(len(source)))
				peak := watchHeap()
				var err error
				for b.Loop() {
					_, err = Parse(source, c.format)
				}
				b.ReportMetric(float64(peak())/float64(len(source)), "heap-MB/MB")
				b.ReportMetric(float64(truth(errors.Is(err, ErrTooDense))), "refused")
			})
		}
	}
}

// watchHeap samples the heap until the function that it returns is called, which gives the most that was in use.
func watchHeap() func() uint64 {
	stop, result := make(chan struct{}), make(chan uint64)
	go func() {
		var stats runtime.MemStats
		var peak uint64
		for stopped := false; !stopped; {
			select {
			case <-stop:
				stopped = true
			case <-time.After(5 * time.Millisecond):
			}
			runtime.ReadMemStats(&stats)
			peak = max(peak, stats.HeapInuse)
		}
		result <- peak
	}()
	return func() uint64 {
		close(stop)
		return <-result
	}
}
