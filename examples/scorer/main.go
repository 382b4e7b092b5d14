// Scorer searches over a model of its own: the letters of one sentence,
// learnt with label smoothing. It shows a Scorer with a cache, and what the
// rectifier does for such a model.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"os"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/smoothing"
)

const (
	vocab = 128 // a token is an ASCII character
	end   = '\n'
	text  = "a plumb line hangs from its hook, showing every mason what stands upright\n"
)

var scheme = smoothing.Scheme{Alpha: 0.1}

// A state is all that the model remembers of a prefix: its last three letters.
// In a neural model it would be the hidden state or the key-value cache.
type state [3]byte

func (s state) after(tokens ...int) state {
	for _, token := range tokens {
		s = state{s[1], s[2], byte(token)}
	}
	return s
}

// A model never changes, so goroutines may share it.
type model map[state][]float32

func train(text string) (model, error) {
	m := model{}
	var s state
	for _, letter := range []byte(text) {
		logProbs := make([]float32, vocab)
		if err := scheme.Targets(logProbs, int(letter)); err != nil {
			return nil, err
		}
		for token, p := range logProbs {
			logProbs[token] = float32(math.Log(float64(p)))
		}
		m[s] = logProbs
		s = s.after(int(letter))
	}
	return m, nil
}

// logits returns the row that follows a state.
func (m model) logits(s state) []float32 {
	if row, known := m[s]; known {
		return row
	}
	return make([]float32, vocab) // all equal
}

// scorer is the whole cache: the search keeps one state for each hypothesis.
func (m model) scorer() beam.Scorer {
	return beam.Stateful(beam.StateFuncs[state]{
		Start: func(_ context.Context, _ int, prompt []int) (state, []float32, error) {
			s := state{}.after(prompt...)
			return s, m.logits(s), nil
		},
		Advance: func(_ context.Context, states []state, tokens []int) (logits []float32, _ error) {
			for i, token := range tokens {
				states[i] = states[i].after(token)
				logits = append(logits, m.logits(states[i])...)
			}
			return logits, nil
		},
		Copy: func(s state) (state, error) { return s, nil }, // an array is copied by value
	})
}

func run(ctx context.Context, out io.Writer) error {
	m, err := train(text)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "The text has %d tokens, and smoothing allows %.0f.\n",
		len(text), smoothing.MaxLength(scheme.Alpha, vocab))
	for _, delta := range []float64{0, scheme.Floor(vocab)} {
		s := debias.New(delta).Wrap(m.scorer())
		result, err := beam.Search(ctx, s, nil, beam.Options{Width: 16, EOS: []int{end}})
		if err != nil {
			return err
		}
		var letters []byte
		for _, token := range result.Hypotheses[0].Tokens {
			letters = append(letters, byte(token))
		}
		fmt.Fprintf(out, "delta %.5f: %q\n", delta, letters)
	}
	return nil
}

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}
