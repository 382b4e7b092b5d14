package generate

import (
	"context"
	"fmt"
	"math"

	"github.com/plumb/plumb"
)

// A scored is one line of -score -json. A log-probability of -Inf is null.
type scored struct {
	origin
	Text          string     `json:"text"`
	Tokens        []int      `json:"tokens"`
	TokenLogProbs []*float64 `json:"token_log_probs"`
	LogProb       *float64   `json:"log_prob"`
	Score         *float64   `json:"score"`
	Finished      bool       `json:"finished"`
	warned
}

// scoreAll takes the place of the search under -score.
func (c *generation) scoreAll(ctx context.Context, g *plumb.Generator, in *input) error {
	outputs, err := c.readOutputs(ctx, in.form)
	if err != nil {
		return err
	}
	inputs := 0
	pairs := func(yield func(text, output string) bool) {
		for text := range in.texts {
			inputs++
			if inputs <= len(outputs) && !yield(text, outputs[inputs-1]) {
				return
			}
		}
	}
	if err := c.showAll(ctx, in, g.ScoreAll(ctx, pairs), c.printScore); err != nil {
		return err
	}
	if inputs != len(outputs) {
		return fmt.Errorf("-score %s has %d outputs, and %s has %d inputs; they must match one to one",
			c.score, len(outputs), in.file.Name(), inputs)
	}
	return nil
}

// readOutputs returns the lines of -score's file, or under -whole all of it as one.
func (c *generation) readOutputs(ctx context.Context, inputs form) ([]string, error) {
	if inputs != asWhole {
		return readList(ctx, c.env.In, c.score)
	}
	text, err := readText(ctx, c.env.In, c.score)
	return []string{text}, err
}

func (c *generation) printScore(from origin, r plumb.Result) error {
	if *c.asJSON {
		return c.env.Out.JSON(scoredOf(from, r))
	}
	var text string // stays empty for an empty input
	if len(r.Tokens) > 0 {
		text = fmt.Sprintf("%.4f", r.LogProb)
	}
	_, err := fmt.Fprintln(c.env.Out, text)
	return err
}

func scoredOf(from origin, r plumb.Result) scored {
	if len(r.Tokens) == 0 {
		return scored{origin: from, Tokens: []int{}, TokenLogProbs: []*float64{}}
	}
	line := scored{
		origin:   from,
		Text:     r.Text,
		Tokens:   r.Tokens,
		LogProb:  finiteOrNil(r.LogProb),
		Score:    finiteOrNil(r.Score),
		Finished: r.Finished,
		warned:   warnedOf(r),
	}
	for _, logProb := range r.TokenLogProbs {
		line.TokenLogProbs = append(line.TokenLogProbs, finiteOrNil(logProb))
	}
	return line
}

func finiteOrNil(x float64) *float64 {
	if math.IsInf(x, 0) {
		return nil
	}
	return &x
}
