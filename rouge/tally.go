package rouge

import "math"

// An overlap says how many units of a metric two texts share, and how many each has.
type overlap struct{ hits, candidate, reference float64 }

func overlapOf[T int | int64](hits, candidate, reference T) overlap {
	return overlap{float64(hits), float64(candidate), float64(reference)}
}

func (o overlap) plus(p overlap) overlap {
	return overlap{o.hits + p.hits, o.candidate + p.candidate, o.reference + p.reference}
}

// A tally holds, for each metric, the overlap with the references so far.
type tally struct {
	references int
	overlaps   [metricCount]overlap
}

// combine adds to t the overlap of metric m with the next reference.
func (s *Scorer) combine(t *tally, m Metric, o overlap) {
	kept := &t.overlaps[m.index()]
	switch {
	case s.opts.Combine == Pool:
		*kept = kept.plus(s.reweigh(m, o))
	case t.references == 0 || s.merit(m, o) > s.merit(m, *kept):
		*kept = o
	}
}

// reweigh applies RougeW's weight to the reference a second time, as Perl does
// after it has chosen a reference and before it pools them.
func (s *Scorer) reweigh(m Metric, o overlap) overlap {
	if m == RougeW && s.opts.Profile == Perl {
		o.reference = math.Pow(o.reference, s.opts.Weight)
	}
	return o
}

// merit returns the figure by which the best reference is chosen.
func (s *Scorer) merit(m Metric, o overlap) float64 {
	if s.opts.Combine == BestF {
		return s.scoreOf(m, s.reweigh(m, o)).F
	}
	recall := ratio(o.hits, o.reference)
	if s.opts.Profile == Perl && m != RougeLsum && m != RougeW {
		return round5(recall)
	}
	return recall
}

// result returns the score of metric m against all the references in t.
func (s *Scorer) result(t *tally, m Metric) Score {
	o := t.overlaps[m.index()]
	if s.opts.Combine != Pool {
		o = s.reweigh(m, o)
	}
	return s.scoreOf(m, o)
}

func (s *Scorer) finish(dst *Scores, t *tally) {
	for m := range s.opts.Metrics.each() {
		*dst.field(m) = s.result(t, m)
	}
}

func (s *Scorer) scoreOf(m Metric, o overlap) Score {
	if o.hits == 0 {
		return Score{}
	}
	p, r := o.hits/o.candidate, o.hits/o.reference
	if m == RougeW {
		p, r = math.Pow(p, 1/s.opts.Weight), math.Pow(r, 1/s.opts.Weight)
	}
	if s.opts.Profile != Perl {
		return Score{p, r, 2 * p * r / (p + r)}
	}
	p, r = round5(p), round5(r)
	return Score{p, r, round5(ratio(2*p*r, p+r))}
}

func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

// round5 returns what printing x with five decimals and reading it back would.
func round5(x float64) float64 {
	scaled := float64(x * 1e5)
	whole := math.RoundToEven(scaled)
	if math.Abs(scaled-whole) == 0.5 {
		// The product may be a tie only because it was rounded. What that rounding lost then decides.
		if lost := math.FMA(x, 1e5, -scaled); lost != 0 {
			whole = scaled + math.Copysign(0.5, lost)
		}
	}
	return whole / 1e5
}
