package beam_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/plumb/plumb/beam"
)

// The examples search a toy model, in which a word depends on the word before it.

var words = strings.Fields(". the a wall line stands hangs true")

var following = map[string]map[string]float64{
	".":      {"the": 0.5, "a": 0.4, "wall": 0.06, ".": 0.04},
	"the":    {"wall": 0.55, "line": 0.45},
	"a":      {"line": 0.9, "wall": 0.1},
	"wall":   {"stands": 0.8, ".": 0.2},
	"line":   {"hangs": 0.9, "stands": 0.06, ".": 0.04},
	"stands": {".": 0.6, "true": 0.4},
	"hangs":  {".": 0.7, "true": 0.3},
	"true":   {".": 1},
}

var (
	prompt = ids(".")
	eos    = ids(".")
	model  = beam.ScorerFunc(func(_ context.Context, rows []beam.Row) (logProbs []float32, _ error) {
		for _, row := range rows {
			last := words[row.Tokens[len(row.Tokens)-1]]
			for _, word := range words {
				logProbs = append(logProbs, float32(math.Log(following[last][word])))
			}
		}
		return logProbs, nil
	})
)

func ids(text string) (tokens []int) {
	for word := range strings.FieldsSeq(text) {
		tokens = append(tokens, slices.Index(words, word))
	}
	return tokens
}

func text(tokens []int) string {
	var sentence []string
	for _, token := range tokens {
		sentence = append(sentence, words[token])
	}
	return strings.Join(sentence, " ")
}

// show prints the Score and the text of each hypothesis.
func show(result beam.Result, err error) {
	for _, h := range result.Hypotheses {
		fmt.Printf("%.2f %s\n", h.Score, text(h.Tokens))
	}
	if err != nil {
		fmt.Println(err)
	}
}
