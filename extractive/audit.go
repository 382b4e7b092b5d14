package extractive

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/plumb/plumb/internal/compute/bootstrap"
	"github.com/plumb/plumb/rouge"
	"github.com/plumb/plumb/shuffle"
)

// An Interval is the 95% bootstrap interval of a mean over documents, Mid.
type Interval struct {
	Low  float64 `json:"low"`
	Mid  float64 `json:"mid"`
	High float64 `json:"high"`
}

// An AuditReport says how far a summarizer leans on position. Scores and shares
// are fractions. The parts that need references are nil if no sample has one.
type AuditReport struct {
	Documents  int `json:"documents"`  // those that have a sentence
	References int `json:"references"` // those of them that also have a reference
	// Trials has an entry for each perturbation, in the order of [shuffle.All].
	Trials []Trial `json:"trials"`
	// Positions is the share of the policy's picks at each of the first 30
	// places, then the share at all later ones. OraclePositions is the oracle's.
	Positions       []float64 `json:"positions"`
	OraclePositions []float64 `json:"oracle_positions,omitempty"`
	// PositionIntervals and OraclePositionIntervals are those shares with their intervals.
	PositionIntervals       []Interval `json:"position_intervals"`
	OraclePositionIntervals []Interval `json:"oracle_position_intervals,omitempty"`
	// Strata are the early, median and late documents: see [Stratify].
	Strata []Stratum `json:"strata,omitempty"`
}

// A Trial is how a policy fares under one perturbation.
type Trial struct {
	Perturbation shuffle.Perturbation `json:"perturbation"`
	// LeadOverlap is the share of a summary that is in the first three places.
	LeadOverlap Interval `json:"lead_overlap"`
	// Moved is the share of a summary that the policy does not pick from the
	// unperturbed document. It is 0 for a policy that ignores order.
	Moved   Interval `json:"moved"`
	Quality *Quality `json:"quality,omitempty"`
	// Cost is the Mean of the unperturbed documents' Quality less this one's, paired by document.
	Cost *Interval `json:"cost,omitempty"`

	// Written is how many sentences of a [System]'s text were to be traced, and
	// Unmatched how many of them match nothing in their document.
	Written   int `json:"written,omitempty"`
	Unmatched int `json:"unmatched,omitempty"`
	// Unplaced is how many of a System's answers are empty or match nothing. They
	// count in Quality, and are left out of LeadOverlap and Moved.
	Unplaced int `json:"unplaced,omitempty"`
}

// Quality is the ROUGE F of a policy on a set of documents.
type Quality struct {
	Rouge1    Interval `json:"rouge1"`
	Rouge2    Interval `json:"rouge2"`
	RougeLsum Interval `json:"rougeLsum"`
	Mean      Interval `json:"mean"` // of the three
	Lead      Interval `json:"lead"` // the Mean of [Lead] on the same documents
	Gain      Interval `json:"gain"` // Mean less Lead, paired by document
}

// A Stratum is how a policy fares on one of the [Strata].
type Stratum struct {
	Name      string   `json:"name"` // "early", "median" or "late"
	Documents int      `json:"documents"`
	Quality   Quality  `json:"quality"`
	Oracle    Interval `json:"oracle"` // the Mean of the [Oracle]
}

const (
	auditPlaces = 30
	stratumSize = 100
)

// Audit measures the lead bias of p. It runs every perturbation, so
// opts.Perturbation is not used. Samples need no references: the figures that do
// are taken over those that have one. Empty documents are left out.
func Audit(ctx context.Context, p Policy, samples []Sample, opts EvalOptions) (*AuditReport, error) {
	a := newAuditor(samples, opts)
	return a.audit(ctx, func(perturbation shuffle.Perturbation) (outcome, error) {
		e, err := Evaluate(ctx, p, a.samples, a.optionsFor(perturbation))
		return outcome{Evaluation: e, placed: upTo(len(a.samples))}, err
	})
}

type auditor struct {
	opts       EvalOptions
	samples    []Sample // those that have a sentence
	origins    []int    // where the caller had each of them
	referenced []int    // indices of the samples that have a reference
	done       int      // summaries, over all evaluations
	err        error    // from estimates
}

// An outcome is what the summarizer under audit did under one perturbation.
type outcome struct {
	*Evaluation
	placed             []int // indices of the samples that count for position
	written, unmatched int
}

func newAuditor(samples []Sample, opts EvalOptions) *auditor {
	a := &auditor{opts: opts}
	for i, s := range samples {
		if len(s.Document.Sentences) == 0 {
			continue
		}
		if strings.TrimSpace(s.Reference) != "" {
			a.referenced = append(a.referenced, len(a.samples))
		}
		a.samples, a.origins = append(a.samples, s), append(a.origins, i)
	}
	return a
}

func (a *auditor) audit(ctx context.Context, run func(shuffle.Perturbation) (outcome, error)) (*AuditReport, error) {
	report := &AuditReport{Documents: len(a.samples), References: len(a.referenced)}
	var original, originalLead *Evaluation
	for _, perturbation := range shuffle.All() {
		o, err := run(perturbation)
		if err != nil {
			return nil, err
		}
		lead, err := Evaluate(ctx, Lead{}, a.samples, a.optionsFor(perturbation))
		if err != nil {
			return nil, err
		}
		if perturbation == shuffle.Original {
			original, originalLead = o.Evaluation, lead
		}
		report.Trials = append(report.Trials, a.trial(perturbation, o, lead, original))
	}
	report.Positions, report.PositionIntervals = a.positions(original)

	if len(a.referenced) > 0 {
		referenced := subset(a.samples, a.referenced)
		oracle, err := Evaluate(ctx, Oracle{}, referenced, a.optionsFor(shuffle.Original))
		if err != nil {
			return nil, err
		}
		report.OraclePositions, report.OraclePositionIntervals = a.positions(oracle)
		strata, err := stratify(ctx, referenced, stratumSize, scorerFor(a.opts.Unicode))
		if err != nil {
			return nil, err
		}
		report.Strata = a.strata(strata, original, originalLead, oracle)
	}
	if a.err != nil {
		return nil, a.err
	}
	return report, nil
}

