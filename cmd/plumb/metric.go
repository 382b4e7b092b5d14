package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/plumb/plumb/internal/compute/bootstrap"
)

// What follows the flags of rouge and bleu, and what their help says about it.
const (
	metricArgs      = "PAIRS.jsonl\nCANDIDATES REFERENCES..."
	metricInputHelp = `One file holds JSON records with "candidate", and "reference" or a list of
"references". Several files are read in step, a line or a record at a time: the
candidates, then a file for each set of references.`
)

// A metricRun holds what rouge and bleu have in common: their input, and what to
// report besides the total.
type metricRun struct {
	env   *env
	input *pairInput

	json     *bool
	each     bool
	interval bool
	resample bootstrap.Options
}

// newMetricRun declares the flags that both commands have.
func newMetricRun(e *env) *metricRun {
	r := &metricRun{env: e, input: newPairInput(e), json: e.jsonFlag()}
	e.flags.BoolVar(&r.each, "each", false, "print a line for each pair, and no total")
	e.flags.BoolVar(&r.interval, "interval", false, "add a bootstrap confidence interval")
	e.flags.IntVar(&r.resample.Resamples, "resamples", 1000, "how often -interval and -baseline resample")
	e.flags.Float64Var(&r.resample.Confidence, "confidence", 0.95, "the `level` of the intervals of -interval and -baseline")
	e.flags.Uint64Var(&r.resample.Seed, "seed", 0, "the seed of the draws of -interval and -baseline")
	return r
}

func (r *metricRun) parse(args []string) error {
	files, err := r.env.parse(args)
	if err != nil {
		return err
	}
	r.input.paths = orStdin(files)
	if r.each && r.resamples() {
		return usagef("-each prints no total, so it cannot go with -interval or -baseline")
	}
	for _, name := range []string{"resamples", "confidence", "seed"} {
		if r.env.isSet(name) && !r.resamples() {
			return usagef("-%s has no effect without -interval or -baseline", name)
		}
	}
	if r.resample, err = r.resample.Resolve(); err != nil {
		return usageError{err}
	}
	return nil
}

func (r *metricRun) compares() bool { return r.input.baseline != "" }

// resamples reports whether each pair's figures must be kept.
func (r *metricRun) resamples() bool { return r.interval || r.compares() }

// sign adds the settings of the resampling, if any, to a metric's signature.
func (r *metricRun) sign(signature string) string {
	if !r.resamples() {
		return signature
	}
	return fmt.Sprintf("%s|bs:%d|confidence:%v|seed:%d", signature, r.resample.Resamples, r.resample.Confidence, r.resample.Seed)
}

// level returns the confidence as people say it.
func (r *metricRun) level() string { return fmt.Sprintf("%.6g%%", 100*r.resample.Confidence) }

// scorePairs reads the input, and calls use with each pair and the figures of its
// candidate and, in a comparison, of its baseline.
func scorePairs[T any](ctx context.Context, r *metricRun,
	score func(candidate string, references ...string) T,
	use func(p textPair, system, baseline T) error,
) error {
	// Smaller pairs take milliseconds at most, and are not worth a goroutine.
	const slowBytes = 8 << 10
	bar, empty := r.env.progress("scoring", 0), true
	for p, err := range r.input.pairs(ctx) {
		if err != nil {
			return err
		}
		var system, baseline T
		work := func() error {
			system = score(p.candidate, p.references...)
			if r.compares() {
				baseline = score(p.baseline, p.references...)
			}
			return nil
		}
		if p.bytes() < slowBytes {
			err = work()
		} else {
			err = unlessInterrupted(ctx, work)
		}
		if err != nil {
			return err
		}
		if err := use(p, system, baseline); err != nil {
			return err
		}
		bar.add(1)
		empty = false
	}
	r.env.endProgress()
	if empty {
		return errors.New("nothing to score: the input is empty")
	}
	return nil
}

// unlessInterrupted runs work that cannot be called off, but stops waiting for it
// when ctx ends. After that error, the caller must not touch what work writes.
func unlessInterrupted(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// memberNamed returns the member of an enumeration whose name a flag gave.
func memberNamed[T fmt.Stringer](flagName, value string, members ...T) (T, error) {
	var names []string
	for _, member := range members {
		if strings.EqualFold(value, member.String()) {
			return member, nil
		}
		names = append(names, member.String())
	}
	return members[0], usagef("-%s %q: want one of %s", flagName, value, strings.Join(names, ", "))
}

// printColumns prints rows with their cells aligned, and then a blank line.
func printColumns(w io.Writer, rows [][]string) {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	fmt.Fprintln(table)
	_ = table.Flush()
}

func formatBounded(mid, low, high float64) string {
	return fmt.Sprintf("%.2f (%.2f to %.2f)", mid, low, high)
}

// comparisonRow has a metric's two scores, their difference with its interval, and p.
func comparisonRow(metric string, baseline, system, low, high, p float64) []string {
	return []string{
		metric, fmt.Sprintf("%.2f", baseline), fmt.Sprintf("%.2f", system),
		fmt.Sprintf("%+.2f (%+.2f to %+.2f)", system-baseline, low, high), fmt.Sprintf("%.3g", p),
	}
}

func (r *metricRun) comparisonHeader(metric string) []string {
	return []string{metric, "baseline", "system", "difference (" + r.level() + ")", "p"}
}

// A symptom counts how many of some things show a sign of a mistake.
type symptom struct{ found, of int64 }

func (s *symptom) observe(found bool) {
	s.of++
	if found {
		s.found++
	}
}

func (s symptom) percent() float64 { return 100 * float64(s.found) / float64(max(s.of, 1)) }

// withoutPackageName unwraps an error of rouge or bleu, since the command's
// messages already start with that name.
func withoutPackageName(err error) error { return cmp.Or(errors.Unwrap(err), err) }
