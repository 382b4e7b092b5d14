package debias_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/smoothing"
)

// certain returns a model that is sure of one output: token 1 until length tokens are complete with the end token 0.
func certain(vocab, length int) beam.Scorer {
	impossible := make([]float32, vocab)
	for token := range impossible {
		impossible[token] = float32(math.Inf(-1))
	}
	var reply []float32
	return beam.ScorerFunc(func(_ context.Context, rows []beam.Row) ([]float32, error) {
		reply = reply[:0]
		for i, row := range rows {
			reply = append(reply, impossible...)
			reply[i*vocab+min(1, max(0, length-1-len(row.Tokens)))] = 0
		}
		return reply, nil
	})
}

// The paper's section 3.2. Once smoothed, a model that is sure of its output
// prefers the end token alone to 121 tokens. The rectifier gives them back.
func Example() {
	const vocab, alpha = 32000, 0.1
	for _, c := range []struct {
		length int
		delta  float64
	}{{120, 0}, {121, 0}, {121, alpha / vocab}} {
		smoothed := smoothing.Scheme{Alpha: alpha}.Wrap(certain(vocab, c.length))
		result, err := beam.Search(context.Background(), debias.New(c.delta).Wrap(smoothed), nil, beam.Options{Width: 2, EOS: []int{0}})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%d tokens, delta %g: found %d\n", c.length, c.delta, len(result.Hypotheses[0].Tokens))
	}
	// Output:
	// 120 tokens, delta 0: found 120
	// 121 tokens, delta 0: found 1
	// 121 tokens, delta 3.125e-06: found 121
}

func ExampleReLU_Rectify() {
	p := []float32{0.7, 0.2, 0.06, 0.04}
	err := debias.New(0.1).Rectify(p)
	fmt.Printf("%.3f %v\n", p, err)
	// Output: [0.857 0.143 0.000 0.000] <nil>
}

func ExampleInverse() {
	p := []float32{0.7, 0.25, 0.025, 0.025}
	err := debias.Inverse(smoothing.Scheme{Alpha: 0.1}).Rectify(p)
	fmt.Printf("%.3f %v\n", p, err)
	// Output: [0.750 0.250 0.000 0.000] <nil>
}

// square is a Rectifier that sharpens a distribution.
type square struct{}

func (square) Rectify(p []float32) error {
	var sum float32
	for _, v := range p {
		sum += v * v
	}
	for i, v := range p {
		p[i] = v * v / sum
	}
	return nil
}

func ExampleWrap() {
	smoothed := smoothing.Scheme{Alpha: 0.5}.Wrap(certain(2, 9)) // 1/4 and 3/4
	h, err := beam.Score(context.Background(), debias.Wrap(smoothed, square{}), nil, []int{1}, beam.Options{})
	fmt.Printf("%.2f %v\n", math.Exp(h.LogProb), err)
	// Output: 0.90 <nil>
}
