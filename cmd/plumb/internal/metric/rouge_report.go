package metric

import (
	"context"
	"fmt"
	"strings"

	"github.com/plumb/plumb/rouge"
)

// byName returns the chosen metrics of scores, for JSON.
func (r *rougeRun) byName(scores rouge.Scores) map[string]any {
	named := make(map[string]any, len(r.metrics))
	for _, m := range r.metrics {
		named[m.name] = scores.Get(m.metric)
	}
	return named
}

// printPair prints a line of -each. The columns have a fixed width, so lines need not wait.
func (r *rougeRun) printPair(p textPair, scores rouge.Scores) error {
	if *r.json {
		line := r.byName(scores)
		if id := p.id(); id != nil {
			line["id"] = id
		}
		return r.env.Out.JSON(line)
	}
	var line strings.Builder
	if p.number() == 1 {
		fmt.Fprintf(&line, "%6s", "pair")
		for _, m := range r.metrics {
			fmt.Fprintf(&line, " %12s", m.name+" F")
		}
		line.WriteByte('\n')
	}
	fmt.Fprintf(&line, "%6d", p.number())
	for _, m := range r.metrics {
		fmt.Fprintf(&line, " %12.2f", 100*scores.Get(m.metric).F)
	}
	_, err := fmt.Fprintln(r.env.Out, line.String())
	return err
}

// A rougeResult is all that is reported about a system.
type rougeResult struct {
	entry
	mean, baseline rouge.Scores
	interval       rouge.Interval
	comparison     rouge.Comparison
}

func (r *rougeRun) total(e entry) (t rougeResult, err error) {
	system, b := &r.systems[e.system], rouge.Bootstrap(r.resample)
	t = rougeResult{entry: e, mean: system.total.Mean()}
	if r.interval {
		t.interval, err = r.scorer.Interval(system.items, b)
	}
	if err == nil && e.isTested() {
		baseline := &r.systems[e.baseline]
		t.baseline = baseline.total.Mean()
		t.comparison, err = r.scorer.Compare(baseline.items, system.items, b)
	}
	return t, err
}

func (r *rougeRun) printTotals(ctx context.Context) error {
	totals, err := totalsOf(ctx, r.metricRun, r.total)
	switch {
	case err != nil:
		return err
	case *r.json:
		var lines []map[string]any
		for _, t := range totals {
			lines = append(lines, r.totalAsJSON(t))
		}
		return printEachJSON(r.env, lines)
	case r.table:
		var names []string
		for _, m := range r.metrics {
			names = append(names, m.name)
		}
		r.printSystems(r.cellsHeader("F"), names, func(metric, i int) systemCells {
			return totals[i].cells(r.metrics[metric])
		})
	default:
		r.printDetails(totals[0])
	}
	r.printFooter(r.systems[0].total.Count, r.signature())
	return nil
}

func (r *rougeRun) printDetails(t rougeResult) {
	if r.interval {
		printColumns(r.env.Out, r.intervalTable(t.interval))
	} else {
		printColumns(r.env.Out, r.meanTable(t.mean))
	}
	if t.isTested() {
		printColumns(r.env.Out, r.comparisonTable(t))
	}
}

func (r *rougeRun) totalAsJSON(t rougeResult) map[string]any {
	total := r.byName(t.mean)
	total["count"] = r.systems[0].total.Count
	total["signature"] = r.signature()
	names := r.namesOf(t.entry)
	if names.System != "" {
		total["system"] = names.System
	}
	if len(names.References) > 0 {
		total["references"] = names.References
	}
	if r.interval {
		total["interval"] = r.byNameAndPart(map[string]rouge.Scores{
			"low": t.interval.Low, "mid": t.interval.Mid, "high": t.interval.High,
		})
	}
	if t.isTested() {
		c := t.comparison
		total["baseline"] = r.byName(t.baseline)
		total["baseline_system"] = names.BaselineSystem
		total["comparison"] = r.byNameAndPart(map[string]rouge.Scores{
			"difference": c.Difference, "low": c.Low, "high": c.High, "p": c.P,
		})
	}
	return total
}

// byNameAndPart returns, for each chosen metric, its score in each of the parts.
func (r *rougeRun) byNameAndPart(parts map[string]rouge.Scores) map[string]map[string]rouge.Score {
	named := map[string]map[string]rouge.Score{}
	for _, m := range r.metrics {
		named[m.name] = map[string]rouge.Score{}
		for part, scores := range parts {
			named[m.name][part] = scores.Get(m.metric)
		}
	}
	return named
}

func (r *rougeRun) meanTable(mean rouge.Scores) [][]string {
	rows := [][]string{{"metric", "precision", "recall", "F"}}
	for _, m := range r.metrics {
		row := []string{m.name}
		for _, figure := range rougePercentages(mean, m) {
			row = append(row, fmt.Sprintf("%.2f", figure))
		}
		rows = append(rows, row)
	}
	return rows
}

func (r *rougeRun) intervalTable(interval rouge.Interval) [][]string {
	level := " (" + r.level() + ")"
	rows := [][]string{{"metric", "precision" + level, "recall" + level, "F" + level}}
	for _, m := range r.metrics {
		row := []string{m.name}
		low, high := rougePercentages(interval.Low, m), rougePercentages(interval.High, m)
		for i, mid := range rougePercentages(interval.Mid, m) {
			row = append(row, formatBounded(mid, low[i], high[i]))
		}
		rows = append(rows, row)
	}
	return rows
}

func (r *rougeRun) comparisonTable(t rougeResult) [][]string {
	rows := [][]string{r.comparisonHeader("F of")}
	for _, m := range r.metrics {
		baseline, system := t.baseline.Get(m.metric), t.mean.Get(m.metric)
		rows = append(rows, comparisonRow(m.name, 100*baseline.F, 100*system.F, t.cells(m)))
	}
	return rows
}

// cells gives the figures of a metric's F.
func (t rougeResult) cells(m rougeMetric) systemCells {
	percent := func(scores rouge.Scores) float64 { return 100 * scores.Get(m.metric).F }
	c := t.comparison
	cells := testCells(percent(c.Difference), percent(c.Low), percent(c.High), c.P.Get(m.metric).F)
	cells.score = formatBounded(percent(t.interval.Mid), percent(t.interval.Low), percent(t.interval.High))
	return cells
}

// rougePercentages returns the precision, recall and F of one metric.
func rougePercentages(scores rouge.Scores, m rougeMetric) [3]float64 {
	s := scores.Get(m.metric)
	return [3]float64{100 * s.Precision, 100 * s.Recall, 100 * s.F}
}
