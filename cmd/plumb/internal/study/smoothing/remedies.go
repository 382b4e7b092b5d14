package smoothing

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
)

// families are the remedies for a wide beam, each with the strengths that are
// tried. That of minimum Bayes risk scales the log-probabilities that weigh the outputs.
var families = [][]remedy{
	{{list, 0}},
	{{normalized, 0.5}, {normalized, 1}, {normalized, 1.5}},
	{{rewarded, 0.5}, {rewarded, 1}, {rewarded, 1.5}},
	{{consensus, 0.25}, {consensus, 1}},
}

// remedyDeltas are none, the automatic one, and of the others 1/V and the largest,
// which the paper finds best for a narrow beam and a wide one.
func (s *study) remedyDeltas() []float64 {
	return slices.DeleteFunc(slices.Clone(s.Deltas), func(delta float64) bool {
		return delta > 0 && delta != 1 && delta != slices.Max(s.Deltas)
	})
}

func (s *study) wide(delta float64, r remedy) setting {
	return setting{s.systems[0], s.widest(), delta, r}
}

func (s *study) tries(family []remedy, deltas ...float64) (settings []setting) {
	for _, r := range family {
		for _, delta := range deltas {
			settings = append(settings, s.wide(delta, r))
		}
	}
	return settings
}

// candidates are the settings that are tried on the validation set.
func (s *study) candidates() []setting {
	return s.tries(slices.Concat(families...), s.remedyDeltas()...)
}

// choose returns the setting with the best BLEU on the validation set, the first on a tie.
func (s *study) choose(settings []setting) setting {
	return slices.MaxFunc(settings, func(a, b setting) int {
		return cmp.Compare(s.score(s.validation, a).BLEU, s.score(s.validation, b).BLEU)
	})
}

// contenders are the checkpoint's own settings and the best of each family, without the rectifier and with it.
func (s *study) contenders() (settings []setting) {
	for _, family := range families {
		if len(family) > 1 && len(s.validation) == 0 {
			continue
		}
		for _, delta := range s.remedyDeltas() {
			settings = append(settings, s.choose(s.tries(family, delta)))
		}
	}
	return append(settings, s.tries([]remedy{{method: checkpoint}}, s.remedyDeltas()...)...)
}

// narrowed returns the same search at the narrowest width.
func (s *study) narrowed(how setting) setting {
	if how.method == list {
		return s.plain(how.system, s.Widths[0], how.delta)
	}
	how.width = s.Widths[0]
	return how
}

func (s *study) remedySettings() (settings []setting) {
	for _, how := range s.contenders() {
		settings = append(settings, how, s.narrowed(how))
	}
	return settings
}

func (r remedy) label() string {
	if r.method == list || r.method == plain {
		return "none"
	}
	return r.String()
}

func (s *study) validationTable() report.Table {
	best := s.choose(s.candidates())
	t := report.Table{
		Title:  fmt.Sprintf("Remedies: BLEU on the validation set at width %d", s.widest()),
		Header: []string{"remedy"},
		Note:   fmt.Sprintf("The best, and so the one to use: %s, with delta %s.", best.label(), deltaName(best.delta)),
	}
	for _, delta := range s.remedyDeltas() {
		t.Header = append(t.Header, "delta "+deltaName(delta))
	}
	for _, r := range slices.Concat(families...) {
		row := []string{r.label()}
		for _, delta := range s.remedyDeltas() {
			row = append(row, fmt.Sprintf("%.2f", s.score(s.validation, s.wide(delta, r)).BLEU))
		}
		t.Add(row...)
	}
	return t
}

func (s *study) remedyTable() (report.Table, error) {
	narrow, wide := s.Widths[0], s.widest()
	t := report.Table{
		Title: "Remedies: BLEU on the test set",
		Header: slices.Concat([]string{"remedy", "delta", fmt.Sprint("width ", narrow), fmt.Sprint("width ", wide),
			"length ratio"},
			comparisonHeader, []string{"rectifier's gain", "p"}),
		Note: fmt.Sprintf("From the length ratio on, figures are for width %d. The gain is over plain search at "+
			"width %d, and the rectifier's over the same remedy at delta 0. "+
			"Minimum Bayes risk compares the %d best by sentence BLEU.",
			wide, narrow, consensusSize),
	}
	var unrectified setting
	for _, how := range s.contenders() {
		gain, err := s.compare(s.plain(how.system, narrow, 0), how)
		if err != nil {
			return t, err
		}
		score := s.score(s.test, how)
		row := append([]string{
			how.label(), deltaName(how.delta), points(s.score(s.test, s.narrowed(how)).BLEU), points(score.BLEU),
			fraction(score.LengthRatio),
		}, gain...)
		if how.delta == 0 {
			unrectified = how
		}
		gain, err = s.compare(unrectified, how)
		if err != nil {
			return t, err
		}
		t.Add(append(row, gain[0], gain[2])...)
	}
	return t, nil
}
