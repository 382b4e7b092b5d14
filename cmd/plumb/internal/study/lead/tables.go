package lead

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
	"github.com/plumb/plumb/internal/compute/bootstrap"
	"github.com/plumb/plumb/shuffle"
)

type results struct {
	baselines
	bySystem    map[*system][]measurement // a measurement a seed
	byDocuments []measurement             // of the learning curve, short of its end
}

// resamples are enough to tell a p-value under the paper's 0.001.
const resamples = 2000

func (r *results) tables() ([]report.Table, error) {
	table3, err := r.table3()
	return []report.Table{r.table2(), table3, r.seeds(), r.table4()}, err
}

func points(fraction float64) string { return fmt.Sprintf("%.2f", 100*fraction) }

func mean(values []float64) float64 { return stat.Mean(values, nil) }

func (r *results) table2() report.Table {
	t := report.Table{
		Title:  "Table 2: BanditSum under perturbations",
		Header: []string{"trained on / tested on"},
		Note:   "The mean F of ROUGE-1, -2 and -L on the validation set, with the first seed.",
	}
	for _, p := range shuffle.All() {
		t.Header = append(t.Header, p.String())
	}
	t.Header = append(t.Header, "mean", "std. dev.")
	add := func(name string, scores []float64) {
		row := []string{name}
		for _, score := range scores {
			row = append(row, points(score))
		}
		t.Add(append(row, points(mean(scores)), points(stat.PopStdDev(scores, nil)))...)
	}
	add("Lead-3", r.Lead.Perturbed)
	for _, s := range perturbed {
		if runs := r.bySystem[s]; len(runs) > 0 {
			add(s.perturbation.String(), runs[0].Perturbed)
		}
	}
	return t
}

// rewards returns the mean of the three scores of each document.
func (t testScores) rewards() []float64 { return average(t.Rouge1, t.Rouge2, t.RougeLsum) }

// average returns the mean of vectors of one length.
func average(vectors ...[]float64) []float64 {
	result := make([]float64, len(vectors[0]))
	for _, v := range vectors {
		floats.AddScaled(result, 1/float64(len(vectors)), v)
	}
	return result
}

// overSeeds returns a system's test scores, each the mean over its seeds.
func (r *results) overSeeds(s *system) testScores {
	var rouge1, rouge2, rougeLsum [][]float64
	var overlaps []float64
	for _, m := range r.bySystem[s] {
		rouge1 = append(rouge1, m.Test.Rouge1)
		rouge2 = append(rouge2, m.Test.Rouge2)
		rougeLsum = append(rougeLsum, m.Test.RougeLsum)
		overlaps = append(overlaps, m.Test.LeadOverlap)
	}
	return testScores{average(rouge1...), average(rouge2...), average(rougeLsum...), mean(overlaps)}
}

// A testRow is a row of Tables 3 and 4.
type testRow struct {
	name string
	testScores
}

func (r *results) testRows() []testRow {
	rows := []testRow{{"Lead-3", r.Lead.Test}, {"Oracle", r.Oracle.Test}}
	for _, s := range tested {
		rows = append(rows, testRow{s.name, r.overSeeds(s)})
	}
	return rows
}

func (r *results) table3() (report.Table, error) {
	t := report.Table{
		Title: "Table 3: ROUGE on the test set",
		Header: []string{"model", "R-1", "R-2", "R-L", "mean", "over Lead-3", "lead overlap", "over BanditSum (95%)",
			"p"},
		Note: "BanditSum and BanditSum+KL are means over their seeds. The interval and p are of a paired bootstrap " +
			"over documents, which leaves out the variation between seeds.",
	}
	lead, base := mean(r.Lead.Test.rewards()), r.overSeeds(plain).rewards()
	for _, row := range r.testRows() {
		rewards := row.rewards()
		cells := []string{
			row.name, points(mean(row.Rouge1)), points(mean(row.Rouge2)), points(mean(row.RougeLsum)),
			points(mean(rewards)),
			fmt.Sprintf("%+.2f", 100*(mean(rewards)-lead)), fmt.Sprintf("%.1f%%", 100*row.LeadOverlap),
		}
		if row.name != plain.name {
			floats.Sub(rewards, base)
			gain, err := bootstrap.Mean(rewards, bootstrap.Options{Resamples: resamples})
			if err != nil {
				return t, err
			}
			cells = append(cells, gainCell(gain), pValue(gain.P))
		}
		t.Add(cells...)
	}
	return t, nil
}

func gainCell(gain bootstrap.Estimate) string {
	return fmt.Sprintf("%+.2f (%+.2f, %+.2f)", 100*gain.Value, 100*gain.Low, 100*gain.High)
}

func pValue(p float64) string {
	if p < 0.001 {
		return "<0.001"
	}
	return fmt.Sprintf("%.3f", p)
}

func (r *results) seeds() report.Table {
	t := report.Table{
		Title:  "Table 3, seed by seed",
		Header: []string{"model"},
		Note:   "Mean ROUGE on the test set, and lead overlap.",
	}
	for i := range r.bySystem[plain] {
		t.Header = append(t.Header, fmt.Sprint("seed ", i+1))
	}
	t.Header = append(t.Header, "range")
	for _, s := range []*system{plain, withKL} {
		row := []string{s.name}
		var scores []float64
		for i, m := range r.bySystem[s] {
			scores = append(scores, mean(m.Test.rewards()))
			row = append(row, fmt.Sprintf("%s, %.0f%%", points(scores[i]), 100*m.Test.LeadOverlap))
		}
		t.Add(append(row, points(slices.Max(scores)-slices.Min(scores)))...)
	}
	return t
}

func (r *results) table4() report.Table {
	t := report.Table{
		Title:  "Table 4: by where the reference's sentences lie",
		Header: []string{"model", "D_early", "D_med", "D_late"},
		Note:   fmt.Sprintf("Mean ROUGE on %d test documents each.", len(r.Strata[0])),
	}
	for _, row := range r.testRows() {
		cells, rewards := []string{row.name}, row.rewards()
		for _, members := range r.Strata {
			var total float64
			for _, i := range members {
				total += rewards[i]
			}
			cells = append(cells, points(total/float64(max(1, len(members)))))
		}
		t.Add(cells...)
	}
	return t
}
