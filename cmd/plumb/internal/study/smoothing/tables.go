package smoothing

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/plumb/plumb/bleu"
	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
)

func (s *study) systemsTable() report.Table {
	t := report.Table{
		Title:  "What was searched",
		Header: []string{"system", "V", "estimated alpha", "automatic delta"},
		Note: fmt.Sprintf("%d of %d test lines and %d of %d validation lines; a line with a blank side is left out. "+
			"An output has at most %d times its source's tokens and %d more. Scores are `%s`.",
			len(s.test), len(s.Test), len(s.validation), len(s.Validation), lengthFactor, lengthSlack,
			s.bleu.Signature(bleu.Stats{References: 1})),
	}
	for _, system := range s.systems {
		t.Add(system.name, strconv.Itoa(system.network.VocabSize()), fraction(system.estimate.Alpha),
			system.fitted.String())
	}
	model, cut := s.systems[0].network, 0
	for _, sentence := range s.test {
		if len(model.Encode(s.Prefix+sentence.Source)) > model.MaxSourceLen() {
			cut++
		}
	}
	if cut > 0 {
		t.Note += fmt.Sprintf(" %d test sources were cut to the model's %d tokens.", cut, model.MaxSourceLen())
	}
	return t
}

// A column of the paper's tables is a system under one delta.
type column struct {
	name   string
	system *system
	delta  float64
}

// columns are the unsmoothed system, if there is one, and then each delta.
func (s *study) columns() (columns []column) {
	for _, system := range s.systems[1:] {
		columns = append(columns, column{"No-LS", system, 0})
	}
	for _, delta := range s.Deltas {
		columns = append(columns, column{"delta " + deltaName(delta), s.systems[0], delta})
	}
	return columns
}

// A line of the paper's tables has a cell for each column.
type line struct {
	name string
	cell func(column) string
}

func (s *study) paperTable(title, corner string, lines ...line) report.Table {
	t := report.Table{Title: title, Header: []string{corner}}
	for _, c := range s.columns() {
		t.Header = append(t.Header, c.name)
	}
	for _, l := range lines {
		row := []string{l.name}
		for _, c := range s.columns() {
			row = append(row, l.cell(c))
		}
		t.Add(row...)
	}
	return t
}

func (s *study) table1() report.Table {
	var lines []line
	for _, width := range s.Widths {
		lines = append(lines, line{strconv.Itoa(width), func(c column) string {
			return points(s.score(s.test, s.plain(c.system, width, c.delta)).BLEU)
		}})
	}
	return s.paperTable("Table 1: BLEU, with no length normalisation", "width", lines...)
}

func (s *study) table2() report.Table {
	t := s.paperTable(fmt.Sprintf("Table 2: calibration of S, the set of the %d best outputs", s.widest()), "",
		line{"summed probability of S", func(c column) string {
			return fraction(s.mean(s.plain(c.system, s.widest(), c.delta), func(o outcome) float64 { return o.Mass }))
		}},
		line{"share of references in S", func(c column) string {
			return fraction(s.share(s.plain(c.system, s.widest(), c.delta), func(o outcome) bool {
				return o.HasReference
			}))
		}})
	t.Note = "The two rows agree for a calibrated model."
	return t
}

func (s *study) exactTable() report.Table {
	t := s.paperTable("Exact search", "the likeliest output is",
		line{"empty", func(c column) string {
			return percent(s.share(s.exact(c.system, c.delta), func(o outcome) bool {
				return isEmpty(o) && !o.Unfinished
			}))
		}},
		line{"not known", func(c column) string { return percent(s.share(s.exact(c.system, c.delta), isUnfinished)) }})
	t.Note = fmt.Sprintf("It is not known where %d calls of %d prefixes found nothing likelier than the empty "+
		"output, and no proof that nothing is.",
		exactCalls, exactWidth)
	return t
}

// details gives all that is known of each of a system's searches in Table 1.
func (s *study) details(system *system) (report.Table, error) {
	t := report.Table{
		Title: "Table 1 in detail: " + system.name,
		Header: slices.Concat([]string{"width", "delta", "BLEU"}, comparisonHeader,
			[]string{"length ratio", "empty", "at the limit"}),
		Note: "The gain is over delta 0 at the same width, by a paired bootstrap.",
	}
	for _, width := range s.Widths {
		for _, delta := range s.deltasOf(system) {
			how := s.plain(system, width, delta)
			gain, err := s.compare(s.plain(system, width, 0), how)
			if err != nil {
				return t, err
			}
			score := s.score(s.test, how)
			t.Add(slices.Concat([]string{strconv.Itoa(width), deltaName(delta), points(score.BLEU)}, gain,
				[]string{fraction(score.LengthRatio), percent(s.share(how, isEmpty)),
					percent(s.share(how, isUnfinished))})...)
		}
	}
	return t, nil
}
