package main

import (
	"context"
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/seq2seq"
	"github.com/plumb/plumb/smoothing"
)

const maxEstimateInputs = 256

func init() {
	register(command{
		name:    "estimate",
		args:    "[FILE]",
		summary: "read a model's label smoothing from its output, and choose delta",
		help: `Decodes the first few inputs, one a line, and estimates from the model's own
probabilities the alpha that it was trained with. It needs no references. It prints
the delta that 'plumb generate -delta auto' would use, which is 0 for an unsmoothed
model, and what such smoothing does: the penalty on each token's log-probability,
and the length beyond which the empty output always wins.

  plumb estimate -model google-t5/t5-small -prefix "translate English to German: " sample.en`,
		run: runEstimate,
	})
}

// An estimateReport is what plumb estimate prints.
type estimateReport struct {
	Alpha     float64  `json:"alpha"`
	Low       float64  `json:"alpha_low"`
	High      float64  `json:"alpha_high"`
	Delta     float64  `json:"delta"`
	Penalty   float64  `json:"penalty"`
	MaxLength *float64 `json:"max_length"` // null for an unsmoothed model
	Vocab     int      `json:"vocab"`
	Rows      int      `json:"rows"`
}

func runEstimate(ctx context.Context, e *env, args []string) error {
	checkpoint, source, asJSON := e.modelFlags(), e.sourceFlags(), e.jsonFlag()
	inputs := e.flags.Int("inputs", estimateInputs, "read at most `n` inputs")
	files, err := e.parse(args)
	if err != nil {
		return err
	}
	if *inputs < 1 || *inputs > maxEstimateInputs {
		return usagef("-inputs is %d; want 1 to %d", *inputs, maxEstimateInputs)
	}
	in, err := e.openOne(ctx, files)
	if err != nil {
		return err
	}
	defer in.Close()
	model, err := checkpoint.load(ctx, e)
	if err != nil {
		return err
	}

	var sources [][]int
	number := 0
	for line, err := range in.Lines() {
		if err != nil {
			return err
		}
		if number++; line == "" {
			continue
		}
		tokens, err := source.encode(model, line)
		if err != nil {
			return in.Errorf(number, "%w", err)
		}
		if sources = append(sources, tokens); len(sources) == *inputs {
			break
		}
	}
	if len(sources) == 0 {
		return in.Errorf(0, "there is no input to estimate alpha from")
	}
	estimate, err := estimateAlpha(ctx, model, sources, e.progress("reading rows", 0).add)
	e.endProgress()
	if err != nil {
		return err
	}
	if *asJSON {
		return e.printJSON(newEstimateReport(estimate))
	}
	return newEstimateReport(estimate).print(e)
}

// estimateAlpha calls read with the number of rows that each step adds.
func estimateAlpha(ctx context.Context, model *seq2seq.Model, sources [][]int, read func(rows int64)) (smoothing.Estimate, error) {
	scorer, err := model.Scorer(sources...)
	if err != nil {
		return smoothing.Estimate{}, err
	}
	counted := beam.ScorerFunc(func(ctx context.Context, rows []beam.Row) ([]float32, error) {
		read(int64(len(rows)))
		return scorer.Score(ctx, rows)
	})
	return smoothing.EstimateAlpha(ctx, counted, slices.Repeat([][]int{model.Prompt()}, len(sources)), model.SearchOptions())
}

// estimateDelta serves -delta auto.
func estimateDelta(ctx context.Context, model *seq2seq.Model, sources [][]int) (alpha, delta float64, err error) {
	estimate, err := estimateAlpha(ctx, model, sources, func(int64) {})
	return estimate.Alpha, debias.AutoDelta(estimate), err
}

func newEstimateReport(e smoothing.Estimate) estimateReport {
	r := estimateReport{Alpha: e.Alpha, Low: e.Low, High: e.High, Delta: debias.AutoDelta(e), Vocab: e.Vocab, Rows: e.Rows}
	if r.Delta > 0 {
		r.Penalty, r.MaxLength = smoothing.Scheme{Alpha: e.Alpha}.Penalty(e.Vocab), new(smoothing.MaxLength(e.Alpha, e.Vocab))
	}
	return r
}

func (r estimateReport) print(e *env) error {
	w := tabwriter.NewWriter(e.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "alpha\t%.3f\tthe middle half of %d rows gave %.3f to %.3f\n", r.Alpha, r.Rows, r.Low, r.High)
	if r.MaxLength == nil {
		fmt.Fprint(w, "delta\t0\tthe model shows no smoothing\npenalty\t0\t\nlength bound\tnone\t\n")
		return w.Flush()
	}
	fmt.Fprintf(w, "delta\t%.3g\t%.2g/V, with V = %d\n", r.Delta, r.Delta*float64(r.Vocab), r.Vocab)
	fmt.Fprintf(w, "penalty\t%.3f\tadded to the log-probability of each token\n", r.Penalty)
	fmt.Fprintf(w, "length bound\t%.0f\ttokens; a longer output is less likely than the empty one\n", *r.MaxLength)
	return w.Flush()
}
