package generate

import (
	"github.com/plumb/plumb"
	"github.com/plumb/plumb/cmd/plumb/internal/model"
)

// A generated is what each line of -json has.
type generated struct {
	origin
	Text     string  `json:"text"`
	Tokens   []int   `json:"tokens"`
	LogProb  float64 `json:"log_prob"`
	Score    float64 `json:"score"`
	Finished bool    `json:"finished"`
}

// A detailed is one line of -json, with what only a search gives.
type detailed struct {
	generated
	TokenLogProbs []float64    `json:"token_log_probs,omitempty"`
	Reason        string       `json:"reason,omitempty"` // why the search stopped
	End           plumb.Ending `json:"end,omitempty"`
	Confidence    *float64     `json:"confidence,omitempty"`
	Share         *float64     `json:"share,omitempty"`
	Coverage      float64      `json:"coverage,omitempty"` // the probability that the choices have together
	Seed          uint64       `json:"seed,omitempty"`     // of a run that draws
	Words         []plumb.Word `json:"words,omitempty"`
	warned
}

// warned has the warnings of a line of -json, and the kind of each.
type warned struct {
	Warnings []string            `json:"warnings,omitempty"`
	Kinds    []plumb.WarningKind `json:"warning_kinds,omitempty"`
}

func warnedOf(r plumb.Result) warned {
	var w warned
	for _, warning := range r.Warnings {
		w.Warnings = append(w.Warnings, model.WarningText(warning))
		w.Kinds = append(w.Kinds, warning.Kind)
	}
	return w
}

// printJSON prints a line for each output.
func (c *generation) printJSON(from origin, result plumb.Result) error {
	for _, r := range best(result, c.search.Outputs()) {
		line := detailed{generated: generated{
			origin:   from,
			Text:     r.Text,
			Tokens:   append([]int{}, r.Tokens...), // never null
			LogProb:  r.LogProb,
			Score:    r.Score,
			Finished: r.Finished,
		}}
		if len(r.Tokens) > 0 {
			line.TokenLogProbs = r.TokenLogProbs
			line.Reason = r.Reason.String()
			line.End = r.End
			line.Confidence = &r.Confidence
			line.Share = &r.Share
			line.Coverage = r.Coverage
			line.Seed = r.Seed
			line.Words = r.Words
			line.warned = warnedOf(r)
		}
		if err := c.env.Out.JSON(line); err != nil {
			return err
		}
	}
	return nil
}