func (a *auditor) optionsFor(perturbation shuffle.Perturbation) EvalOptions {
	opts := a.opts
	opts.Perturbation = perturbation
	if a.opts.Progress != nil {
		total := 2*len(shuffle.All())*len(a.samples) + len(a.referenced)
		opts.Progress = func(int, int) {
			a.done++
			a.opts.Progress(a.done, total)
		}
	}
	return opts
}

func (a *auditor) trial(perturbation shuffle.Perturbation, o outcome, lead, original *Evaluation) Trial {
	e := o.Evaluation
	overlap, moved := make([]float64, len(e.Picks)), make([]float64, len(e.Picks))
	for i, picks := range e.Picks {
		for _, place := range picks {
			if place < leadSize {
				overlap[i] += 1 / float64(len(picks))
			}
			// Wording is compared, so that taking the twin of a repeated sentence is no move.
			sentences, source := a.samples[i].Document.Sentences, e.orders[i][place]
			same := func(j int) bool { return sentences[j].Text == sentences[source].Text }
			if source == shuffle.Foreign || !slices.ContainsFunc(original.Picks[i], same) {
				moved[i] += 1 / float64(len(picks))
			}
		}
	}
	t := Trial{
		Perturbation: perturbation,
		LeadOverlap:  a.estimate(subset(overlap, o.placed)),
		Moved:        a.estimate(subset(moved, o.placed)),
		Written:      o.written, Unmatched: o.unmatched, Unplaced: len(e.Picks) - len(o.placed),
	}
	if len(a.referenced) > 0 {
		t.Quality = new(a.quality(e, lead, a.referenced))
		costs := original.Rewards()
		floats.Sub(costs, e.Rewards())
		t.Cost = new(a.estimate(subset(costs, a.referenced)))
	}
	return t
}

// strata takes indices into the referenced samples, which are those that oracle covers.
func (a *auditor) strata(s Strata, e, lead, oracle *Evaluation) []Stratum {
	if len(s.Early) == 0 {
		return nil
	}
	stratum := func(name string, members []int) Stratum {
		return Stratum{
			Name:      name,
			Documents: len(members),
			Quality:   a.quality(e, lead, subset(a.referenced, members)),
			Oracle:    a.estimate(subset(oracle.Rewards(), members)),
		}
	}
	return []Stratum{stratum("early", s.Early), stratum("median", s.Median), stratum("late", s.Late)}
}

func (a *auditor) quality(e, lead *Evaluation, members []int) Quality {
	estimate := func(figure func(rouge.Scores) float64) Interval { return a.estimate(subset(e.each(figure), members)) }
	rewards, leadRewards := subset(e.Rewards(), members), subset(lead.Rewards(), members)
	return Quality{
		Rouge1:    estimate(func(s rouge.Scores) float64 { return s.Rouge1.F }),
		Rouge2:    estimate(func(s rouge.Scores) float64 { return s.Rouge2.F }),
		RougeLsum: estimate(func(s rouge.Scores) float64 { return s.RougeLsum.F }),
		Mean:      a.estimate(rewards),
		Lead:      a.estimate(leadRewards),
		Gain:      a.estimate(floats.SubTo(make([]float64, len(members)), rewards, leadRewards)),
	}
}

func (a *auditor) estimate(values []float64) Interval {
	e, err := bootstrap.Mean(values, bootstrap.Options{Seed: a.opts.Seed})
	a.err = errors.Join(a.err, err)
	return Interval{Low: e.Low, Mid: e.Value, High: e.High}
}

// positions returns the share of all picks at each place. Documents are resampled, and not picks.
func (a *auditor) positions(e *Evaluation) (shares []float64, intervals []Interval) {
	const width = auditPlaces + 1
	toShares := func(counts []float64) { floats.Scale(1/math.Max(floats.Sum(counts), 1), counts) }
	shares, counts := make([]float64, width), make([]float64, len(e.Picks)*width)
	for i, picks := range e.Picks {
		for _, place := range picks {
			shares[min(place, auditPlaces)]++
			counts[i*width+min(place, auditPlaces)]++
		}
	}
	toShares(shares)

	opts, err := bootstrap.Options{Seed: a.opts.Seed}.Resolve(len(e.Picks))
	a.err = errors.Join(a.err, err)
	var resampled [width][]float64
	bootstrap.Sums(counts, width, opts, bootstrap.PCG, func(sums []float64) {
		toShares(sums)
		for place, share := range sums {
			resampled[place] = append(resampled[place], share)
		}
	})
	for place, share := range shares {
		estimate := bootstrap.Summarize(share, resampled[place], opts.Confidence)
		intervals = append(intervals, Interval{Low: estimate.Low, Mid: share, High: estimate.High})
	}
	return shares, intervals
}

func subset[T any](all []T, indices []int) []T {
	out := make([]T, len(indices))
	for i, index := range indices {
		out[i] = all[index]
	}
	return out
}
