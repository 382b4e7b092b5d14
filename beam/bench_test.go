package beam_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
)

// noise returns a Scorer that costs nothing: it hands out random rows that were
// made beforehand, starting one row further on in each call.
func noise(width, vocab int, spread float64) beam.Scorer {
	const starts = 4
	rng := rand.New(rand.NewPCG(1, 2))
	values, calls := make([]float32, (width+starts)*vocab), 0
	for i := range values {
		values[i] = float32(rng.NormFloat64() * spread)
	}
	return beam.ScorerFunc(func(_ context.Context, rows []beam.Row) ([]float32, error) {
		calls++
		return values[calls%starts*vocab:][:len(rows)*vocab], nil
	})
}

// benchmarkSteps reports the time of a step with a full beam, which the first is not.
func benchmarkSteps(b *testing.B, s beam.Scorer, opts beam.Options) {
	rows := 0
	for b.Loop() {
		result, err := beam.Search(b.Context(), s, nil, opts)
		if err != nil {
			b.Fatal(err)
		}
		rows += result.Rows
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())*float64(opts.Width)/float64(rows), "ns/step")
}

// BenchmarkStep is plumb's side of scripts/bench/bench_step.py. Delta 1/V leaves 7% of
// a peaked row, and 40% of a flat one.
func BenchmarkStep(b *testing.B) {
	const vocab = 32000
	for _, c := range []struct {
		name          string
		spread, delta float64
	}{{"plain", 3, 0}, {"rectified", 3, 1.0 / vocab}, {"rectified-flat", 0.5, 1.0 / vocab}} {
		for _, width := range []int{4, 25, 200} {
			b.Run(fmt.Sprintf("%s/%d", c.name, width), func(b *testing.B) {
				benchmarkSteps(b, debias.New(c.delta).Wrap(noise(width, vocab, c.spread)), beam.Options{Width: width, MaxLen: 40})
			})
		}
	}
}

// BenchmarkSetting is BenchmarkStep's rectified case with a delta of its own for an end token.
func BenchmarkSetting(b *testing.B) {
	var setting debias.Setting
	if err := setting.UnmarshalText([]byte("search=3.125e-05,end=0.01")); err != nil {
		b.Fatal(err)
	}
	for _, width := range []int{4, 25, 200} {
		b.Run(fmt.Sprint(width), func(b *testing.B) {
			opts := beam.Options{Width: width, MaxLen: 40, MinLen: 40, EOS: []int{0}}
			benchmarkSteps(b, setting.Wrap(noise(width, 32000, 3), opts), opts)
		})
	}
}

func BenchmarkSmallVocabulary(b *testing.B) {
	benchmarkSteps(b, debias.New(1.0/3000).Wrap(noise(200, 3000, 3)), beam.Options{Width: 200, MaxLen: 20})
}

// BenchmarkLength shows that the time and bytes of a step do not grow with the length.
func BenchmarkLength(b *testing.B) {
	for _, c := range []struct {
		name string
		opts beam.Options
	}{
		{"plain", beam.Options{}},
		{"no-repeat", beam.Options{NoRepeat: 3}},
		{"repetition-penalty", beam.Options{RepetitionPenalty: 1.2}},
		{"groups", beam.Options{Groups: 2, Diversity: 1}},
		{"ending-every-step", beam.Options{EOS: []int{0}, Bias: map[int]float64{0: 9}, WordReward: 20}},
	} {
		for _, length := range []int{1000, 10000} {
			b.Run(fmt.Sprintf("%s/%d", c.name, length), func(b *testing.B) {
				c.opts.Width, c.opts.MaxLen = 4, length
				benchmarkSteps(b, noise(4, 2000, 3), c.opts)
			})
		}
	}
}

// BenchmarkAllow shows selection that costs in proportion to the tokens allowed.
// With Raw nothing else is read, whatever the vocabulary.
func BenchmarkAllow(b *testing.B) {
	for _, vocab := range []int{32000, 320000} {
		row := make([]float32, vocab)
		for token := range row {
			row[token] = float32(math.Sin(float64(token)) - 1)
		}
		for _, allowed := range []int{10, 1000} {
			b.Run(fmt.Sprintf("%d-of-%d", allowed, vocab), func(b *testing.B) {
				benchmarkSteps(b, table(row...), beam.Options{Width: 4, MaxLen: 40, Raw: true, Allow: func(_ beam.Row, dst []int) []int {
					for i := range allowed {
						dst = append(dst, 31*i)
					}
					return dst
				}})
			})
		}
	}
}

// A fixedMask is a Constraint with one state.
type fixedMask struct{ words []uint64 }

func (m *fixedMask) Mask([]uint64, int) []uint64 { return m.words }
func (m *fixedMask) Next(int) beam.Constraint    { return m }

// BenchmarkConstraint shows that a step costs about the same however many tokens are permitted.
func BenchmarkConstraint(b *testing.B) {
	const vocab = 49152
	for _, share := range []float64{0.0002, 0.02, 0.5, 0.98, 1} {
		b.Run(fmt.Sprint(share), func(b *testing.B) {
			mask := &fixedMask{automaton{vocab: vocab, share: share}.Mask(nil, 0)}
			benchmarkSteps(b, noise(4, vocab, 3), beam.Options{Width: 4, MaxLen: 40, Constraint: mask})
		})
	}
}
