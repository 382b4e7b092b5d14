package debias

import (
	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/compute/logits"
)

// A fusable is a rectified Scorer that a search can take apart, so as to rectify
// within its own pass. Any other caller has the rows written out.
type fusable struct {
	*wrapper
	cut    logits.Cut
	spared []int
}

func fuse(s beam.Scorer, cut logits.Cut) beam.Scorer {
	if !cut.Active() || s == nil {
		return s
	}
	f := &fusable{cut: cut}
	f.wrapper = wrap(s, cut, f.rectify)
	return f
}

// Unwrap is how a search recognises the rectifier.
func (f *fusable) Unwrap() (beam.Scorer, logits.Cut) { return f.inner, f.cut }

func (f *fusable) rectify(search logits.Search[beam.Row], r beam.Row, dst []float32, row *logits.Row) error {
	values := row.Values()
	logit := func(token int) float32 {
		if token < 0 || token >= len(values) {
			return logits.Impossible
		}
		return values[token]
	}
	f.spared = f.spared[:0]
	if f.cut.Sparing {
		f.spared = search.AppendSpared(f.spared, r)
	}
	if !row.Rectify(&f.cut, dst, f.spared, logit) {
		return ErrNoMass
	}
	row.LogProbs(dst)
	correct := func(tokens []int, delta float64) {
		for _, token := range tokens {
			if x := logit(token); x != logits.Impossible {
				dst[token] = float32(row.LogProbAbove(x, delta))
			}
		}
	}
	correct(f.cut.EOS, f.cut.End)
	if !anyAllowed(r, dst) {
		return ErrNoMass
	}
	correct(f.spared, 0)
	search.Inexact(r, row.Bound())
	return nil
}
