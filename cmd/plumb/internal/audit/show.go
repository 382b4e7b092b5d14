package audit

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
	"github.com/plumb/plumb/extractive"
)

// auditTables calls the summarizer by its kind.
func auditTables(a *extractive.AuditReport, kind string) []report.Table {
	tables := []report.Table{movementTable(a, kind), positionTable(a, kind)}
	if a.References > 0 {
		tables = append(tables, qualityTable(a))
	}
	if len(a.Strata) > 0 {
		tables = append(tables, strataTable(a, kind))
	}
	return tables
}

// inPercent shows an estimate with its interval. verb formats one figure.
func inPercent(verb string, e extractive.Interval) string {
	return fmt.Sprintf(verb+" ["+verb+", "+verb+"]", 100*e.Mid, 100*e.Low, 100*e.High)
}

func movementTable(a *extractive.AuditReport, kind string) report.Table {
	table := report.Table{
		Title:  "Reliance on position",
		Header: []string{"order", "picks in the first three, %", "picks that change, %"},
		Note: fmt.Sprintf("Documents: %d. Brackets hold 95%% intervals. The picks of a %s that ignores order do not change.",
			a.Documents, kind),
	}
	traced := slices.ContainsFunc(a.Trials, func(t extractive.Trial) bool { return t.Written > 0 })
	if traced {
		table.Header = append(table.Header, "sentences that match nothing")
	}
	for _, trial := range a.Trials {
		row := []string{
			trial.Perturbation.String(), inPercent("%.1f", trial.LeadOverlap), inPercent("%.1f", trial.Moved),
		}
		if traced {
			row = append(row, fmt.Sprintf("%d of %d", trial.Unmatched, trial.Written))
		}
		table.Add(row...)
	}
	return table
}

func positionTable(a *extractive.AuditReport, kind string) report.Table {
	table := report.Table{
		Title: "Positions picked, %", Header: []string{"sentence", "1", "2", "3", "4-5", "6-10", "11-20", "21-30",
			"later"},
	}
	bounds := []int{0, 1, 2, 3, 5, 10, 20, 30, len(a.Positions)}
	add := func(name string, shares []float64) {
		row := []string{name}
		for i := range len(bounds) - 1 {
			row = append(row, fmt.Sprintf("%.1f", 100*floats.Sum(shares[bounds[i]:bounds[i+1]])))
		}
		table.Add(row...)
	}
	add(kind, a.Positions)
	if a.OraclePositions != nil {
		add("oracle", a.OraclePositions)
	}
	return table
}

func qualityTable(a *extractive.AuditReport) report.Table {
	table := report.Table{
		Title: "ROUGE F",
		Header: []string{"order", "ROUGE-1", "ROUGE-2", "ROUGE-L", "mean", "lead", "gain over the lead",
			"cost of the order"},
		Note: fmt.Sprintf("Documents with a reference: %d. The lead is taken from the same order, within the same limits.", a.References),
	}
	for _, trial := range a.Trials {
		q := trial.Quality
		table.Add(trial.Perturbation.String(), points(q.Rouge1), points(q.Rouge2), points(q.RougeLsum),
			inPercent("%.2f", q.Mean), points(q.Lead), inPercent("%+.2f", q.Gain), inPercent("%.2f", *trial.Cost))
	}
	return table
}

func strataTable(a *extractive.AuditReport, kind string) report.Table {
	table := report.Table{
		Title:  "Mean ROUGE F by where the reference draws from",
		Header: []string{"documents", kind, "lead", "oracle", "gain over the lead"},
	}
	for _, s := range a.Strata {
		table.Add(fmt.Sprintf("%s (%d)", s.Name, s.Documents), inPercent("%.2f", s.Quality.Mean),
			points(s.Quality.Lead), points(s.Oracle), inPercent("%+.2f", s.Quality.Gain))
	}
	return table
}

func points(e extractive.Interval) string { return fmt.Sprintf("%.2f", 100*e.Mid) }

// inSeries returns estimates as a series, in percent.
func inSeries(name string, estimates []extractive.Interval) report.Series {
	s := report.Series{Name: name}
	for _, e := range estimates {
		s.Y, s.Low, s.High = append(s.Y, 100*e.Mid), append(s.Low, 100*e.Low), append(s.High, 100*e.High)
	}
	return s
}

func auditCharts(a *extractive.AuditReport, name string) []report.Chart {
	if name == "lead" || name == "oracle" {
		name += ", audited" // apart from the yardstick
	}
	byPlace := func(name string, shares []extractive.Interval) report.Series {
		s := inSeries(name, shares[:len(shares)-1])
		for i := range s.Y {
			s.X = append(s.X, float64(i+1))
		}
		return s
	}
	byOrder := func(name string, figure func(extractive.Trial) extractive.Interval) report.Series {
		var estimates []extractive.Interval
		for _, trial := range a.Trials {
			estimates = append(estimates, figure(trial))
		}
		return inSeries(name, estimates)
	}
	bars := func(title, unit string, series ...report.Series) report.Chart {
		chart := report.Chart{Title: title, YLabel: unit, Bars: true, Series: series}
		for _, trial := range a.Trials {
			chart.Categories = append(chart.Categories, trial.Perturbation.String())
		}
		return chart
	}

	picks := report.Chart{Title: "Positions picked, with 95% intervals", XLabel: "sentence", YLabel: "% of picks"}
	picks.Series = append(picks.Series, byPlace(name, a.PositionIntervals))
	changes := bars("Picks that change", "% of picks", byOrder(name, func(t extractive.Trial) extractive.Interval {
		return t.Moved
	}))
	if a.References == 0 {
		return []report.Chart{picks, changes}
	}
	picks.Series = append(picks.Series, byPlace("oracle", a.OraclePositionIntervals))
	lead := byOrder("lead", func(t extractive.Trial) extractive.Interval { return t.Quality.Lead })
	lead.Baseline = true
	return []report.Chart{
		picks, changes,
		bars("Quality", "mean ROUGE F",
			byOrder(name, func(t extractive.Trial) extractive.Interval { return t.Quality.Mean }), lead),
		bars("Cost of the order", "mean ROUGE F lost",
			byOrder(name, func(t extractive.Trial) extractive.Interval { return *t.Cost })),
	}
}
