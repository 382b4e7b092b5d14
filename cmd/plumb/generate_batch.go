package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/seq2seq"
)

const (
	maxBatch      = 4096
	maxStepLogits = 1 << 29 // batch × width × V, which take 2 GiB

	// Without -batch, a batch has about this many hypotheses, which is enough to
	// share the cost of reading the weights, and at most this many source tokens,
	// which bounds its memory.
	usualBatchRows   = 64
	usualBatchTokens = 2048

	batchesPerWindow = 8
	estimateInputs   = 8 // what -delta auto looks at
)

// A generator runs a model over a file of inputs.
type generator struct {
	env       *env
	model     *seq2seq.Model
	options   beam.Options
	delta     float64 // final by the first search
	autoDelta bool
	json      bool
	batch     int // inputs a search; 0 chooses by width and length
	window    int // the most lines that are sorted together; 0 chooses

	// search is set by featureFlags.apply.
	search func(ctx context.Context, inputs []input) ([]beam.Result, error)
	// print is called in the order of the file, with a zero Result for an empty line.
	print func(in input, result beam.Result) error

	bar             *progressBar
	outputs, cutOff int // all, and those that reached the length limit
}

func newGenerator(e *env, model *seq2seq.Model) *generator {
	g := &generator{env: e, model: model, options: model.SearchOptions()}
	g.print = g.printResult
	return g
}

// run works through the file a window at a time. Only whole windows are sure to
// be printed, so they start at one batch and double: output begins at once, and
// an interrupt costs little of what was done.
func (g *generator) run(ctx context.Context, reader *inputReader) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var total int64
	if isTerminal(g.env.stderr) {
		total = reader.count(ctx)
	}
	g.bar = g.env.progress("generating", total)
	go reader.read(ctx)

	largest := cmp.Or(g.window, batchesPerWindow*g.batchSize())
	for size := min(g.batchSize(), largest); ; size = min(2*size, largest) {
		atLeast := 0
		if g.autoDelta {
			atLeast = estimateInputs
		}
		window, more, readErr := reader.take(ctx, size, atLeast)
		if err := cmp.Or(g.runWindow(ctx, window), readErr); err != nil {
			return err
		}
		if !more {
			break
		}
	}
	if g.cutOff > 0 {
		g.env.warnf("%d of %d outputs reached the limit of %d tokens (-max-len allows more)", g.cutOff, g.outputs, g.options.MaxLen)
	}
	return nil
}

// runWindow prints each result as soon as all before it are printed.
func (g *generator) runWindow(ctx context.Context, window []input) error {
	work := slices.DeleteFunc(slices.Clone(window), func(in input) bool { return in.source == nil })
	g.bar.add(int64(len(window) - len(work)))
	if g.autoDelta && len(work) > 0 {
		if err := g.chooseDelta(ctx, work[:min(len(work), estimateInputs)]); err != nil {
			return err
		}
	}
	results := map[int]beam.Result{} // by line
	batches := g.batches(work)
	for _, in := range window {
		if _, done := results[in.line]; !done && in.source != nil {
			batch := batches[in.line]
			found, err := g.search(ctx, batch)
			if err != nil && len(batch) > 1 && ctx.Err() == nil {
				// One by one, the inputs before the bad one are kept, and the error has its line.
				for i := range batch {
					batches[batch[i].line] = batch[i : i+1]
				}
				batch = batches[in.line]
				found, err = g.search(ctx, batch)
			}
			if err != nil {
				return fmt.Errorf("line %d: %w", in.line, err)
			}
			for i, searched := range batch {
				results[searched.line] = found[i]
			}
			g.bar.add(int64(len(batch)))
		}
		result := results[in.line]
		g.noteLimits(in, result)
		if err := g.print(in, result); err != nil {
			return err
		}
	}
	return nil
}

// noteLimits counts an output that the length limit ended, if only by forcing
// its end token, and warns of one that the limit on calls did.
func (g *generator) noteLimits(in input, result beam.Result) {
	if len(result.Hypotheses) == 0 {
		return
	}
	g.outputs++
	if best := result.Hypotheses[0]; len(best.Tokens) == g.options.MaxLen && (!best.Finished || g.options.ForceEOS) {
		g.cutOff++
	}
	if result.Reason == beam.OutOfCalls {
		g.env.warnf("line %d: the output is only the best found in %d calls (-max-calls allows more)", in.line, result.Steps)
	}
}

// rowsPerInput is the width, or the number of samples.
func (g *generator) rowsPerInput() int { return max(1, g.options.Width, g.options.NBest) }

func (g *generator) batchSize() int {
	return cmp.Or(g.batch, max(1, usualBatchRows/g.rowsPerInput()))
}

// batches groups inputs of like length, which tend to finish together. It
// returns the batch of each line.
func (g *generator) batches(inputs []input) map[int][]input {
	slices.SortStableFunc(inputs, func(a, b input) int { return len(a.source) - len(b.source) })
	batches := map[int][]input{}
	for len(inputs) > 0 {
		n := min(len(inputs), g.batchSize())
		for g.batch == 0 && n > 1 && n*len(inputs[n-1].source) > usualBatchTokens {
			n--
		}
		for _, in := range inputs[:n] {
			batches[in.line] = inputs[:n]
		}
		inputs = inputs[n:]
	}
	return batches
}

func sourcesOf(inputs []input) [][]int {
	sources := make([][]int, len(inputs))
	for i, in := range inputs {
		sources[i] = in.source
	}
	return sources
}

func (g *generator) chooseDelta(ctx context.Context, inputs []input) error {
	alpha, delta, err := estimateDelta(ctx, g.model, sourcesOf(inputs))
	if err != nil {
		return fmt.Errorf("-delta auto: %w", err)
	}
	g.delta, g.autoDelta = delta, false
	g.env.logf("%s: alpha is about %.2g, so delta is %.3g", g.env.title(), alpha, delta)
	return nil
}
