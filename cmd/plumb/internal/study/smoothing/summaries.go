package smoothing

import (
	"fmt"
	"strconv"

	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
	"github.com/plumb/plumb/rouge"
)

// rougeTable scores Table 1's outputs, and those of the checkpoint's own settings, as summaries.
func (s *study) rougeTable() (report.Table, error) {
	scorer, err := rouge.New(rouge.Options{Metrics: rouge.Rouge1 | rouge.Rouge2 | rouge.RougeL, Stem: true})
	if err != nil {
		return report.Table{}, err
	}
	t := report.Table{
		Title:  "ROUGE",
		Header: []string{"remedy", "width", "delta", "ROUGE-1", "ROUGE-2", "ROUGE-L", "gain", "95% interval", "p"},
		Note:   fmt.Sprintf("Mean F, `%s`. The gain is in ROUGE-1, over delta 0.", scorer.Signature()),
	}
	var settings []setting
	for _, width := range s.Widths {
		for _, delta := range s.Deltas {
			settings = append(settings, s.plain(s.systems[0], width, delta))
		}
	}
	for _, width := range sortedSet(s.Widths[0], s.widest()) {
		if s.NoRemedies {
			break
		}
		for _, delta := range s.remedyDeltas() {
			settings = append(settings, setting{s.systems[0], width, delta, remedy{method: checkpoint}})
		}
	}

	var baseline []rouge.Scores
	for _, how := range settings {
		items := make([]rouge.Scores, len(s.test))
		var total rouge.Total
		for i, o := range s.outcomes(s.test, how) {
			items[i] = scorer.Score(o.Text, s.test[i].Reference)
			total.Add(items[i])
		}
		mean := total.Mean()
		row := []string{
			how.label(), strconv.Itoa(how.width), deltaName(how.delta),
			points(100 * mean.Rouge1.F), points(100 * mean.Rouge2.F), points(100 * mean.RougeL.F),
		}
		if how.delta == 0 {
			baseline = items
			t.Add(row...)
			continue
		}
		c, err := scorer.Compare(baseline, items, rouge.Bootstrap{})
		if err != nil {
			return t, err
		}
		t.Add(append(row,
			comparisonCells(100*c.Difference.Rouge1.F, 100*c.Low.Rouge1.F, 100*c.High.Rouge1.F, c.P.Rouge1.F)...)...)
	}
	return t, nil
}
