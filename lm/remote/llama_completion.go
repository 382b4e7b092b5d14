package remote

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/plumb/plumb/beam"
)

// certain is a bias that makes a token the one drawn. It does not enter the probabilities.
const certain = 1000

type completionRequest struct {
	Prompt       [][]int  `json:"prompt"`
	Predict      int      `json:"n_predict"`
	Listed       int      `json:"n_probs"`
	Temperature  float64  `json:"temperature"`
	Cache        bool     `json:"cache_prompt"`
	Slot         *int     `json:"id_slot,omitempty"`
	AfterSampler bool     `json:"post_sampling_probs"`
	IgnoreEnd    bool     `json:"ignore_eos"`
	Bias         [][2]int `json:"logit_bias,omitempty"`
	Fields       []string `json:"response_fields,omitempty"`
}

type completion struct {
	Index     int
	Slot      int `json:"id_slot"`
	Truncated bool
	Steps     []struct {
		Top []struct {
			ID      int
			Bytes   []byte
			LogProb *float64 // null for -Inf
		} `json:"top_logprobs"`
	} `json:"completion_probabilities"`
}

// completions come as a list, or as an object if there is one.
type completions []completion

func (c *completions) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		*c = make(completions, 1)
		return json.Unmarshal(data, &(*c)[0])
	}
	return json.Unmarshal(data, (*[]completion)(c))
}

// complete lists the likeliest tokens after each row of a request. The replies are in the order of the rows.
func (l *llama) complete(ctx context.Context, request completionRequest) (completions, error) {
	request.Predict = 1
	request.Bias = [][2]int{{l.plain, certain}} // the list is left out when the token drawn is part of a character
	request.Fields = []string{"index", "id_slot", "truncated", "completion_probabilities", "timings"}
	rows := request.Prompt
	var replies completions
	listed := int64(len(rows)) * int64(request.Listed)
	if err := l.callForLists(ctx, "/completion", listed, request, &replies); err != nil {
		return nil, err
	}
	if len(replies) != len(rows) {
		return nil, fmt.Errorf("%s gave %d replies for %d rows", l, len(replies), len(rows))
	}
	slices.SortFunc(replies, func(a, b completion) int { return a.Index - b.Index })
	for i, r := range replies {
		// The server also calls a row truncated that it read whole, if the next token fills the context.
		fillsContext := len(rows[i])+1 == l.context
		switch {
		case r.Index != i:
			return nil, fmt.Errorf("%s gave no reply for row %d", l, i)
		case r.Truncated && !fillsContext:
			return nil, fmt.Errorf("%s cut a row short: it is %w", l, ErrTooLong)
		case len(r.Steps) == 0 || len(r.Steps[0].Top) == 0:
			return nil, fmt.Errorf("%s gave no probabilities: "+
				"it must be a llama-server that honours n_probs, with nothing between that drops them", l)
		}
		l.learnPieces(r)
	}
	return replies, nil
}

func (l *llama) learnPieces(c completion) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, t := range c.Steps[0].Top {
		if l.all == nil && t.Bytes != nil && 0 <= t.ID && t.ID < l.vocab {
			l.known[t.ID] = t.Bytes
		}
	}
}

func (c completion) choices() []beam.Choice {
	choices := make([]beam.Choice, len(c.Steps[0].Top))
	for i, t := range c.Steps[0].Top {
		choices[i] = beam.Choice{Token: t.ID, LogProb: float32(math.Inf(-1))}
		if t.LogProb != nil && *t.LogProb > -math.MaxFloat32 {
			choices[i].LogProb = float32(*t.LogProb)
		}
	}
	return choices
}
