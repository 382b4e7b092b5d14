package main

import (
	"cmp"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/plumb/plumb/internal/file/atomicfile"
)

// A shadedSentence is a sentence as the terminal and the page show it.
type shadedSentence struct {
	Text     string
	Affinity float64
	Shade    float64 // the affinity over the document's highest
	Picked   bool
}

func (s summarized) shaded() []shadedSentence {
	doc, top := s.input.Document, float32(math.SmallestNonzeroFloat32)
	for _, affinity := range s.Affinities {
		top = max(top, affinity)
	}
	sentences := make([]shadedSentence, len(s.Affinities))
	for i, affinity := range s.Affinities {
		_, picked := slices.BinarySearch(s.Indices, i)
		sentences[i] = shadedSentence{doc.Text([]int{i}), float64(affinity), float64(affinity / top), picked}
	}
	return sentences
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
		fmt.Fprintf(&table, "%c %3d %.2f %-*s %s\n", star, i, sentence.Affinity, barWidth, bar, strings.Map(printable, sentence.Text))
	}
	if note := s.note(); note != "" {
		fmt.Fprintln(&table, note)
	}
	return table.String()
}

// printable keeps a document from sending commands to the terminal.
func printable(r rune) rune {
	if unicode.IsControl(r) {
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

// writePage writes a section for each document that fill adds. If fill fails
// after some, the page is written with those and the error is returned.
func writePage(path string, fill func(add func(summarized) error) error) error {
	if err := checkPageOutput(path); err != nil {
		return err
	}
	section := template.Must(template.New("section").Parse(pageSection))
	var fillErr error
	err := atomicfile.Write(path, func(w io.Writer) error {
		if _, err := io.WriteString(w, pageHead); err != nil {
			return err
		}
		added := false
		fillErr = fill(func(s summarized) error {
			added = true
			return section.Execute(w, struct {
				Place, Policy, Note string
				Sentences           []shadedSentence
			}{s.input.place, s.Policy, s.note(), s.shaded()})
		})
		if added {
			return nil
		}
		return fillErr
	})
	return cmp.Or(fillErr, err)
}
