package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/plumb/plumb/beam"
)

const (
	maxVocab   = 1 << 24
	maxContext = 1 << 30 // so that sums of lengths fit in 32 bits
)

// A llama is llama.cpp's server.
type llama struct {
	*client
	*facts
	plain int // a token that is a whole character

	steps    atomic.Int64 // of all searches, by which one can tell that it is not alone
	noCopies atomic.Bool  // the server has refused to copy a slot
	fetching chan struct{}

	mu       sync.Mutex
	known    map[int][]byte  // the pieces that replies have held
	all      [][]byte        // every piece, once fetched
	specials map[string]bool // whether a spelling is a special token's
}

func connectLlama(ctx context.Context, c *client, card card, f *facts) (*llama, error) {
	var props struct {
		Slots    int `json:"total_slots"`
		Settings struct {
			Context int `json:"n_ctx"`
		} `json:"default_generation_settings"`
		End string `json:"eos_token"`
	}
	if err := c.call(ctx, "/props", nil, &props); err != nil {
		return nil, err
	}
	f.vocab, f.context, f.slots = card.Meta.Vocab, min(props.Settings.Context, maxContext), props.Slots
	if f.vocab < 1 || f.vocab > maxVocab || f.context < 1 || f.slots < 1 {
		return nil, fmt.Errorf("%s has a vocabulary of %d, a context of %d and %d slots: start llama-server with one model, by -m or -hf",
			c, f.vocab, f.context, f.slots)
	}
	l := &llama{
		client: c, facts: f,
		fetching: make(chan struct{}, 1), known: map[int][]byte{}, specials: map[string]bool{},
	}
	return l, l.findTokens(ctx, props.End)
}

// findTokens finds the start and end tokens, which the server does not list.
func (l *llama) findTokens(ctx context.Context, end string) error {
	bare, err := l.encode(ctx, "a", false)
	if err != nil {
		return err
	}
	var framed struct{ Tokens []int }
	if err := l.call(ctx, "/tokenize", tokenizeRequest{Content: "a", AddSpecial: true}, &framed); err != nil {
		return err
	}
	if len(bare) == 0 || !slices.Contains(framed.Tokens, bare[0]) {
		return fmt.Errorf("%s has no token for the letter a", l)
	}
	l.start, l.plain = framed.Tokens[:slices.Index(framed.Tokens, bare[0])], bare[len(bare)-1]
	// Told to ignore the end, it bans every token that ends an output, and reports the bans.
	var reply struct {
		Settings struct {
			Bans []struct{ Token int } `json:"logit_bias"`
		} `json:"generation_settings"`
	}
	if err := l.call(ctx, "/completion", completionRequest{Prompt: [][]int{{l.plain}}, Predict: 1, IgnoreEnd: true}, &reply); err != nil {
		return err
	}
	if l.end, err = l.encode(ctx, end, true); len(l.end) > 1 {
		l.end = nil
	}
	for _, ban := range reply.Settings.Bans {
		if !slices.Contains(l.end, ban.Token) {
			l.end = append(l.end, ban.Token)
		}
	}
	return err
}

type completionRequest struct {
	Prompt       [][]int  `json:"prompt"`
	Predict      int      `json:"n_predict"`
	Listed       int      `json:"n_probs"`
	Temperature  float64  `json:"temperature"`
	Cache        bool     `json:"cache_prompt"`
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

// complete lists n tokens after each row. The replies are in the order of the rows.
func (l *llama) complete(ctx context.Context, rows [][]int, n int) (completions, error) {
	// The list is left out when the token drawn is part of a character. A bias
	// makes it a whole one, and does not enter the probabilities.
	const certain = 1000
	var replies completions
	err := l.call(ctx, "/completion", completionRequest{
		Prompt: rows, Predict: 1, Listed: n, Cache: true, Bias: [][2]int{{l.plain, certain}},
		Fields: []string{"index", "id_slot", "truncated", "completion_probabilities", "timings"},
	}, &replies)
	if err != nil {
		return nil, err
	}
	if len(replies) != len(rows) {
		return nil, fmt.Errorf("%s gave %d replies for %d rows", l, len(replies), len(rows))
	}
	slices.SortFunc(replies, func(a, b completion) int { return a.Index - b.Index })
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, r := range replies {
		switch {
		case r.Index != i:
			return nil, fmt.Errorf("%s gave no reply for row %d", l, i)
		case r.Truncated:
			return nil, fmt.Errorf("%s cut a row short: it is %w", l, ErrTooLong)
		case len(r.Steps) == 0 || len(r.Steps[0].Top) == 0:
			return nil, fmt.Errorf("%s gave no probabilities: it must be a llama-server that honours n_probs, with nothing between that drops them", l)
		}
		for _, t := range r.Steps[0].Top {
			if l.all == nil && t.Bytes != nil && 0 <= t.ID && t.ID < l.vocab {
				l.known[t.ID] = t.Bytes
			}
		}
	}
	return replies, nil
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

func (l *llama) search() topFunc {
	cached, lastStep := make(slots, min(l.slots, maxSlots)), int64(-1)
	return func(ctx context.Context, rows [][]int, n int) ([][]beam.Choice, error) {
		order, copies := cached.plan(rows)
		// Beside another search, the slot that a copy overwrites may hold that one's row.
		step := l.steps.Add(1)
		if step == lastStep+1 && !l.noCopies.Load() {
			l.copySlots(ctx, copies)
		}
		lastStep = step
		sent := make([][]int, len(rows))
		for i, row := range order {
			sent[i] = rows[row]
		}
		replies, err := l.complete(ctx, sent, n)
		if err != nil {
			return nil, err
		}
		lists := make([][]beam.Choice, len(rows))
		for i, reply := range replies {
			lists[order[i]] = reply.choices()
			if slot := reply.Slot; 0 <= slot && slot < len(cached) {
				cached[slot] = append(cached[slot][:0], sent[i]...)
			}
		}
		return lists, nil
	}
}

// copySlots goes through a file, which a server started with --slot-save-path allows.
// The file holds its tokens too, so a client that overwrites it changes no result. Nor
// does a failure, and the step's own request will report one that lasts.
//
// Asking for several completions also copies a slot, but the server then clears the copies.
func (l *llama) copySlots(ctx context.Context, copies []slotCopy) {
	act := func(slot int, action string) error {
		return l.call(ctx, fmt.Sprintf("/slots/%d?action=%s", slot, action), map[string]string{"filename": "plumb.slot"}, new(struct{}))
	}
	for i, c := range copies {
		var err error
		if i == 0 || c.from != copies[i-1].from {
			err = act(c.from, "save")
		}
		if err == nil {
			err = act(c.to, "restore")
		}
		if err != nil {
			r, refused := errors.AsType[*refusal](err)
			l.noCopies.Store(refused && !r.passing())
			return
		}
	}
}
