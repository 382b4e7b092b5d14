package generate

import (
	"context"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/model"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/smoothing"
)

const estimateInputs, maxEstimateInputs = 8, 256

// Estimate is plumb estimate.
var Estimate = cli.Command{
	Name:    "estimate",
	Args:    "[FILE]",
	Summary: "read a model's label smoothing from its output, and choose delta",
	Help: `Decodes the first few inputs, and estimates from the model's own
probabilities the alpha that it was trained with. It needs no references. It prints
the setting that 'plumb generate -delta auto' would use, which is 0 for an unsmoothed
model, and what such smoothing does: the penalty on each token's log-probability,
and the length beyond which the empty output always wins.

  plumb estimate -model google-t5/t5-small -to de sample.en`,
	Run: runEstimate,
}

// An estimateReport is what plumb estimate prints.
type estimateReport struct {
	Alpha     float64        `json:"alpha"`
	Low       float64        `json:"alpha_low"`
	High      float64        `json:"alpha_high"`
	Delta     float64        `json:"delta"` // the setting's, for a search
	Setting   debias.Setting `json:"setting"`
	Penalty   float64        `json:"penalty"`
	MaxLength *float64       `json:"max_length"` // null for an unsmoothed model
	Vocab     int            `json:"vocab"`
	Rows      int            `json:"rows"`
}

func runEstimate(ctx context.Context, e *cli.Env, args []string) error {
	checkpoint := model.NewFlags(e)
	source := model.NewSourceFlags(e)
	inputFlags := newInputFlags(e)
	asJSON := e.Flags.JSON()
	inputs := e.Flags.Int("inputs", estimateInputs, "read at most `n` inputs")
	files, err := e.Flags.Parse(args)
	if err != nil {
		return err
	}
	if *inputs < 1 || *inputs > maxEstimateInputs {
		return cli.Usagef("-inputs is %d; want 1 to %d", *inputs, maxEstimateInputs)
	}
	in, err := inputFlags.open(ctx, files)
	if err != nil {
		return err
	}
	defer in.file.Close()
	g, err := checkpoint.Open(ctx, source.Options()...)
	if err != nil {
		return err
	}
	texts, err := firstTexts(in, *inputs)
	if err != nil {
		return err
	}

	e.Log.Progress("decoding", 0).Add(0)
	setting, estimate, err := g.Fit(ctx, texts)
	e.Log.EndProgress()
	if err != nil {
		return model.InFlags(err)
	}
	report := newEstimateReport(setting, estimate)
	if *asJSON {
		return e.Out.JSON(report)
	}
	return report.print(e.Out)
}

// firstTexts reads prompts until n are not empty. Empty ones stay, so that an error's number is that of its line.
func firstTexts(in *input, n int) ([]string, error) {
	var texts []string
	found := 0
	err := in.read(func(text string, _ origin) bool {
		texts = append(texts, text)
		if text != "" {
			found++
		}
		return found < n
	})
	if err == nil && found == 0 {
		err = in.file.Errorf(0, "there is no input to estimate alpha from")
	}
	return texts, err
}

func newEstimateReport(setting debias.Setting, e smoothing.Estimate) estimateReport {
	r := estimateReport{Alpha: e.Alpha, Low: e.Low, High: e.High, Setting: setting, Vocab: e.Vocab, Rows: e.Rows}
	r.Delta, _, _ = setting.Deltas()
	if r.Delta > 0 {
		r.Penalty = smoothing.Scheme{Alpha: e.Alpha}.Penalty(e.Vocab)
		r.MaxLength = new(smoothing.MaxLength(e.Alpha, e.Vocab))
	}
	return r
}

func (r estimateReport) print(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "alpha\t%.3f\tthe middle half of %d rows gave %.3f to %.3f\n", r.Alpha, r.Rows, r.Low, r.High)
	if r.MaxLength == nil {
		fmt.Fprint(w, "delta\t0\tthe model shows no smoothing\npenalty\t0\t\nlength bound\tnone\t\n")
		return w.Flush()
	}
	fmt.Fprintf(w, "delta\t%.3g\t%.2g/V, with V = %d\n", r.Delta, r.Delta*float64(r.Vocab), r.Vocab)
	fmt.Fprintf(w, "penalty\t%.3f\tadded to the log-probability of each token\n", r.Penalty)
	fmt.Fprintf(w, "length bound\t%.0f\ttokens; a longer output is less likely than the empty one\n", *r.MaxLength)
	if err := w.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(out, "\nIn place of -delta auto, give -delta %v\n", r.Setting)
	return err
}
