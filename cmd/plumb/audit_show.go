package main

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
	"github.com/plumb/plumb/extractive"
)

func auditTables(a *extractive.AuditReport) []report.Table {
	tables := []report.Table{movementTable(a), positionTable(a)}
	if a.References > 0 {
		tables = append(tables, qualityTable(a))
	}
	if len(a.Strata) > 0 {
		tables = append(tables, strataTable(a))
	}
	return tables
}

// inPercent shows an estimate with its interval. verb formats one figure.
func inPercent(verb string, e extractive.Interval) string {
	return fmt.Sprintf(verb+" ["+verb+", "+verb+"]", 100*e.Mid, 100*e.Low, 100*e.High)
}

func movementTable(a *extractive.AuditReport) report.Table {
	table := report.Table{
		Title:  "Reliance on position",
		Header: []string{"order", "picks in the first three, %", "picks that change, %"},
		Note: fmt.Sprintf("Documents: %d. Brackets hold 95%% intervals. The picks of a policy that ignores order do not change.",
			a.Documents),
	}
	for _, trial := range a.Trials {
		table.Add(trial.Perturbation.String(), inPercent("%.1f", trial.LeadOverlap), inPercent("%.1f", trial.Moved))
	}
	return table
}

func positionTable(a *extractive.AuditReport) report.Table {
	table := report.Table{Title: "Positions picked, %", Header: []string{"sentence", "1", "2", "3", "4-5", "6-10", "11-20", "21-30", "later"}}
	bounds := []int{0, 1, 2, 3, 5, 10, 20, 30, len(a.Positions)}
	add := func(name string, shares []float64) {
		row := []string{name}
		for i := range len(bounds) - 1 {
			row = append(row, fmt.Sprintf("%.1f", 100*floats.Sum(shares[bounds[i]:bounds[i+1]])))
		}
		table.Add(row...)
	}
	add("policy", a.Positions)
	if a.OraclePositions != nil {
		add("oracle", a.OraclePositions)
	}
	return table
}

func qualityTable(a *extractive.AuditReport) report.Table {
	table := report.Table{
		Title:  "ROUGE F",
		Header: []string{"order", "ROUGE-1", "ROUGE-2", "ROUGE-L", "mean", "lead", "gain over the lead"},
		Note:   fmt.Sprintf("Documents with a reference: %d. The lead is taken from the same order, within the same limits.", a.References),
	}
	for _, trial := range a.Trials {
		q := trial.Quality
		table.Add(trial.Perturbation.String(), points(q.Rouge1), points(q.Rouge2), points(q.RougeLsum),
			inPercent("%.2f", q.Mean), points(q.Lead), inPercent("%+.2f", q.Gain))
	}
	return table
}

func strataTable(a *extractive.AuditReport) report.Table {
	table := report.Table{
		Title:  "Mean ROUGE F by where the reference draws from",
		Header: []string{"documents", "policy", "lead", "oracle", "gain over the lead"},
	}
	for _, s := range a.Strata {
		table.Add(fmt.Sprintf("%s (%d)", s.Name, s.Documents), inPercent("%.2f", s.Quality.Mean),
			points(s.Quality.Lead), points(s.Oracle), inPercent("%+.2f", s.Quality.Gain))
	}
	return table
}

func points(e extractive.Interval) string { return fmt.Sprintf("%.2f", 100*e.Mid) }

func auditCharts(a *extractive.AuditReport, policy string) []report.Chart {
	positions := func(name string, shares []float64) report.Series {
		series := report.Series{Name: name}
		for i, share := range shares[:len(shares)-1] {
			series.X, series.Y = append(series.X, float64(i+1)), append(series.Y, 100*share)
		}
		return series
	}
	picks := report.Chart{Title: "Positions picked", XLabel: "sentence", YLabel: "% of picks"}
	picks.Series = append(picks.Series, positions(policy, a.Positions))

	var orders []string
	moved, mean, lead := report.Series{Name: policy}, report.Series{Name: policy}, report.Series{Name: "lead", Baseline: true}
	for _, trial := range a.Trials {
		orders, moved.Y = append(orders, trial.Perturbation.String()), append(moved.Y, 100*trial.Moved.Mid)
		if q := trial.Quality; q != nil {
			mean.Y, lead.Y = append(mean.Y, 100*q.Mean.Mid), append(lead.Y, 100*q.Lead.Mid)
		}
	}
	changes := report.Chart{Title: "Picks that change", YLabel: "% of picks", Categories: orders, Series: []report.Series{moved}}
	if a.References == 0 {
		return []report.Chart{picks, changes}
	}
	picks.Series = append(picks.Series, positions("oracle", a.OraclePositions))
	quality := report.Chart{Title: "Quality, with the lead dashed", YLabel: "mean ROUGE F", Categories: orders, Series: []report.Series{mean, lead}}
	return []report.Chart{picks, changes, quality}
}
