package main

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
func (r *rougeRun) printPair(number int, scores rouge.Scores) error {
	if *r.json {
		return r.env.printJSON(r.byName(scores))
	}
	var line strings.Builder
	if number == 1 {
		fmt.Fprintf(&line, "%6s", "pair")
		for _, m := range r.metrics {
			fmt.Fprintf(&line, " %12s", m.name+" F")
		}
		line.WriteByte('\n')
	}
	fmt.Fprintf(&line, "%6d", number)
	for _, m := range r.metrics {
		fmt.Fprintf(&line, " %12.2f", 100*scores.Get(m.metric).F)
	}
	_, err := fmt.Fprintln(r.env.stdout, line.String())
	return err
}

func (r *rougeRun) printTotal(ctx context.Context) error {
	var interval rouge.Interval
	var comparison rouge.Comparison
	err := unlessInterrupted(ctx, func() (err error) {
		if r.interval {
			interval, err = r.scorer.Interval(r.system.items, rouge.Bootstrap(r.resample))
		}
		if err == nil && r.compares() {
			comparison, err = r.scorer.Compare(r.baseline.items, r.system.items, rouge.Bootstrap(r.resample))
		}
		return err
	})
	if err != nil {
		return err
	}
	if *r.json {
		return r.env.printJSON(r.totalAsJSON(interval, comparison))
	}

	if r.interval {
		printColumns(r.env.stdout, r.intervalTable(interval))
	} else {
		printColumns(r.env.stdout, r.meanTable())
	}
	if r.compares() {
		printColumns(r.env.stdout, r.comparisonTable(comparison))
	}
	fmt.Fprintf(r.env.stdout, "pairs: %d\n%s\n", r.system.total.Count, r.signature())
	return nil
}

func (r *rougeRun) totalAsJSON(interval rouge.Interval, c rouge.Comparison) map[string]any {
	total := r.byName(r.system.total.Mean())
	total["count"], total["signature"] = r.system.total.Count, r.signature()
	intervals, comparisons := map[string]any{}, map[string]any{}
	for _, m := range r.metrics {
		intervals[m.name] = map[string]rouge.Score{
			"low": interval.Low.Get(m.metric), "mid": interval.Mid.Get(m.metric), "high": interval.High.Get(m.metric),
		}
		comparisons[m.name] = map[string]rouge.Score{
			"difference": c.Difference.Get(m.metric), "low": c.Low.Get(m.metric), "high": c.High.Get(m.metric), "p": c.P.Get(m.metric),
		}
	}
	if r.interval {
		total["interval"] = intervals
	}
	if r.compares() {
		total["baseline"], total["comparison"] = r.byName(r.baseline.total.Mean()), comparisons
	}
	return total
}

func (r *rougeRun) meanTable() [][]string {
	rows, mean := [][]string{{"metric", "precision", "recall", "F"}}, r.system.total.Mean()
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
		row, low, high := []string{m.name}, rougePercentages(interval.Low, m), rougePercentages(interval.High, m)
		for i, mid := range rougePercentages(interval.Mid, m) {
			row = append(row, formatBounded(mid, low[i], high[i]))
		}
		rows = append(rows, row)
	}
	return rows
}

func (r *rougeRun) comparisonTable(c rouge.Comparison) [][]string {
	rows := [][]string{r.comparisonHeader("F of")}
	for _, m := range r.metrics {
		f := func(scores rouge.Scores) float64 { return scores.Get(m.metric).F }
		baseline, system := r.baseline.total.Mean(), r.system.total.Mean()
		rows = append(rows, comparisonRow(m.name, 100*f(baseline), 100*f(system), 100*f(c.Low), 100*f(c.High), f(c.P)))
	}
	return rows
}

// rougePercentages returns the precision, recall and F of one metric.
func rougePercentages(scores rouge.Scores, m rougeMetric) [3]float64 {
	s := scores.Get(m.metric)
	return [3]float64{100 * s.Precision, 100 * s.Recall, 100 * s.F}
}
