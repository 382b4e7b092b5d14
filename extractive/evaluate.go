package extractive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/plumb/plumb/internal/relay"
	"github.com/plumb/plumb/rouge"
	"github.com/plumb/plumb/shuffle"
)

// leadSize is how many sentences make the lead.
const leadSize = 3

// EvalOptions set up [Evaluate] and [Audit]. The zero value scores summaries of
// three sentences of the unperturbed documents, as the papers do.
type EvalOptions struct {
	Summary      Options
	Perturbation shuffle.Perturbation
	// Seed and a sample's index fix how it is perturbed, whatever the policy and the number of workers.
	Seed uint64
	// Unicode scores with ROUGE's Unicode profile, for text that is not English.
	// The default is the Perl profile with stemming, which reads only ASCII.
	Unicode bool
	// Workers is how many goroutines call the policy. 0 means GOMAXPROCS.
	Workers int
	// Progress, if set, is called as work is finished, by one goroutine at a time.
	Progress func(done, total int)
}

func (o EvalOptions) validate() error {
	if o.Workers < 0 {
		return fmt.Errorf("extractive: %d workers: want 0 or more", o.Workers)
	}
	_, err := o.Perturbation.MarshalText()
	return cmp.Or(err, o.Summary.validate())
}

// An Evaluation is what a policy did with each of a set of samples.
type Evaluation struct {
	Picks  [][]int        // places in the document as the policy saw it
	Scores []rouge.Scores // zero for a sample without a reference
	orders []shuffle.Order
}

// Evaluate perturbs each sample, summarizes it with p and scores the summary
// against the reference. An inserted sentence comes from another of the samples.
func Evaluate(ctx context.Context, p Policy, samples []Sample, opts EvalOptions) (*Evaluation, error) {
	return evaluate(ctx, samples, opts, func(ctx context.Context, _ int, s Sample) (Summary, error) {
		return Summarize(ctx, withReference(p, s.Reference, opts.Unicode), s.Document, opts.Summary)
	})
}

var errNoDocuments = errors.New("extractive: no documents to evaluate")

// evaluate gives summarize each sample as it is once perturbed, with its index.
func evaluate(
	ctx context.Context, samples []Sample, opts EvalOptions, summarize func(context.Context, int, Sample) (Summary, error),
) (*Evaluation, error) {
	if err := opts.validate(); err != nil {
		return nil, err
	}
	if len(samples) == 0 {
		return nil, errNoDocuments
	}
	scorer := scorerFor(opts.Unicode)
	e := &Evaluation{
		Picks:  make([][]int, len(samples)),
		Scores: make([]rouge.Scores, len(samples)),
		orders: make([]shuffle.Order, len(samples)),
	}
	err := forEach(ctx, len(samples), opts, func(ctx context.Context, i int) error {
		sample, order := perturbSeeded(samples, i, opts.Perturbation, opts.Seed)
		summary, err := summarize(ctx, i, sample)
		if err != nil {
			return fmt.Errorf("document %d: %w", i+1, err)
		}
		e.Picks[i], e.orders[i] = summary.Indices, order
		if sample.Reference != "" {
			e.Scores[i] = scorer.Score(summary.Text, sample.Reference)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return e, nil
}

func perturbSeeded(samples []Sample, i int, p shuffle.Perturbation, seed uint64) (Sample, shuffle.Order) {
	return perturb(samples, i, p, rand.New(rand.NewPCG(seed, uint64(i))))
}

// withReference gives the reference to an oracle that has none, and returns any other policy as it is.
func withReference(p Policy, reference string, unicode bool) Policy {
	oracle, ok := p.(Oracle)
	if pointer, _ := p.(*Oracle); pointer != nil {
		oracle, ok = *pointer, true
	}
	if !ok || oracle.Reference != "" {
		return p
	}
	return Oracle{Reference: reference, Unicode: oracle.Unicode || unicode}
}

// Mean returns the mean of the scores, in which a sample without a reference counts as zero.
func (e *Evaluation) Mean() rouge.Scores {
	var total rouge.Total
	for _, s := range e.Scores {
		total.Add(s)
	}
	return total.Mean()
}

// Rewards returns, for each sample, the mean F of ROUGE-1, ROUGE-2 and summary-level ROUGE-L.
func (e *Evaluation) Rewards() []float64 {
	return e.each(func(s rouge.Scores) float64 { return (s.Rouge1.F + s.Rouge2.F + s.RougeLsum.F) / 3 })
}

func (e *Evaluation) each(figure func(rouge.Scores) float64) []float64 {
	values := make([]float64, len(e.Scores))
	for i, s := range e.Scores {
		values[i] = figure(s)
	}
	return values
}

// LeadOverlap returns the share of all picks that are among the first three
// sentences of their documents, or 0 if there are none.
func (e *Evaluation) LeadOverlap() float64 {
	lead, all := 0, 0
	for _, picks := range e.Picks {
		for _, place := range picks {
			all++
			if place < leadSize {
				lead++
			}
		}
	}
	return float64(lead) / float64(max(all, 1))
}

// forEach calls do for 0 to n-1 on the workers of opts, and stops at the first error.
func forEach(ctx context.Context, n int, opts EvalOptions, do func(ctx context.Context, i int) error) error {
	var (
		mu         sync.Mutex
		next, done int
	)
	take := func(finished bool) int {
		mu.Lock()
		defer mu.Unlock()
		if finished && opts.Progress != nil {
			done++
			opts.Progress(done, n)
		}
		next++
		return next - 1
	}
	group, ctx := errgroup.WithContext(ctx)
	work := func() error {
		for i := take(false); i < n; i = take(true) {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := do(ctx, i); err != nil {
				return err
			}
		}
		return nil
	}
	var workers relay.Relay
	for range min(n, cmp.Or(opts.Workers, runtime.GOMAXPROCS(0))) {
		group.Go(func() error {
			err := context.Canceled // after a panic, to stop the others
			workers.Run(func() { err = work() })
			return err
		})
	}
	err := group.Wait()
	workers.Repeat()
	return err
}
