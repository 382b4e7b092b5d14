package beam

import (
	"errors"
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

	gathered []float32
	first    int     // the index of the best permitted value, or -1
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
	s.reply, s.tokens, s.sparse = s.gathered, tokens, true
}

// prepare normalises, rectifies and starts to rank the reply. It touches only
// b and work, so branches may run in parallel.
func (b *branch) prepare(delta float64, work *[]float32) error {
	s := &b.scores
	if err := b.normalize(delta, work); err != nil {
		return s.blame(err)
	}
	if s.shift = 0; b.task.Renormalize {
		*work = scratch.Sized(*work, len(s.reply))
		b.logProbs(*work)
		s.shift = logits.LogSum(*work)
	}
	return nil
}

func (b *branch) normalize(delta float64, work *[]float32) error {
	s := &b.scores
	if b.task.Raw && delta == 0 {
		if b.listed {
			s.narrow(b.allowed)
		}
		if err := s.Accept(s.reply); err != nil {
			return err
		}
		b.rank()
		return nil
	}

	*work = scratch.Sized(*work, len(s.reply))
	weights, normalize := *work, s.Measure
	if delta > 0 {
		normalize = s.Normalize
	}
	if err := normalize(s.reply, weights); err != nil {
		return err
	}
	wanted := delta > 0 && !s.Dead()
	rectified := wanted && s.Rectify(delta, weights)
	if b.listed {
		s.narrow(b.allowed)
		s.Reset(s.reply)
	}
	b.rank()
	if wanted && (!rectified || s.first < 0 || impossible(s.LogProb(s.reply[s.first]))) {
		s.Unrectify()
		b.unrectified.Store(true)
	}
	return nil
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

// nextAllowed returns the index of the next best value whose token may follow, or -1.
func (b *branch) nextAllowed() int {
	for {
		i := b.scores.Next()
		if i < 0 || b.objection(b.scores.token(i)) == "" {
			return i
		}
	}
}

func impossible(logProb float64) bool { return logProb == float64(logits.Impossible) }
