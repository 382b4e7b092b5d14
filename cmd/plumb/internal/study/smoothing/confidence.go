package smoothing

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
)

// A guess is something that the model gave a probability, and whether the reference bore it out.
type guess struct {
	Confidence float32 `json:"p"`
	Right      bool    `json:"right,omitempty"`
}

// confide gives the best output's guesses: first the whole, then each word as long
// as those before it are the reference's, since its probability is conditional on them.
func (s *searcher) confide(ctx context.Context, how setting) (outcome, error) {
	result, err := beam.Search(ctx, s.scorer(how), s.network.Prompt(), s.options(how))
	if err != nil {
		return outcome{}, err
	}
	h, reference := result.Hypotheses[0], tidy(s.sentence.Reference)
	o := s.outcomeOf(h)
	o.Guesses = []guess{{float32(math.Exp(h.LogProb)), o.Text == reference}}

	words := strings.Fields(o.Text)
	logProbs := make([]float64, len(words)+1)
	complete := 0
	for i, logProb := range h.TokenLogProbs {
		logProbs[complete] += logProb
		so := strings.Fields(s.network.Decode(h.Tokens[:i+1]))
		for complete < min(len(so), len(words)) && so[complete] == words[complete] {
			complete++
		}
	}
	wanted := strings.Fields(reference)
	for i := 0; i < len(words) && i <= len(wanted) && slices.Equal(words[:i], wanted[:i]); i++ {
		o.Guesses = append(o.Guesses, guess{float32(math.Exp(logProbs[i])), i < len(wanted) && words[i] == wanted[i]})
	}
	return o, nil
}

const bins = 10

// A bin holds the means of some guesses.
type bin struct{ count, confidence, right float64 }

// binned splits guesses into tenths of the range of probabilities, and leaves out the empty ones.
func binned(guesses []guess) []bin {
	all := make([]bin, bins)
	for _, g := range guesses {
		b := &all[max(0, min(bins-1, int(g.Confidence*bins)))]
		b.count++
		b.confidence += float64(g.Confidence)
		if g.Right {
			b.right++
		}
	}
	all = slices.DeleteFunc(all, func(b bin) bool { return b.count == 0 })
	for i, b := range all {
		all[i] = bin{b.count, b.confidence / b.count, b.right / b.count}
	}
	return all
}

var calibrationHeader = []string{"guesses", "mean confidence", "right", "calibration error"}

const calibrationNote = "The calibration error is the mean gap between confidence and the share that is right, " +
	"over ten bins of equal width."

func calibrationCells(guesses []guess) []string {
	var confidence, right, gap float64
	for _, b := range binned(guesses) {
		share := b.count / float64(len(guesses))
		confidence += share * b.confidence
		right += share * b.right
		gap += share * math.Abs(b.confidence-b.right)
	}
	return []string{fraction(confidence), fraction(right), fraction(gap)}
}

// confidenceSettings are the narrowest search before the rectifier and after.
func (s *study) confidenceSettings() []setting {
	return []setting{
		{s.systems[0], s.Widths[0], 0, remedy{method: confident}},
		{s.systems[0], s.Widths[0], auto, remedy{method: confident}},
	}
}

// reliability returns the diagrams for whole outputs and for words, and their table.
func (s *study) reliability() (charts []report.Chart, t report.Table) {
	const fewest = 10 // guesses in a bin that is drawn
	t = report.Table{
		Title:  fmt.Sprintf("Confidence at width %d", s.Widths[0]),
		Header: append([]string{"of", "delta"}, calibrationHeader...),
		Note: "An output is right if it is the reference. A word counts if those before it are the reference's, " +
			"and is right if it is too. " + calibrationNote +
			fmt.Sprintf(" The diagram leaves out bins of under %d guesses.", fewest),
	}
	for _, unit := range []string{"outputs", "words"} {
		chart := report.Chart{Title: "Reliability: " + unit, XLabel: "confidence", YLabel: "share that is right"}
		chart.Series = []report.Series{{Name: "calibrated", X: []float64{0, 1}, Y: []float64{0, 1}, Baseline: true}}
		for _, how := range s.confidenceSettings() {
			var guesses []guess
			for _, o := range s.outcomes(s.test, how) {
				if whole := min(1, len(o.Guesses)); unit == "words" {
					guesses = append(guesses, o.Guesses[whole:]...)
				} else {
					guesses = append(guesses, o.Guesses[:whole]...)
				}
			}
			t.Add(append([]string{unit, deltaName(how.delta), strconv.Itoa(len(guesses))},
				calibrationCells(guesses)...)...)
			series := report.Series{Name: "delta " + deltaName(how.delta)}
			for _, b := range binned(guesses) {
				if b.count >= fewest {
					series.X, series.Y = append(series.X, b.confidence), append(series.Y, b.right)
				}
			}
			if series.Y != nil {
				chart.Series = append(chart.Series, series)
			}
		}
		charts = append(charts, chart)
	}
	return charts, t
}
