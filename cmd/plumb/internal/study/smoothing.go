// Package study has the commands that repeat the papers' experiments. The
// experiments themselves are in the packages below it.
package study

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/plumb/plumb/bleu"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/model"
	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
	"github.com/plumb/plumb/cmd/plumb/internal/study/smoothing"
)

// Smoothing is plumb study smoothing.
var Smoothing = cli.Command{
	Name:    "study smoothing",
	Args:    "SOURCES REFERENCES [VALID-SOURCES VALID-REFERENCES]",
	Summary: "run the label-smoothing paper's experiments on a checkpoint",
	Help: `Searches each line at each width and delta, and writes the paper's tables and
figures, a reliability diagram and every output to a folder. With validation text
it also tunes a length penalty, a word reward and minimum Bayes risk, with the
rectifier and without, and names the best. Repeat the command to resume, or to add
lines, widths or deltas.

  plumb study smoothing -model smoothed -no-ls unsmoothed -out results test.en test.de val.en val.de`,
	Run: runStudySmoothing,
}

func runStudySmoothing(ctx context.Context, e *cli.Env, args []string) error {
	c := smoothing.Config{Widths: []int{4, 25, 100, 200}, Deltas: []float64{0.1, 0.5, 1, 10, 100}}
	checkpoint := newStudyFlags(e, &c)
	unsmoothed := e.Flags.String("no-ls", "", "a `checkpoint` like -model, but trained without smoothing")
	e.Flags.Float64Var(&c.Simulate, "simulate", 0,
		"smooth an unsmoothed -model ideally by this `alpha`, and compare it with itself")
	e.Flags.BoolVar(&c.ROUGE, "rouge", false, "score by ROUGE too, for summaries")
	e.Flags.BoolVar(&c.NoExact, "no-exact", false, "leave out exact search, which takes most of a large model's time")
	e.Flags.BoolVar(&c.NoRemedies, "no-remedies", false,
		"leave out the comparison with a length penalty and the other remedies")
	e.Flags.BoolVar(&c.NoLists, "no-lists", false,
		"find only each best output: leave out calibration, exact search and the remedies")
	e.Flags.Func("widths", "a `list` of beam widths (default 4,25,100,200)", commaList(&c.Widths, strconv.Atoi))
	e.Flags.Func("deltas", "a `list` of deltas beside 0 and auto (default 0.1/V,0.5/V,1/V,10/V,100/V)",
		commaList(&c.Deltas, parseDeltaTimesV))
	files, err := e.Flags.Parse(args)
	switch {
	case err != nil:
		return err
	case len(files) != 2 && len(files) != 4:
		return cli.Usagef("want 2 files, or 4 with validation text; got %d", len(files))
	case c.Simulate > 0 && *unsmoothed != "":
		return cli.Usagef("-simulate compares the model with itself, and so excludes -no-ls")
	}
	if err := checkpoint.check(&c); err != nil {
		return err
	}
	if err := c.CheckSettings(); err != nil {
		return cli.Usage(err)
	}

	c.Test, err = readStudyPairs(ctx, e, files[:2])
	if err != nil {
		return err
	}
	c.Validation, err = readStudyPairs(ctx, e, files[2:])
	if err != nil {
		return err
	}
	c.Int8 = checkpoint.IsInt8()
	c.Model, err = checkpoint.Load(ctx)
	if err != nil {
		return err
	}
	if *unsmoothed != "" {
		c.Unsmoothed, err = checkpoint.Another(*unsmoothed).Load(ctx)
		if err != nil {
			return err
		}
	}
	c.Progress = stageProgress(e)
	tables, err := smoothing.Run(ctx, c)
	e.Log.EndProgress()
	if err != nil {
		return err
	}
	fmt.Fprint(e.Out, report.Markdown(tables...))
	e.Log.Printf("saved these tables, the figures and the outputs in %s", c.Dir)
	return nil
}

// studyFlags are those of every study of a checkpoint.
type studyFlags struct {
	*model.Flags
	tokenize *string
}

func newStudyFlags(e *cli.Env, c *smoothing.Config) studyFlags {
	e.Flags.OutputVar(&c.Dir, "out", "the `folder` for the results (required)")
	e.Flags.StringVar(&c.Prefix, "prefix", "", "`text` to put before each source")
	e.Flags.IntVar(&c.Sample, "sample", 0, "use only `n` lines, evenly spaced; 0 means all")
	return studyFlags{
		model.NewFlags(e),
		e.Flags.String("tokenize", "13a", "BLEU's tokenizer: 13a, intl, zh, char or none"),
	}
}

func (f studyFlags) check(c *smoothing.Config) (err error) {
	switch {
	case c.Dir == "":
		return cli.Usagef("-out is required")
	case c.Sample < 0:
		return cli.Usagef("the sample is %d; want a count, or 0 for all", c.Sample)
	}
	c.Tokenizer, err = cli.MemberNamed("tokenize", *f.tokenize, bleu.Tokenize13a, bleu.TokenizeIntl, bleu.TokenizeZh,
		bleu.TokenizeChar, bleu.TokenizeNone)
	return err
}

// stageProgress gives each stage a bar, and each tenth of it a line for logs.
func stageProgress(e *cli.Env) func(stage string, done, total int) {
	var bar *cli.Bar
	return func(stage string, done, total int) {
		if done == 0 {
			bar = e.Log.Progress(stage, int64(total))
		}
		bar.Set(int64(done))
		if done > 0 && 10*done/total > 10*(done-1)/total && !e.Log.IsTerminal() {
			e.Log.Printf("%s: %d of %d", stage, done, total)
		}
	}
}

func readStudyPairs(ctx context.Context, e *cli.Env, files []string) ([]smoothing.Pair, error) {
	sources, references, err := e.In.Pairs(ctx, files)
	if err == nil && len(files) > 0 && len(sources) == 0 {
		err = fmt.Errorf("%s is empty", files[0])
	}
	pairs := make([]smoothing.Pair, len(sources))
	for i := range pairs {
		pairs[i] = smoothing.Pair{Source: sources[i], Reference: references[i]}
	}
	return pairs, err
}

// commaList returns a flag's function that replaces dst with a list separated by commas.
func commaList[T any](dst *[]T, parse func(string) (T, error)) func(string) error {
	return func(list string) error {
		*dst = nil
		for item := range strings.SplitSeq(list, ",") {
			value, err := parse(strings.TrimSpace(item))
			if err != nil {
				return err
			}
			*dst = append(*dst, value)
		}
		return nil
	}
}

func parseDeltaTimesV(text string) (float64, error) {
	d, err := model.ParseDelta(text)
	if err != nil || d.Auto || d.Fitted != nil || !d.PerVocab && d.Number != 0 {
		return 0, fmt.Errorf("%q is not a multiple of 1/V, such as 0.5/V", text)
	}
	return d.Number, nil
}
