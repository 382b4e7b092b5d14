// Package report renders results: tables as Markdown, and figures as SVG or PNG.
package report

import (
	"io"
	"strings"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/file/atomicfile"
)

// A Table has a column of labels, then columns of figures.
type Table struct {
	Title  string // a heading above it, if set
	Header []string
	Rows   [][]string // a short row ends in empty cells
	Note   string     // a paragraph below it, if set
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// Markdown returns the tables one after another, padded so that they also read
// as plain text. Labels are set to the left and figures to the right.
func Markdown(tables ...Table) string {
	var blocks []string
	for _, t := range tables {
		if t.Title != "" {
			blocks = append(blocks, "## "+t.Title+"\n")
		}
		blocks = append(blocks, t.grid())
		if t.Note != "" {
			blocks = append(blocks, t.Note+"\n")
		}
	}
	return strings.Join(blocks, "\n")
}

// SaveTables writes the tables' [Markdown] to path, atomically.
func SaveTables(path string, tables ...Table) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, Markdown(tables...))
		return err
	})
}

var cellEscaper = strings.NewReplacer("|", `\|`, "\n", " ")

func (t Table) grid() string {
	const narrowest = 3 // that Markdown's rule allows
	rows := append([][]string{t.Header}, t.Rows...)
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, narrowest)
			}
			widths[i] = max(widths[i], utf8.RuneCountInString(cellEscaper.Replace(cell)))
		}
	}
	rule := make([]string, len(widths))
	for i, width := range widths {
		rule[i] = strings.Repeat("-", width)
		if i > 0 {
			rule[i] = rule[i][1:] + ":"
		}
	}

	var out strings.Builder
	writeRow(&out, t.Header, widths)
	writeRow(&out, rule, widths)
	for _, row := range t.Rows {
		writeRow(&out, row, widths)
	}
	return out.String()
}

func writeRow(out *strings.Builder, row []string, widths []int) {
	for i, width := range widths {
		var cell string
		if i < len(row) {
			cell = cellEscaper.Replace(row[i])
		}
		padding := strings.Repeat(" ", width-utf8.RuneCountInString(cell))
		if i == 0 {
			out.WriteString("| " + cell + padding + " ")
		} else {
			out.WriteString("| " + padding + cell + " ")
		}
	}
	out.WriteString("|\n")
}
