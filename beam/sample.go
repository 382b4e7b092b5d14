package beam

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
)

// Sampling without replacement is the stochastic beam search of Kool, van Hoof
// and Welling, "Stochastic Beams and Where to Find Them" (2019). It keeps the
// hypotheses whose log-probabilities are highest after Gumbel noise. Unlike the
// paper, it draws a row's children in order of that noisy key, and so needs
// noise for these few and not for the whole vocabulary.

// A sampler draws NBest outputs. Task.pool orders them by the keys of their draws.
type sampler struct {
	random     *rand.Rand
	urn        urn
	live, next []draw // beside task.live and task.next
}

type draw struct {
	candidate
	logChance float64 // of drawing the whole hypothesis
}

// NewSeed returns a random value for Sampling.Seed. It is never 0, and is below
// 2^53, so that it survives as a JSON number.
func NewSeed() uint64 { return 1 + rand.Uint64N(1<<53-1) }

func newSampler(t *task) *sampler {
	t.result.Seed = t.Sampling.Seed
	if t.result.Seed == 0 {
		t.result.Seed = NewSeed()
	}
	t.pool.size = t.NBest
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], t.result.Seed)
	return &sampler{random: rand.New(rand.NewChaCha8(key)), live: []draw{{}}}
}

func (s *sampler) choose(t *task) Reason {
	s.next = s.next[:0]
	for row, b := range t.live {
		s.urn.fill(b)
		if t.Sampling.Distinct {
			s.drawDistinct(t, row)
		} else {
			s.drawIndependent(t, row)
		}
	}

	last := t.live[0].last()
	s.live = s.live[:0]
	for _, d := range s.next {
		// The draws come by key, and those that have ended keep their places.
		if ended := t.pool.above(d.key); ended+len(s.live) >= t.NBest {
			break
		}
		if impossible(d.logProb) { // on the rectifier's threshold, where the urn may round the other way
			continue
		}
		finished := t.live[d.row].finishes(d.token)
		switch id := t.grow(t.live[d.row].node(), d.token, d.logProb, finished); {
		case id == deadEnd:
		case finished || last:
			t.pool.add(id, d.key)
		default:
			t.next = append(t.next, successor{id, d.row})
			s.live = append(s.live, d)
		}
	}
	switch {
	case last:
		return ReachedMaxLen
	case len(t.next) == 0:
		return Exhausted
	}
	return 0
}

// drawIndependent draws one child of a row, or at the start one for each output.
// The key of a draw is minus its number.
func (s *sampler) drawIndependent(t *task, row int) {
	b, count := t.live[row], 1
	if b.length() == 0 {
		count = t.NBest
	}
	for i := 0; i < count && s.urn.total > 0; i++ {
		token := s.urn.token(s.urn.pick(s.random))
		c := candidate{key: s.live[row].key - float64(i), logProb: b.logProb(token), row: row, token: token}
		s.next = append(s.next, draw{candidate: c})
	}
}

// drawDistinct adds the children of a row that are among the best NBest so far.
// The first has its parent's key. Each later one has a Gumbel variate for all
// the probability that is left, on condition that it is below the last.
func (s *sampler) drawDistinct(t *task, row int) {
	parent, whole := s.live[row], s.urn.total
	for key := parent.key; s.urn.total > 0; {
		place := sort.Search(len(s.next), func(i int) bool { return s.next[i].key < key })
		if place == t.NBest {
			return
		}
		index := s.urn.pick(s.random)
		token := s.urn.token(index)
		d := draw{
			candidate{key: key, logProb: t.live[row].logProb(token), row: row, token: token},
			parent.logChance + math.Log(s.urn.remove(index)/whole),
		}
		s.next = slices.Insert(s.next[:min(len(s.next), t.NBest-1)], place, d)

		gumbel := parent.logChance + math.Log(s.urn.total/whole) - math.Log(s.random.ExpFloat64())
		key = min(key, gumbel) - math.Log1p(math.Exp(-math.Abs(key-gumbel)))
	}
}

func (s *sampler) salvage(t *task) {
	for row, b := range t.live {
		if b.node() != root {
			t.pool.add(b.node(), s.live[row].key)
		}
	}
}
