package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/plumb/plumb/bleu"
	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
	study "github.com/plumb/plumb/cmd/plumb/internal/study/smoothing"
)

func init() {
	register(command{
		name:    "study smoothing",
		args:    "SOURCES REFERENCES [VALID-SOURCES VALID-REFERENCES]",
		summary: "run the label-smoothing paper's experiments on a checkpoint",
		help: `Searches each line at each width and delta, and writes the paper's tables and
figures, a reliability diagram and every output to a folder.
With validation text it also tunes a length
penalty, a word reward and minimum Bayes risk, with the rectifier and without, and
names the best. Repeat the command to resume, or to add lines, widths or deltas.

  plumb study smoothing -model smoothed -no-ls unsmoothed -out results test.en test.de val.en val.de`,
		run: runStudySmoothing,
	})
}

func runStudySmoothing(ctx context.Context, e *env, args []string) error {
	c := study.Config{Widths: []int{4, 25, 100, 200}, Deltas: []float64{0.1, 0.5, 1, 10, 100}}
	checkpoint := e.studyFlags(&c)
	unsmoothed := e.flags.String("no-ls", "", "a `checkpoint` like -model, but trained without smoothing")
	e.flags.Float64Var(&c.Simulate, "simulate", 0, "smooth an unsmoothed -model ideally by this `alpha`, and compare it with itself")
	e.flags.BoolVar(&c.ROUGE, "rouge", false, "score by ROUGE too, for summaries")
	e.flags.BoolVar(&c.NoExact, "no-exact", false, "leave out exact search, which takes most of a large model's time")
	e.flags.BoolVar(&c.NoRemedies, "no-remedies", false, "leave out the comparison with a length penalty and the other remedies")
	e.flags.BoolVar(&c.NoLists, "no-lists", false, "find only each best output: leave out Table 2, exact search and the remedies")
	e.flags.Func("widths", "a `list` of beam widths (default 4,25,100,200)", commaList(&c.Widths, strconv.Atoi))
	e.flags.Func("deltas", "a `list` of deltas beside 0 and auto (default 0.1/V,0.5/V,1/V,10/V,100/V)", commaList(&c.Deltas, parseDeltaTimesV))
	files, err := e.parse(args)
	switch {
	case err != nil:
		return err
	case len(files) != 2 && len(files) != 4:
		return usagef("want 2 files, or 4 with validation text; got %d", len(files))
	case c.Simulate > 0 && *unsmoothed != "":
		return usagef("-simulate compares the model with itself, and so excludes -no-ls")
	}
	if err := checkpoint.check(&c); err != nil {
		return err
	}
	if err := c.CheckSettings(); err != nil {
		return usageError{err}
	}

	if c.Test, err = e.readStudyPairs(ctx, files[:2]); err != nil {
		return err
	}
	if c.Validation, err = e.readStudyPairs(ctx, files[2:]); err != nil {
		return err
	}
	if c.Model, err = checkpoint.load(ctx, e); err != nil {
		return err
	}
	if *unsmoothed != "" {
		if c.Unsmoothed, err = e.loadModel(ctx, *unsmoothed, checkpoint.precision); err != nil {
			return err
		}
	}
	c.Progress = e.stageProgress()
	tables, err := study.Run(ctx, c)
	e.endProgress()
	if err != nil {
		return err
	}
	fmt.Fprint(e.stdout, report.Markdown(tables...))
	e.logf("saved these tables, the figures and the outputs in %s", c.Dir)
	return nil
}

// studyFlags are those of every study of a checkpoint.
type studyFlags struct {
	*modelFlags
	tokenize *string
}

func (e *env) studyFlags(c *study.Config) studyFlags {
	e.flags.StringVar(&c.Dir, "out", "", "the `folder` for the results (required)")
	e.flags.StringVar(&c.Prefix, "prefix", "", "`text` to put before each source")
	e.flags.IntVar(&c.Sample, "sample", 0, "use only `n` lines, evenly spaced; 0 means all")
	return studyFlags{e.modelFlags(), e.flags.String("tokenize", "13a", "BLEU's tokenizer: 13a, intl, zh, char or none")}
}

func (f studyFlags) check(c *study.Config) (err error) {
	switch {
	case c.Dir == "":
		return usagef("-out is required")
	case c.Sample < 0:
		return usagef("the sample is %d; want a count, or 0 for all", c.Sample)
	}
	c.Tokenizer, err = memberNamed("tokenize", *f.tokenize, bleu.Tokenize13a, bleu.TokenizeIntl, bleu.TokenizeZh, bleu.TokenizeChar, bleu.TokenizeNone)
	return err
}

// stageProgress gives each stage a bar, and each tenth of it a line for logs.
func (e *env) stageProgress() func(stage string, done, total int) {
	var bar *progressBar
	return func(stage string, done, total int) {
		if done == 0 {
			bar = e.progress(stage, int64(total))
		}
		bar.set(int64(done))
		if done > 0 && 10*done/total > 10*(done-1)/total && !isTerminal(e.stderr) {
			e.logf("%s: %d of %d", stage, done, total)
		}
	}
}

func (e *env) readStudyPairs(ctx context.Context, files []string) ([]study.Pair, error) {
	sources, references, err := e.readPairs(ctx, files)
	if err == nil && len(files) > 0 && len(sources) == 0 {
		err = fmt.Errorf("%s is empty", files[0])
	}
	pairs := make([]study.Pair, len(sources))
	for i := range pairs {
		pairs[i] = study.Pair{Source: sources[i], Reference: references[i]}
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
	d, err := parseDelta(text)
	if err != nil || d.auto || !d.perVocab && d.number != 0 {
		return 0, fmt.Errorf("%q is not a multiple of 1/V, such as 0.5/V", text)
	}
	return d.number, nil
}
