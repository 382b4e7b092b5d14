package smoothing

import (
	"fmt"

	"github.com/plumb/plumb/bleu"
)

func (s *study) outcomes(sentences []sentence, how setting) []outcome {
	outcomes := make([]outcome, len(sentences))
	for i, sentence := range sentences {
		outcomes[i], _ = s.results.get(sentence, how)
	}
	return outcomes
}

func (s *study) stats(sentences []sentence, how setting) []bleu.Stats {
	stats := make([]bleu.Stats, len(sentences))
	for i, o := range s.outcomes(sentences, how) {
		stats[i] = s.bleu.Stats(o.Text, sentences[i].Reference)
	}
	return stats
}

func (s *study) score(sentences []sentence, how setting) bleu.Score {
	var total bleu.Stats
	for _, stats := range s.stats(sentences, how) {
		total.Add(stats)
	}
	return s.bleu.Corpus(total)
}

// mean averages a figure over the test set's outcomes.
func (s *study) mean(how setting, figure func(outcome) float64) float64 {
	sum := 0.0
	for _, o := range s.outcomes(s.test, how) {
		sum += figure(o)
	}
	return sum / float64(len(s.test))
}

// share returns the fraction of the test set's outcomes of which something holds.
func (s *study) share(how setting, holds func(outcome) bool) float64 {
	return s.mean(how, func(o outcome) float64 {
		if holds(o) {
			return 1
		}
		return 0
	})
}

func isEmpty(o outcome) bool      { return o.Text == "" }
func isUnfinished(o outcome) bool { return o.Unfinished }

var comparisonHeader = []string{"gain", "95% interval", "p"}

// compare returns the cells under comparisonHeader: a paired bootstrap on the test set.
func (s *study) compare(baseline, how setting) ([]string, error) {
	if how == baseline {
		return make([]string, len(comparisonHeader)), nil
	}
	c, err := s.bleu.Compare(s.stats(s.test, baseline), s.stats(s.test, how), bleu.Bootstrap{})
	return comparisonCells(c.Difference, c.Low, c.High, c.P), err
}

func comparisonCells(gain, low, high, p float64) []string {
	return []string{fmt.Sprintf("%+.1f", gain), fmt.Sprintf("%+.1f to %+.1f", low, high), fraction(p)}
}

func points(score float64) string  { return fmt.Sprintf("%.1f", score) }
func fraction(x float64) string    { return fmt.Sprintf("%.3f", x) }
func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
