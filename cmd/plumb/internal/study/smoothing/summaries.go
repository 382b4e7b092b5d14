package smoothing

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
	"github.com/plumb/plumb/internal/compute/bootstrap"
	"github.com/plumb/plumb/rouge"
)

// rougeTable scores Table 1's outputs, and those of the checkpoint's own settings, as summaries.
func (s *study) rougeTable() (report.Table, error) {
	scorer, err := rouge.New(rouge.Options{Metrics: rouge.Rouge1 | rouge.Rouge2 | rouge.RougeL, Stem: true})
	if err != nil {
		return report.Table{}, err
	}
	t := report.Table{
		Title: "ROUGE",
		Header: slices.Concat([]string{"remedy", "width", "delta", "ROUGE-1", "ROUGE-2", "ROUGE-L", "mean", "words"},
			comparisonHeader, []string{"over the checkpoint's"}, comparisonHeader[1:]),
		Note: fmt.Sprintf("Mean F, `%s`. Gains are in the mean of the three, by a paired bootstrap: "+
			"over delta 0, and over the checkpoint's settings at its own width.", scorer.Signature()),
	}
	_, own := s.rougeOf(scorer, s.ownSetting())
	for _, how := range s.summarySettings() {
		unrectified := how
		unrectified.delta = 0
		_, baseline := s.rougeOf(scorer, unrectified)
		mean, each := s.rougeOf(scorer, how)
		words := s.mean(how, func(o outcome) float64 { return float64(len(strings.Fields(o.Text))) })
		row := []string{
			how.label(), strconv.Itoa(how.width), deltaName(how.delta), points(100 * mean.Rouge1.F),
			points(100 * mean.Rouge2.F), points(100 * mean.RougeL.F), points(meanOfThree(mean)), points(words),
		}
		overZero, err := gainCells(baseline, each, how == unrectified)
		if err != nil {
			return t, err
		}
		overOwn, err := gainCells(own, each, how == s.ownSetting())
		if err != nil {
			return t, err
		}
		t.Add(slices.Concat(row, overZero, overOwn)...)
	}
	return t, nil
}

// summarySettings are the rows of the ROUGE table.
func (s *study) summarySettings() (settings []setting) {
	for _, width := range s.Widths {
		for _, delta := range s.Deltas {
			settings = append(settings, s.plain(s.systems[0], width, delta))
		}
	}
	if !s.NoRemedies {
		for _, width := range sortedSet(s.Widths[0], s.widest()) {
			for _, delta := range s.remedyDeltas() {
				settings = append(settings, setting{s.systems[0], width, delta, remedy{method: checkpoint}})
			}
		}
	}
	if !slices.Contains(settings, s.ownSetting()) {
		settings = append(settings, s.ownSetting())
	}
	return settings
}

// rougeOf returns a setting's mean scores on the test set, and the meanOfThree of each output.
func (s *study) rougeOf(scorer *rouge.Scorer, how setting) (mean rouge.Scores, each []float64) {
	var total rouge.Total
	for i, o := range s.outcomes(s.test, how) {
		scores := scorer.Score(o.Text, s.test[i].Reference)
		total.Add(scores)
		each = append(each, meanOfThree(scores))
	}
	return total.Mean(), each
}

func meanOfThree(s rouge.Scores) float64 { return 100 * (s.Rouge1.F + s.Rouge2.F + s.RougeL.F) / 3 }

// gainCells returns the cells under comparisonHeader, which are blank where a setting meets itself.
func gainCells(baseline, scores []float64, itself bool) ([]string, error) {
	if itself {
		return make([]string, len(comparisonHeader)), nil
	}
	gains := make([]float64, len(scores))
	for i := range gains {
		gains[i] = scores[i] - baseline[i]
	}
	gain, err := bootstrap.Mean(gains, bootstrap.Options{})
	return comparisonCells(gain.Value, gain.Low, gain.High, gain.P), err
}
