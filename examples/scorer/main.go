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

func (s state) after(token int) state { return state{s[1], s[2], byte(token)} }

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
		m[s], s = logProbs, s.after(int(letter))
	}
	return m, nil
}

// A scorer serves one search at a time.
type scorer struct {
	model            model
	states, previous []state // by row, of this call and the last
	reply            []float32
}

func (s *scorer) Score(_ context.Context, rows []beam.Row) ([]float32, error) {
	s.states, s.previous, s.reply = s.previous[:0], s.states, s.reply[:0]
	for _, row := range rows {
		var current state
		unread := row.Tokens
		if row.Parent >= 0 {
			current, unread = s.previous[row.Parent], unread[len(unread)-1:]
		}
		for _, token := range unread {
			current = current.after(token)
		}
		s.states = append(s.states, current)

		if logProbs, known := s.model[current]; known {
			s.reply = append(s.reply, logProbs...)
		} else {
			s.reply = append(s.reply, make([]float32, vocab)...) // equal logits
		}
	}
	return s.reply, nil
}

func run(ctx context.Context, out io.Writer) error {
	m, err := train(text)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "The text has %d tokens, and smoothing allows %.0f.\n", len(text), smoothing.MaxLength(scheme.Alpha, vocab))
	for _, delta := range []float64{0, scheme.Floor(vocab)} {
		s := debias.New(delta).Wrap(&scorer{model: m})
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
