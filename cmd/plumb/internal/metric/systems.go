package metric

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
)

// An entry is a system to report on, and the one to test it against. Both are
// indices in pairInput.systems.
type entry struct{ system, baseline int }

const noBaseline = -1

func (e entry) isTested() bool { return e.baseline != noBaseline }

// arrange decides which files are systems, and which of them are compared.
func (r *metricRun) arrange(files []string) {
	in := r.input
	if len(in.references) == 0 {
		in.systems = slices.Clone(files[:1])
		in.references = files[1:]
	} else {
		in.systems = slices.Clone(files)
		r.table = !r.each
	}
	systems := len(in.systems)
	if systems > 1 && len(r.baselines) == 0 {
		r.baselines = files[:1]
	}
	var baselines []int
	for _, path := range r.baselines {
		i := slices.IndexFunc(in.systems, func(system string) bool {
			return filepath.Clean(system) == filepath.Clean(path)
		})
		if i < 0 {
			i = len(in.systems)
			in.systems = append(in.systems, path)
		}
		if !slices.Contains(baselines, i) {
			baselines = append(baselines, i)
		}
	}
	r.table = r.table || r.pairedBS || len(baselines) > 1
	r.interval = r.interval || r.table

	switch {
	case len(baselines) == 0:
		r.entries = []entry{{0, noBaseline}}
	case !r.table:
		r.entries = []entry{{0, baselines[0]}}
	default:
		r.entries = entriesOf(systems, baselines)
	}
}

// entriesOf lists the baselines, and then each of the other systems against each.
func entriesOf(systems int, baselines []int) (entries []entry) {
	for _, baseline := range baselines {
		entries = append(entries, entry{baseline, noBaseline})
	}
	for system := range systems {
		for _, baseline := range baselines {
			if !slices.Contains(baselines, system) {
				entries = append(entries, entry{system, baseline})
			}
		}
	}
	return entries
}

// fileNames say in JSON what was compared. A lone system has none.
type fileNames struct {
	System         string   `json:"system,omitempty"`
	BaselineSystem string   `json:"baseline_system,omitempty"`
	References     []string `json:"references,omitempty"`
}

func (r *metricRun) namesOf(e entry) (names fileNames) {
	if e.isTested() {
		names.BaselineSystem = r.input.systems[e.baseline]
	}
	if e.isTested() || r.table {
		names.System, names.References = r.input.systems[e.system], r.input.references
	}
	return names
}

// totalsOf works out the total of each entry, which can take long.
func totalsOf[T any](ctx context.Context, r *metricRun, total func(entry) (T, error)) ([]T, error) {
	totals := make([]T, len(r.entries))
	for i, e := range r.entries {
		t, err := unlessInterrupted(ctx, func() (T, error) { return total(e) })
		if err != nil {
			return nil, err
		}
		totals[i] = t
	}
	return totals, nil
}

func printEachJSON[T any](e *cli.Env, values []T) error {
	for _, v := range values {
		if err := e.Out.JSON(v); err != nil {
			return err
		}
	}
	return nil
}

// systemCells are the figures of a row in the table of systems.
type systemCells struct{ score, difference, p string }

// printSystems prints a row for each metric and entry. The header names the columns of figures.
func (r *metricRun) printSystems(header systemCells, metrics []string, cells func(metric, entry int) systemCells) {
	names := r.input.systems
	rows := [][]string{{"metric", "system", header.score, "against", header.difference, header.p}}
	for m, metric := range metrics {
		for i, e := range r.entries {
			c := cells(m, i)
			row := []string{metric, shownName(names[e.system]), c.score, "-", "-", "-"}
			if e.isTested() {
				row = append(row[:3], shownName(names[e.baseline]), c.difference, c.p)
			}
			rows = append(rows, row)
		}
	}
	if !slices.ContainsFunc(r.entries, entry.isTested) {
		for i := range rows {
			rows[i] = rows[i][:3]
		}
	}
	printColumns(r.env.Out, rows)
}

// printFooter names the files whose part could be mistaken, and gives the signatures.
func (r *metricRun) printFooter(pairs int, signatures ...string) {
	names := r.namesOf(r.entries[0])
	if !r.table && names.BaselineSystem != "" {
		fmt.Fprintf(r.env.Out, "system: %s\nbaseline: %s\n", shownName(names.System), shownName(names.BaselineSystem))
	}
	if len(r.input.references) > 1 || names.System != "" {
		for _, path := range r.input.references {
			fmt.Fprintf(r.env.Out, "references: %s\n", shownName(path))
		}
	}
	fmt.Fprintf(r.env.Out, "pairs: %d\n%s\n", pairs, strings.Join(signatures, "\n"))
}

// shownName keeps a file's name from breaking a table.
func shownName(path string) string {
	if path == "-" {
		return "standard input"
	}
	if strings.ContainsFunc(path, unicode.IsControl) {
		return strconv.Quote(path)
	}
	return path
}

// printColumns prints rows with their cells aligned, and then a blank line.
func printColumns(w io.Writer, rows [][]string) {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	fmt.Fprintln(table)
	_ = table.Flush()
}

func formatBounded(mid, low, high float64) string {
	return fmt.Sprintf("%.2f (%.2f to %.2f)", mid, low, high)
}

// testCells formats a difference with its interval, and p.
func testCells(difference, low, high, p float64) systemCells {
	return systemCells{
		difference: fmt.Sprintf("%+.2f (%+.2f to %+.2f)", difference, low, high),
		p:          fmt.Sprintf("%.3g", p),
	}
}

func (r *metricRun) cellsHeader(score string) systemCells {
	return systemCells{score + " (" + r.level() + ")", "difference (" + r.level() + ")", "p"}
}

// comparisonRow is for the table of one system against one baseline.
func comparisonRow(metric string, baseline, system float64, test systemCells) []string {
	return []string{metric, fmt.Sprintf("%.2f", baseline), fmt.Sprintf("%.2f", system), test.difference, test.p}
}

func (r *metricRun) comparisonHeader(metric string) []string {
	header := r.cellsHeader("")
	return []string{metric, "baseline", "system", header.difference, header.p}
}
