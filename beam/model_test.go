package beam_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
)

var never = float32(math.Inf(-1))

// A randomModel gives each prefix a random row of its own.
type randomModel struct {
	seed   uint64
	vocab  int
	spread float64 // of the logits
	holes  float64 // the share of them that are -Inf
	delta  float64 // of the rectifier around it
}

func (m randomModel) logits(tokens []int) []float32 {
	hash := uint64(len(tokens))
	for _, token := range tokens {
		hash = hash*1_000_003 + uint64(token) + 1
	}
	rng := rand.New(rand.NewPCG(m.seed, hash))
	row := make([]float32, m.vocab)
	for i := range row {
		row[i] = float32(rng.NormFloat64() * m.spread)
		if rng.Float64() < m.holes {
			row[i] = never
		}
	}
	return row
}

// fused returns the model as a Scorer that fails the test if a search breaks its side of the contract.
func (m randomModel) fused(t testing.TB) beam.Scorer {
	var previous []beam.Row
	return debias.New(m.delta).Wrap(beam.ScorerFunc(func(_ context.Context, rows []beam.Row) ([]float32, error) {
		var reply []float32
		kept := make([]beam.Row, len(rows))
		for i, row := range rows {
			if i > 0 && row.Input < rows[i-1].Input {
				t.Errorf("row %d has input %d, after %d", i, row.Input, rows[i-1].Input)
			}
			if p := row.Parent; p >= 0 && (previous[p].Input != row.Input || !slices.Equal(previous[p].Tokens, row.Tokens[:len(row.Tokens)-1])) {
				t.Errorf("row %v has the parent %v", row.Tokens, previous[p].Tokens)
			}
			kept[i] = beam.Row{Input: row.Input, Tokens: slices.Clone(row.Tokens)}
			reply = append(reply, m.logits(row.Tokens)...)
		}
		previous = kept
		return reply, nil
	}))
}

// unfused hides the rectifier from the search.
func (m randomModel) unfused(t testing.TB) beam.Scorer { return beam.ScorerFunc(m.fused(t).Score) }

// table returns a Scorer that gives the same row after every prefix.
func table(row ...float32) beam.Scorer {
	var reply []float32
	return beam.ScorerFunc(func(_ context.Context, rows []beam.Row) ([]float32, error) {
		for len(reply) < len(rows)*len(row) {
			reply = append(reply, row...)
		}
		return reply[:len(rows)*len(row)], nil
	})
}

// A problem is a model with all that a search of it needs.
type problem struct {
	model  randomModel
	prompt []int
	opts   beam.Options
}

func (p problem) String() string {
	return fmt.Sprintf("model %+v, prompt %v, options %+v", p.model, p.prompt, p.opts)
}

// randomProblem mixes the options that change a row or a Score.
func randomProblem(seed uint64, maxVocab, maxLen int) problem {
	rng := rand.New(rand.NewPCG(seed, 1))
	sometimes := func() bool { return rng.IntN(5) == 0 }
	pick := func(values ...float64) float64 { return values[rng.IntN(len(values))] }
	vocab := 2 + rng.IntN(maxVocab-1)
	words := func(n int) []int { // never the end token 0
		tokens := make([]int, n)
		for i := range tokens {
			tokens[i] = 1 + rng.IntN(vocab-1)
		}
		return tokens
	}

	o := beam.Options{Width: 1 + rng.IntN(7), MaxLen: 2 + rng.IntN(maxLen-1), EOS: []int{0}}
	o.NBest, o.ForceEOS = 1+rng.IntN(o.Width), sometimes()
	switch rng.IntN(4) {
	case 0:
		o.LengthPenalty = pick(-0.5, 0.6, 1, 2)
	case 1:
		o.GNMTPenalty = pick(0.6, 3)
	}
	if sometimes() {
		o.WordReward = pick(-0.5, 0.3, 1.5)
	}
	if sometimes() {
		o.MinLen = rng.IntN(o.MaxLen + 1)
	}
	if sometimes() {
		o.Prefix = words(1)
	} else if sometimes() {
		o.EOS = append(o.EOS, vocab-1)
	}
	if sometimes() {
		o.NoRepeat = 1 + rng.IntN(3)
	}
	if sometimes() {
		o.NoCopy, o.Source = 1+rng.IntN(3), words(4)
	}
	if sometimes() {
		o.Banned, o.BannedFirst = [][]int{words(1 + rng.IntN(2)), words(2)}, words(rng.IntN(2))
	}
	if sometimes() {
		o.RepetitionPenalty = pick(0.7, 1.3, 3)
	}
	if sometimes() {
		o.Bias = map[int]float64{rng.IntN(vocab): pick(-2, 0.4, 3), rng.IntN(vocab): pick(-0.3, 1)}
	}
	if sometimes() {
		o.Allow = func(r beam.Row, dst []int) []int {
			for token := vocab - 1; token >= 0; token-- {
				if (token+len(r.Tokens))%3 != 0 {
					dst = append(dst, token, token)
				}
			}
			return dst
		}
	}
	model := randomModel{seed, vocab, pick(0.5, 2, 5), pick(0, 0, 0.3), pick(0, 0, 0.1, 1, 1.7) / float64(vocab)}
	prompt := words(rng.IntN(3))
	if rng.IntN(3) == 0 {
		o.Constraint = automaton{seed, vocab, pick(0.1, 0.6, 0.8, 0.97), pick(0, 0.1)}
	}
	if sometimes() {
		o.Done = func(r beam.Row) bool { return contains(r.Output(), []int{1, vocab - 1}) }
	}
	o.Renormalize = sometimes()
	if sometimes() {
		o.SequenceBias = []beam.SequenceBias{{Tokens: words(2), Bias: pick(-3, 2)}, {Tokens: words(3), Bias: pick(-1, 1)}}
	}
	return problem{model, prompt, o}
}

// An automaton is a Constraint whose states permit tokens at random.
type automaton struct {
	state       uint64
	vocab       int
	share, dead float64 // of the tokens that it permits, and that lead nowhere
}

func (a automaton) permits(token, room int) bool {
	return rand.New(rand.NewPCG(a.state, uint64(token*1000+room))).Float64() < a.share
}

// Mask leaves out the words after the last permitted token.
func (a automaton) Mask(dst []uint64, room int) []uint64 {
	for token := range a.vocab {
		if a.permits(token, room) {
			dst = append(dst, make([]uint64, token/64+1-len(dst))...)
			dst[token/64] |= 1 << (token % 64)
		}
	}
	return dst
}

func (a automaton) Next(token int) beam.Constraint {
	rng := rand.New(rand.NewPCG(uint64(token), a.state))
	if a.state = rng.Uint64(); rng.Float64() < a.dead {
		return nil
	}
	return a
}

// seeds returns how many random cases to try.
func seeds(n uint64) uint64 {
	if testing.Short() {
		return n / 4
	}
	return n
}
