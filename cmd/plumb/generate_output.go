package main

import (
	"fmt"
	"strings"

	"github.com/plumb/plumb/beam"
)

// A generated is what each line of -json has.
type generated struct {
	Line     int     `json:"line"` // of the input
	Text     string  `json:"text"`
	Tokens   []int   `json:"tokens"`
	LogProb  float64 `json:"log_prob"`
	Score    float64 `json:"score"`
	Finished bool    `json:"finished"`
}

// A detailed is one line of -json, with what only a search gives.
type detailed struct {
	generated
	TokenLogProbs []float64 `json:"token_log_probs,omitempty"`
	Reason        string    `json:"reason,omitempty"` // why the search stopped
}

// oneLine keeps a model that writes line ends from shifting the output.
var oneLine = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ")

// printResult prints the same number of lines of text for every input: empty ones
// where there are too few hypotheses. JSON names its input, and needs no padding.
func (g *generator) printResult(in input, result beam.Result) error {
	count := g.options.NBest
	if g.json {
		count = len(result.Hypotheses)
	}
	for rank := range max(1, count) {
		out := detailed{generated: generated{Line: in.line, Tokens: []int{}, Finished: in.source == nil}}
		if rank < len(result.Hypotheses) {
			h := result.Hypotheses[rank]
			out.generated = generated{in.line, g.model.Decode(h.Tokens), h.Tokens, h.LogProb, h.Score, h.Finished}
			out.TokenLogProbs, out.Reason = h.TokenLogProbs, result.Reason.String()
		}
		var err error
		if g.json {
			err = g.env.printJSON(out)
		} else {
			_, err = fmt.Fprintln(g.env.stdout, oneLine.Replace(out.Text))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
