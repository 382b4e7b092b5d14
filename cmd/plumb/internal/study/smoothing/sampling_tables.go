package smoothing

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
)

// drawn returns all of a trial's outputs for each source.
func (s samplingStudy) drawn(sentences []sentence, t trial) [][]string {
	outputs := make([][]string, len(sentences))
	for i, x := range sentences {
		o, _ := s.results.get(x, t)
		outputs[i] = o.Texts
	}
	return outputs
}

// agreed returns for each source the consensus of a trial's first n draws.
func (s samplingStudy) agreed(sentences []sentence, t trial, n int) [][]string {
	outputs := s.drawn(sentences, t)
	for i, texts := range outputs {
		outputs[i] = []string{s.consensus(texts[:min(n, len(texts))])}
	}
	return outputs
}

func (s samplingStudy) samplingTables() ([]report.Table, error) {
	var tables []report.Table
	if len(s.validation) > 0 && len(s.Rivals) > 0 {
		t := report.Table{
			Title:  "Sampling: the validation set",
			Header: []string{"remedy", "a sample", fmt.Sprint("consensus of ", s.Draws)},
		}
		for _, rival := range s.rivals() {
			t.Add(rival.String(), points(s.total(s.validation, s.drawn(s.validation, rival))), points(s.merit(rival)))
		}
		tables = append(tables, t)
	}
	scores, err := s.scoresTable()
	return append(tables, scores, s.tokensTable()), err
}

func (s samplingStudy) scoresTable() (report.Table, error) {
	t := report.Table{
		Title: "Sampling: the test set",
		Header: []string{"output", "score", "over a plain sample", "over the checkpoint's search",
			"over the automatic one"},
		Note: fmt.Sprintf("%d test and %d validation sources. The automatic setting is `%s`. %s In brackets are "+
			"95%% intervals, from a "+
			"bootstrap over the sources. A sample's score is over all its draws. Samples have no minimum length.",
			len(s.test), len(s.validation), s.systems[0].fitted, s.describe()),
	}
	samplers, searches := s.samplers(), s.searches()
	marked := func(outputs [][]string) *marks { return new(s.mark(s.test, outputs)) }
	plain, own := marked(s.drawn(s.test, samplers[0])), marked(s.drawn(s.test, searches[0]))
	var failures []error
	add := func(name string, m *marks, baselines ...*marks) {
		e, err := s.interval(*m)
		row := []string{name, fmt.Sprintf("%.1f (%.1f to %.1f)", e.Value, e.Low, e.High)}
		for _, baseline := range baselines {
			cell := ""
			if baseline != nil {
				e, gainErr := s.gain(*baseline, *m)
				cell, err = fmt.Sprintf("%+.1f (%+.1f to %+.1f)", e.Value, e.Low, e.High), errors.Join(err, gainErr)
			}
			row = append(row, cell)
		}
		t.Add(row...)
		failures = append(failures, err)
	}

	add(string(searchOwn), own)
	add(string(searchFree), marked(s.drawn(s.test, searches[1])), nil, own)
	add("a sample, plain", plain)
	fitted := marked(s.drawn(s.test, samplers[1]))
	add("a sample, automatic", fitted, plain)
	for _, rival := range samplers[2:] {
		add("a sample, "+rival.String(), marked(s.drawn(s.test, rival)), plain, nil, fitted)
	}
	for n := 4; n < s.Draws; n *= 2 {
		add(fmt.Sprintf("consensus of %d, automatic", n), marked(s.agreed(s.test, samplers[1], n)), nil, own)
	}
	fitted = marked(s.agreed(s.test, samplers[1], s.Draws))
	add(fmt.Sprintf("consensus of %d, automatic", s.Draws), fitted, nil, own)
	for _, other := range samplers {
		if other != samplers[1] && other.draws == s.Draws {
			add(fmt.Sprintf("consensus of %d, %s", s.Draws, other.remedy), marked(s.agreed(s.test, other, s.Draws)),
				nil, own, fitted)
		}
	}
	return t, errors.Join(failures...)
}

func (s samplingStudy) tokensTable() report.Table {
	t := report.Table{
		Title:  "Calibration of tokens",
		Header: append([]string{"rectifier"}, calibrationHeader...),
		Note:   "After each prefix of a reference, the likeliest token is a guess at the next. " + calibrationNote,
	}
	for i, follower := range s.followers() {
		var guesses []guess
		for _, x := range s.test {
			o, _ := s.results.get(x, follower)
			guesses = append(guesses, o.Guesses...)
		}
		name := []string{"none", "automatic, for search"}[i]
		t.Add(append([]string{name, strconv.Itoa(len(guesses))}, calibrationCells(guesses)...)...)
	}
	return t
}
