package grammar_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/beam/grammar"
)

func ExampleRegexp() {
	tokens := [][]byte{nil, []byte("1"), []byte("2"), []byte(":"), []byte("30"), []byte("noon")}
	v, err := grammar.NewVocabulary(tokens, grammar.VocabularyOptions{EOS: []int{0}})
	if err != nil {
		log.Fatal(err)
	}
	g, err := grammar.Regexp(v, `\d{1,2}:\d\d`)
	if err != nil {
		log.Fatal(err)
	}
	// This model likes "noon" best, whatever came before.
	model := beam.ScorerFunc(func(_ context.Context, rows []beam.Row) (logits []float32, _ error) {
		for range rows {
			logits = append(logits, 2, 1, 0, 2, 2, 3)
		}
		return logits, nil
	})
	opts := beam.Options{NBest: 2, EOS: []int{0}, Constraint: g.Constraint()}
	result, err := beam.Search(context.Background(), model, nil, opts)
	if err != nil {
		log.Fatal(err)
	}
	for _, h := range result.Hypotheses {
		var text []byte
		for _, token := range h.Tokens {
			text = append(text, tokens[token]...)
		}
		fmt.Printf("%s %.5f\n", text, math.Exp(h.LogProb))
	}
	// Output:
	// 30:30 0.00067
	// 1:30 0.00025
}

func ExampleSchema_refusal() {
	v, err := grammar.NewVocabulary([][]byte{nil, []byte("["), []byte("]")}, grammar.VocabularyOptions{EOS: []int{0}})
	if err != nil {
		log.Fatal(err)
	}
	_, err = grammar.Schema(v, []byte(`{"type": "array", "uniqueItems": true}`))
	fmt.Println(errors.Is(err, grammar.ErrUnsupported), err)
	_, err = grammar.Schema(v, []byte(`{"type": "object"}`))
	fmt.Println(errors.Is(err, grammar.ErrUnwritable), err)
	// Output:
	// true grammar: schema: cannot be enforced: uniqueItems, in #
	// true grammar: schema: the vocabulary cannot write it: there is no token for the '{' in `{}`
}
