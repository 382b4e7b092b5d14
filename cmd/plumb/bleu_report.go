package main

import (
	"context"
	"errors"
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

// A bleuTotal is all that is reported about a corpus.
type bleuTotal struct {
	bleuFigures
	Count         int    `json:"count"`
	Signature     string `json:"signature"`
	ChrFSignature string `json:"chrf_signature"`

	Interval   *bothMetrics[bleu.Interval]   `json:"interval,omitempty"`
	Baseline   *bleuFigures                  `json:"baseline,omitempty"`
	Comparison *bothMetrics[bleu.Comparison] `json:"comparison,omitempty"`
}

// printPair prints a line of -each. The columns have a fixed width, so lines need not wait.
func (r *bleuRun) printPair(number int, f bleuFigures) error {
	if *r.json {
		return r.env.printJSON(f)
	}
	if number == 1 {
		fmt.Fprintf(r.env.stdout, "%6s %8s %8s\n", "pair", "BLEU", "chrF")
	}
	_, err := fmt.Fprintf(r.env.stdout, "%6d %8.2f %8.2f\n", number, f.BLEU, f.ChrF)
	return err
}

func (r *bleuRun) corpus(total bleuCounts) bleuFigures {
	return bleuFigures{r.scorer.Corpus(total.words), r.chrF.Corpus(total.chars)}
}

func (r *bleuRun) printTotal(ctx context.Context) error {
	total := bleuTotal{
		bleuFigures:   r.corpus(r.system.total),
		Count:         r.system.count,
		Signature:     r.sign(r.scorer.Signature(r.system.total.words)),
		ChrFSignature: r.sign(r.chrF.Signature(r.system.total.chars)),
	}
	if err := unlessInterrupted(ctx, func() error { return r.addUncertainty(&total) }); err != nil {
		return err
	}
	if *r.json {
		return r.env.printJSON(total)
	}
	r.printTables(total)
	return nil
}

func (r *bleuRun) addUncertainty(total *bleuTotal) error {
	b := bleu.Bootstrap(r.resample)
	if r.interval {
		words, wordsErr := r.scorer.Interval(r.system.words, b)
		chars, charsErr := r.chrF.Interval(r.system.chars, b)
		if err := errors.Join(wordsErr, charsErr); err != nil {
			return err
		}
		total.Interval = &bothMetrics[bleu.Interval]{words, chars}
	}
	if r.compares() {
		words, wordsErr := r.scorer.Compare(r.baseline.words, r.system.words, b)
		chars, charsErr := r.chrF.Compare(r.baseline.chars, r.system.chars, b)
		if err := errors.Join(wordsErr, charsErr); err != nil {
			return err
		}
		total.Baseline, total.Comparison = new(r.corpus(r.baseline.total)), &bothMetrics[bleu.Comparison]{words, chars}
	}
	return nil
}

func (r *bleuRun) printTables(t bleuTotal) {
	rows := [][]string{{"BLEU", fmt.Sprintf("%.2f", t.BLEU)}, {"chrF", fmt.Sprintf("%.2f", t.ChrF)}}
	if t.Interval != nil {
		for i, interval := range []bleu.Interval{t.Interval.BLEU, t.Interval.ChrF} {
			rows[i] = []string{rows[i][0] + " (" + r.level() + ")", formatBounded(interval.Mid, interval.Low, interval.High)}
		}
	}
	p := t.Precisions
	printColumns(r.env.stdout, append(rows,
		[]string{"precisions", fmt.Sprintf("%.1f / %.1f / %.1f / %.1f", p[0], p[1], p[2], p[3])},
		[]string{"brevity penalty", fmt.Sprintf("%.3f", t.BrevityPenalty)},
		[]string{"length ratio", fmt.Sprintf("%.3f (%d / %d tokens)", t.LengthRatio, t.CandidateLength, t.ReferenceLength)}))
	if c := t.Comparison; c != nil {
		printColumns(r.env.stdout, [][]string{
			r.comparisonHeader("metric"),
			comparisonRow("BLEU", t.Baseline.BLEU, t.BLEU, c.BLEU.Low, c.BLEU.High, c.BLEU.P),
			comparisonRow("chrF", t.Baseline.ChrF, t.ChrF, c.ChrF.Low, c.ChrF.High, c.ChrF.P),
		})
	}
	fmt.Fprintf(r.env.stdout, "pairs: %d\n%s\n%s\n", t.Count, t.Signature, t.ChrFSignature)
}
