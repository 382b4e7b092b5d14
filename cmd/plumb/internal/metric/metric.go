// Package metric has the commands that score texts against references: rouge and bleu.
package metric

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/internal/compute/bootstrap"
)

// What follows the flags of rouge and bleu, and what their help says about it.
const (
	metricArgs      = "PAIRS.jsonl|csv|tsv\nCANDIDATES REFERENCES...\n-reference REFERENCES SYSTEMS..."
	metricInputHelp = `One file holds records, as JSON or as CSV or TSV with a header, with "candidate",
and "reference" or a list of "references". Several files are read in step, a line
or a record at a time: the candidates, then a file for each set of references.

With -reference, each of the other files is a system. One table gives their
scores with intervals, and tests each against -baseline, or else the first.`
)

// A metricRun holds what rouge and bleu have in common: their input, and what to
// report besides the total.
type metricRun struct {
	env   *cli.Env
	input *pairInput

	json     *bool
	each     bool
	interval bool
	resample bootstrap.Options
	pairedBS bool // bleu's flag for SacreBLEU's test

	baselines []string
	table     bool    // a row for each entry, rather than one system in detail
	entries   []entry // what to report
}

// newMetricRun declares the flags that both commands have.
func newMetricRun(e *cli.Env) *metricRun {
	r := &metricRun{env: e, input: newPairInput(e), json: e.Flags.JSON()}
	e.Flags.InputsVar(&r.baselines, "baseline",
		"test the difference from the system whose candidates are in this `file`")
	e.Flags.BoolVar(&r.each, "each", false, "print a line for each pair, and no total")
	e.Flags.BoolVar(&r.interval, "interval", false, "add a bootstrap confidence interval")
	e.Flags.IntVar(&r.resample.Resamples, "resamples", 1000, "how often intervals and tests resample")
	e.Flags.Float64Var(&r.resample.Confidence, "confidence", 0.95, "the `level` of the intervals")
	e.Flags.Uint64Var(&r.resample.Seed, "seed", 0, "the seed of the draws of intervals and tests")
	return r
}

func (r *metricRun) parse(args []string) error {
	files, err := r.env.Flags.Parse(args)
	if err != nil {
		return err
	}
	r.arrange(cli.OrStdin(files))
	if r.each && r.resamples() {
		return cli.Usagef("-each prints no total, so it takes one system, and no -interval or -baseline")
	}
	if n := r.input.perLine; n < 1 || n > maxReferences {
		return cli.Usagef("-num-refs %d: want 1 to %d", n, maxReferences)
	}
	for _, name := range []string{"resamples", "confidence", "seed"} {
		if r.env.Flags.IsSet(name) && !r.resamples() {
			return cli.Usagef("-%s has no effect without -interval, -baseline or -reference", name)
		}
	}
	if err := r.env.Flags.RequirePositive("resamples", "confidence"); err != nil {
		return err
	}
	r.resample, err = r.resample.Resolve()
	if err != nil {
		return cli.Usage(err)
	}
	return nil
}

// resamples reports whether each pair's figures must be kept.
func (r *metricRun) resamples() bool { return r.interval || len(r.baselines) > 0 }

// sign adds the settings of the resampling, if any, to a metric's signature.
func (r *metricRun) sign(signature string) string {
	if !r.resamples() {
		return signature
	}
	if r.pairedBS {
		signature += "|test:paired-bs"
	}
	return fmt.Sprintf("%s|bs:%d|confidence:%v|seed:%d",
		signature, r.resample.Resamples, r.resample.Confidence, r.resample.Seed)
}

// level returns the confidence as people say it.
func (r *metricRun) level() string { return fmt.Sprintf("%.6g%%", 100*r.resample.Confidence) }

// A scoreFunc gives a candidate's figures.
type scoreFunc[T any] func(ctx context.Context, candidate string, references ...string) (T, error)

// scorePairs reads the input, and calls use with each pair and the figures of each system.
func scorePairs[T any](ctx context.Context, r *metricRun, score scoreFunc[T], use func(textPair, []T) error) error {
	bar := r.env.Log.Progress("scoring", 0)
	empty := true
	for p, err := range r.input.pairs(ctx) {
		if err != nil {
			return err
		}
		figures, err := scorePair(ctx, p, score)
		if err != nil {
			return err
		}
		if err := use(p, figures); err != nil {
			return err
		}
		bar.Add(1)
		empty = false
	}
	r.env.Log.EndProgress()
	if empty {
		return errors.New("nothing to score: the input is empty")
	}
	return nil
}

// scorePair returns the figures of each system.
func scorePair[T any](ctx context.Context, p textPair, score scoreFunc[T]) ([]T, error) {
	work := func() ([]T, error) {
		all := make([]T, len(p.candidates))
		for i, candidate := range p.candidates {
			figures, err := score(ctx, candidate, p.references...)
			if err != nil {
				return nil, p.row[i].errorf("%w", err)
			}
			all[i] = figures
		}
		return all, nil
	}
	// Smaller pairs take milliseconds at most, and are not worth a goroutine.
	const slowBytes = 8 << 10
	if p.bytes() < slowBytes {
		return work()
	}
	return unlessInterrupted(ctx, work)
}

// unlessInterrupted runs work that cannot be called off, but stops waiting for it when ctx ends.
func unlessInterrupted[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}

// withoutPackageName unwraps an error of rouge or bleu, since the command's
// messages already start with that name.
func withoutPackageName(err error) error { return cmp.Or(errors.Unwrap(err), err) }
