package lead

import (
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
	"github.com/plumb/plumb/internal/compute/bootstrap"
)

// learningCurve shows BanditSum+KL's first seed by the number of documents that it was trained on.
func (r *results) learningCurve(documents []int) (report.Table, report.Chart, error) {
	t := report.Table{
		Title:  "The learning curve",
		Header: []string{"training documents", "over Lead-3 (95%)", "lead overlap"},
		Note:   "Mean ROUGE of BanditSum+KL on the test set, with the first seed and the same number of epochs.",
	}
	series := report.Series{Name: withKL.name}
	for i, m := range slices.Concat(r.byDocuments, r.bySystem[withKL][:1]) {
		rewards := m.Test.rewards()
		floats.Sub(rewards, r.Lead.Test.rewards())
		gain, err := bootstrap.Mean(rewards, bootstrap.Options{Resamples: resamples})
		if err != nil {
			return t, report.Chart{}, err
		}
		t.Add(strconv.Itoa(documents[i]), gainCell(gain), fmt.Sprintf("%.1f%%", 100*m.Test.LeadOverlap))
		series.X, series.Y = append(series.X, float64(documents[i])), append(series.Y, 100*gain.Value)
		series.Low, series.High = append(series.Low, 100*gain.Low), append(series.High, 100*gain.High)
	}
	return t, report.Chart{
		Title:  "Mean ROUGE over Lead-3",
		XLabel: "training documents",
		Series: []report.Series{series},
	}, nil
}
