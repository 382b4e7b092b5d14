package beam

import (
	"errors"
	"math"
	"slices"

	"github.com/plumb/plumb/internal/compute/logits"
	"github.com/plumb/plumb/internal/compute/scratch"
)

// scores is the Scorer's reply for one branch. It is a full row, or after a
// top-n reply or Options.Allow the values of some tokens only.
type scores struct {
	logits.Row
	reply  []float32
	sparse bool
	tokens []int // if sparse, the token of each value in reply, ascending

	partial  bool
	unlisted logits.Tail

	penalized bool // whether reply is a copy that has had Options.RepetitionPenalty
	copied    []float32

	cut    *logits.Cut // the rectifier that the search applies itself
	spared []int       // ascending: the tokens from which it takes nothing
	apart  []int       // ascending: those, its end tokens and the tokens with a positive Bias

	gathered []float32
	first    int     // the index of the best permitted value that is not apart, or -1
	shift    float64 // what Options.Renormalize takes from each log-probability
}

func (s *scores) token(index int) int {
	if s.sparse {
		return s.tokens[index]
	}
	return index
}

// index returns the place of a token's value, if it has one.
func (s *scores) index(token int) (int, bool) {
	if s.sparse {
		return slices.BinarySearch(s.tokens, token)
	}
	return token, token >= 0 && token < len(s.reply)
}

func (s *scores) logit(token int) float32 {
	if i, ok := s.index(token); ok {
		return s.reply[i]
	}
	return logits.Impossible
}

// narrow keeps only the values of some tokens.
func (s *scores) narrow(tokens []int) {
	s.gathered = scratch.Sized(s.gathered, len(tokens))
	for i, token := range tokens {
		s.gathered[i] = s.logit(token)
	}
	s.reply = s.gathered
	s.tokens = tokens
	s.sparse = true
}

// logProb returns the rectified log-probability of a token.
func (s *scores) logProb(token int) float64 {
	if inSorted(s.spared, token) {
		return s.LogProbAbove(s.logit(token), 0)
	}
	return s.LogProbAbove(s.logit(token), s.cut.Of(token))
}

// prepare normalises, rectifies and starts to rank the reply. It touches only
// b and work, so branches may run in parallel.
func (b *branch) prepare(cut *logits.Cut, work *[]float32) error {
	s := &b.scores
	b.setApart(cut)
	b.penalizeLogits()
	if err := b.normalize(work); err != nil {
		return s.blame(err)
	}
	b.notes.bound += s.Bound()
	s.shift = 0
	if b.task.Renormalize {
		b.renormalize(work)
	}
	return nil
}

// setApart lists the tokens whose place in the row does not tell their rank.
func (b *branch) setApart(cut *logits.Cut) {
	s := &b.scores
	s.cut = cut
	s.spared = s.spared[:0]
	if cut.Sparing {
		s.spared = b.appendSpared(s.spared)
	}
	s.apart = append(s.apart[:0], b.task.boosted...)
	s.apart = append(s.apart, cut.EOS...)
	s.apart = append(s.apart, s.spared...)
	slices.Sort(s.apart)
	s.apart = slices.Compact(s.apart)
}

// normalize turns the reply into log-probabilities, rectifies them, and finds the best permitted token.
func (b *branch) normalize(work *[]float32) error {
	s := &b.scores
	if b.task.Raw && !s.cut.Active() {
		if b.listed {
			s.narrow(b.allowed)
		}
		if err := s.Accept(s.reply, s.unlisted); err != nil {
			return err
		}
		b.rank()
		return nil
	}

	*work = scratch.Sized(*work, len(s.reply))
	weights := *work
	normalize := s.Measure
	if s.cut.Active() {
		normalize = s.Normalize // which leaves the weights for Rectify
	}
	if err := normalize(s.reply, weights); err != nil {
		return err
	}
	s.Include(s.unlisted)
	wanted := s.cut.Active() && !s.Dead()
	rectified := wanted && s.Rectify(s.cut, weights, s.spared, s.logit)
	if b.listed {
		s.narrow(b.allowed)
		s.Reset(s.reply)
	}
	b.rank()
	if wanted && (!rectified || !b.anySurvives()) {
		s.Unrectify()
		b.notes.unrectified = true
	}
	return nil
}

// anySurvives reports whether the rectifier leaves a permitted token without having to spare it.
func (b *branch) anySurvives() bool {
	s := &b.scores
	if s.first >= 0 && !impossible(s.LogProb(s.reply[s.first])) {
		return true
	}
	return slices.ContainsFunc(s.apart, func(token int) bool {
		return !impossible(s.LogProbAbove(s.logit(token), s.cut.Of(token))) && b.objection(token) == ""
	})
}

// renormalize finds the shift for Options.Renormalize. Anything from none to all
// of what a partial row leaves out may be permitted.
func (b *branch) renormalize(work *[]float32) {
	s := &b.scores
	*work = scratch.Sized(*work, len(s.reply))
	b.logProbs(*work)
	s.shift = logits.LogSum(*work)
	doubt := math.Log1p(s.Tail().Mass * math.Exp(min(700, b.task.gain-s.shift)))
	b.notes.bound += doubt
	if !b.listed && !b.masked {
		s.shift += doubt
	}
}

// rank finds the best permitted token of a ranking that has just been reset.
func (b *branch) rank() {
	if b.masked && !b.scores.sparse {
		b.scores.Restrict(b.mask)
	}
	b.scores.first = b.nextAllowed()
}

// blame makes an error about a value name the token, and not its place in a sparse row.
func (s *scores) blame(err error) error {
	if bad, ok := errors.AsType[*logits.ValueError](err); ok {
		bad.Token = s.token(bad.Token)
	}
	return err
}

// nextAllowed returns the index of the next best value whose token may follow and is not apart, or -1.
func (b *branch) nextAllowed() int {
	for {
		i := b.scores.Next()
		if i < 0 || !inSorted(b.scores.apart, b.scores.token(i)) && b.objection(b.scores.token(i)) == "" {
			return i
		}
	}
}

func impossible(logProb float64) bool { return logProb == float64(logits.Impossible) }
