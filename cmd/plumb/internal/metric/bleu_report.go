package metric

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/plumb/plumb/bleu"
)

// bleuFigures are the scores of a sentence or of a corpus.
type bleuFigures struct {
	bleu.Score
	ChrF float64 `json:"chrf"`
}

// bothMetrics holds one kind of result for BLEU and for chrF.
type bothMetrics[T any] struct {
	BLEU T `json:"bleu"`
	ChrF T `json:"chrf"`
}

// of returns the result for a metric, by its index in bleuMetrics.
func (b *bothMetrics[T]) of(metric int) T { return [...]T{b.BLEU, b.ChrF}[metric] }

var bleuMetrics = []string{"BLEU", "chrF"}

func (f bleuFigures) of(metric int) float64 { return [...]float64{f.BLEU, f.ChrF}[metric] }

// A bleuTotal is all that is reported about a system.
type bleuTotal struct {
	fileNames
	bleuFigures
	Count         int    `json:"count"`
	Signature     string `json:"signature"`
	ChrFSignature string `json:"chrf_signature"`

	Interval   *bothMetrics[bleu.Interval]   `json:"interval,omitempty"`
	Baseline   *bleuFigures                  `json:"baseline,omitempty"`
	Comparison *bothMetrics[bleu.Comparison] `json:"comparison,omitempty"`
	PairedBS   *bothMetrics[bleu.PairedBS]   `json:"paired_bs,omitempty"`
}

// printPair prints a line of -each. The columns have a fixed width, so lines need not wait.
func (r *bleuRun) printPair(p textPair, f bleuFigures) error {
	if *r.json {
		return r.env.Out.JSON(struct {
			ID json.RawMessage `json:"id,omitempty"`
			bleuFigures
		}{p.id(), f})
	}
	if p.number() == 1 {
		fmt.Fprintf(r.env.Out, "%6s %8s %8s\n", "pair", "BLEU", "chrF")
	}
	_, err := fmt.Fprintf(r.env.Out, "%6d %8.2f %8.2f\n", p.number(), f.BLEU, f.ChrF)
	return err
}

func (r *bleuRun) corpus(total bleuCounts) bleuFigures {
	return bleuFigures{r.scorer.Corpus(total.words), r.chrF.Corpus(total.chars)}
}

func (r *bleuRun) printTotals(ctx context.Context) error {
	totals, err := totalsOf(ctx, r.metricRun, r.total)
	switch {
	case err != nil:
		return err
	case *r.json:
		return printEachJSON(r.env, totals)
	case r.pairedBS:
		r.printSystems(systemCells{"score (mean ± 95%)", "difference", "p"}, bleuMetrics,
			func(metric, i int) systemCells { return totals[i].pairedBSCells(metric) })
	case r.table:
		r.printSystems(r.cellsHeader("score"), bleuMetrics,
			func(metric, i int) systemCells { return totals[i].cells(metric) })
	default:
		r.printDetails(totals[0])
	}
	r.printFooter(totals[0].Count, totals[0].Signature, totals[0].ChrFSignature)
	return nil
}

func (r *bleuRun) total(e entry) (t bleuTotal, err error) {
	system := &r.systems[e.system]
	t = bleuTotal{
		fileNames:     r.namesOf(e),
		bleuFigures:   r.corpus(system.total),
		Count:         system.count,
		Signature:     r.sign(r.scorer.Signature(system.total.words)),
		ChrFSignature: r.sign(r.chrF.Signature(system.total.chars)),
	}
	baseline, b := system, bleu.Bootstrap(r.resample)
	if e.isTested() {
		baseline = &r.systems[e.baseline]
		t.Baseline = new(r.corpus(baseline.total))
	}
	if r.pairedBS {
		words, wordsErr := r.scorer.PairedBS(baseline.words, system.words, b)
		chars, charsErr := r.chrF.PairedBS(baseline.chars, system.chars, b)
		if !e.isTested() {
			words.P, chars.P = 0, 0
		}
		t.PairedBS = &bothMetrics[bleu.PairedBS]{words, chars}
		return t, cmp.Or(wordsErr, charsErr)
	}
	if r.interval {
		words, wordsErr := r.scorer.Interval(system.words, b)
		chars, charsErr := r.chrF.Interval(system.chars, b)
		t.Interval = &bothMetrics[bleu.Interval]{words, chars}
		err = cmp.Or(wordsErr, charsErr)
	}
	if e.isTested() {
		words, wordsErr := r.scorer.Compare(baseline.words, system.words, b)
		chars, charsErr := r.chrF.Compare(baseline.chars, system.chars, b)
		t.Comparison = &bothMetrics[bleu.Comparison]{words, chars}
		err = cmp.Or(err, wordsErr, charsErr)
	}
	return t, err
}

func (t bleuTotal) cells(metric int) (cells systemCells) {
	if t.Comparison != nil {
		c := t.Comparison.of(metric)
		cells = testCells(c.Difference, c.Low, c.High, c.P)
	}
	cells.score = fmt.Sprintf("%.2f", t.of(metric))
	if t.Interval != nil {
		interval := t.Interval.of(metric)
		cells.score = formatBounded(interval.Mid, interval.Low, interval.High)
	}
	return cells
}

// pairedBSCells gives p to four decimals, as SacreBLEU does.
func (t bleuTotal) pairedBSCells(metric int) systemCells {
	test := t.PairedBS.of(metric)
	cells := systemCells{score: fmt.Sprintf("%.2f (%.2f ± %.2f)", t.of(metric), test.Mean, test.CI)}
	if t.Baseline != nil {
		cells.difference = fmt.Sprintf("%+.2f", t.of(metric)-t.Baseline.of(metric))
		cells.p = fmt.Sprintf("%.4f", test.P)
	}
	return cells
}

func (r *bleuRun) printDetails(t bleuTotal) {
	var scores [][]string
	tests := [][]string{r.comparisonHeader("metric")}
	for metric, name := range bleuMetrics {
		cells := t.cells(metric)
		if t.Comparison != nil {
			tests = append(tests, comparisonRow(name, t.Baseline.of(metric), t.of(metric), cells))
		}
		if t.Interval != nil {
			name = r.cellsHeader(name).score
		}
		scores = append(scores, []string{name, cells.score})
	}
	p := t.Precisions
	printColumns(r.env.Out, append(scores,
		[]string{"precisions", fmt.Sprintf("%.1f / %.1f / %.1f / %.1f", p[0], p[1], p[2], p[3])},
		[]string{"brevity penalty", fmt.Sprintf("%.3f", t.BrevityPenalty)},
		[]string{"length ratio", fmt.Sprintf("%.3f (%d / %d tokens)",
			t.LengthRatio, t.CandidateLength, t.ReferenceLength)}))
	if t.Comparison != nil {
		printColumns(r.env.Out, tests)
	}
}
