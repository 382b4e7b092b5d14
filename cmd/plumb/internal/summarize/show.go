package summarize

import (
	"context"
	"fmt"
	"html/template"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/extractive"
)

// A shadedSentence is a sentence as the terminal and the page show it.
type shadedSentence struct {
	Text     string
	Affinity float64
	Shade    float64 // the affinity over the document's highest
	Picked   bool
}

func (s summarized) shaded() []shadedSentence {
	top := float32(math.SmallestNonzeroFloat32)
	for _, sentence := range s.all {
		top = max(top, sentence.Affinity)
	}
	sentences := make([]shadedSentence, len(s.all))
	for i, sentence := range s.all {
		_, picked := slices.BinarySearch(s.Indices, i)
		line := extractive.FromSentences([]string{sentence.Text}).Text([]int{0})
		sentences[i] = shadedSentence{line, float64(sentence.Affinity), float64(sentence.Affinity / top), picked}
	}
	return sentences
}

// lines is the summary as it is printed. A sentence of one of several sources ends in that one's name.
func (s summarized) lines() string {
	var out strings.Builder
	lines := strings.Split(s.Summary, "\n")
	hasCode := len(lines) > len(s.Sentences)
	for _, sentence := range s.Sentences {
		n := 1
		if hasCode {
			n = min(1+strings.Count(sentence.Text, "\n"), len(lines))
		}
		for k, line := range lines[:n] {
			if k == n-1 && sentence.Name != "" {
				line += " [" + sentence.Name + "]"
			}
			out.WriteString(strings.Map(printable, line) + "\n")
		}
		lines = lines[n:]
	}
	return out.String()
}

// note says what else is known of the document, or nothing.
func (s summarized) note() string {
	if s.LeadEnough == nil || len(s.Indices) == 0 {
		return ""
	}
	return fmt.Sprintf("The first three sentences are enough with probability %.2f.", *s.LeadEnough)
}

// affinityTable has a line for each sentence, with a star on those of the summary.
func (s summarized) affinityTable() string {
	const barWidth = 8
	var table strings.Builder
	for i, sentence := range s.shaded() {
		star := ' '
		if sentence.Picked {
			star = '*'
		}
		bar := strings.Repeat("█", int(math.Round(barWidth*sentence.Shade)))
		fmt.Fprintf(&table, "%c %3d %.2f %-*s %s\n", star, i, sentence.Affinity, barWidth, bar,
			strings.Map(printable, sentence.Text))
	}
	if note := s.note(); note != "" {
		fmt.Fprintln(&table, note)
	}
	return table.String()
}

// printable keeps a document from sending commands to the terminal.
func printable(r rune) rune {
	if unicode.IsControl(r) && r != '\t' {
		return ' '
	}
	return r
}

// pageMark starts every page, and tells it from a file of the user's.
const pageMark = "<!DOCTYPE html>\n<!-- plumb summarize -->"

const pageHead = pageMark + `
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Sentence affinities</title>
<style>
body { max-width: 44rem; margin: 2rem auto; padding: 0 1rem; font: 1.05rem/1.6 system-ui, sans-serif; color: #1a1a1a; background: #fff }
h2 { font-size: 1.1rem; margin-top: 2.5rem; overflow-wrap: anywhere }
li { padding: .15rem .5rem; background: rgb(255 190 60 / calc(var(--shade) * .75)); border-left: 4px solid transparent }
li.picked { border-color: #1a1a1a; font-weight: 600 }
p, li::marker { color: #666; font-size: .9rem; font-weight: 400 }
</style>
<p>The stronger the shade, the higher the affinity. The summary is in bold.</p>
`

const pageSection = `<h2>{{.Place}}</h2>
<p>Policy: {{.Policy}}. {{.Note}}</p>
<ol start="0">
{{range .Sentences -}}
<li dir="auto"{{if .Picked}} class="picked"{{end}} style="--shade: {{printf "%.2f" .Shade}}" title="{{printf "%.3f" .Affinity}}">{{.Text}}</li>
{{end -}}
</ol>
`

// writePage writes a section for each document that fill adds. Unless fill succeeds, path stays as it was.
func writePage(ctx context.Context, e *cli.Env, path string, fill func(add func(summarized) error) error) error {
	if err := checkPageOutput(path); err != nil {
		return err
	}
	section := template.Must(template.New("section").Parse(pageSection))
	return e.Out.WriteFile(ctx, path, func(w io.Writer) error {
		if _, err := io.WriteString(w, pageHead); err != nil {
			return err
		}
		return fill(func(s summarized) error {
			return section.Execute(w, struct {
				Place, Policy, Note string
				Sentences           []shadedSentence
			}{s.place, s.Policy, s.note(), s.shaded()})
		})
	})
}

func checkPageOutput(path string) error {
	return cli.CheckOutput("-html", path, "a page of plumb's", func(path string) bool {
		file, err := os.Open(path)
		if err != nil {
			return false
		}
		defer file.Close()
		head, _ := io.ReadAll(io.LimitReader(file, int64(len(pageMark))))
		return string(head) == pageMark
	})
}
