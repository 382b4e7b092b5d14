package remote

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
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
	plain  int          // a token that is a whole character
	hidden map[int]bool // special tokens that the server may spell

	steps    atomic.Int64  // of all searches, by which one can tell that it is not alone
	noCopies atomic.Bool   // the server has refused to copy a slot
	fetching chan struct{} // holds a value while all pieces are being fetched

	mu       sync.Mutex
	known    map[int][]byte  // the pieces that replies have held
	all      [][]byte        // every piece, once fetched
	specials map[string]bool // whether a spelling is a special token's
	uses     []slotUse       // by slot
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
	f.vocab = card.Meta.Vocab
	f.context = min(props.Settings.Context, maxContext)
	f.slots = props.Slots
	if f.vocab < 1 || f.vocab > maxVocab || f.context < 1 || f.slots < 1 {
		return nil, fmt.Errorf("%s has a vocabulary of %d, a context of %d and %d slots: "+
			"start llama-server with one model, by -m or -hf", c, f.vocab, f.context, f.slots)
	}
	l := &llama{
		client:   c,
		facts:    f,
		hidden:   map[int]bool{},
		fetching: make(chan struct{}, 1),
		known:    map[int][]byte{},
		specials: map[string]bool{},
		uses:     make([]slotUse, min(f.slots, maxSlots)),
	}
	if err := l.findStart(ctx); err != nil {
		return nil, err
	}
	if err := l.findEnd(ctx, props.End); err != nil {
		return nil, err
	}
	return l, l.hideSpecials(ctx)
}

// findStart finds what the tokenizer puts before a text: start tokens, and a space.
func (l *llama) findStart(ctx context.Context) error {
	bare, err := l.tokenize(ctx, tokenizeRequest{Content: "a"})
	if err != nil {
		return err
	}
	var framed struct{ Tokens []int }
	if err := l.call(ctx, "/tokenize", tokenizeRequest{Content: "a", AddSpecial: true}, &framed); err != nil {
		return err
	}
	if len(bare) == 0 || !slices.Contains(framed.Tokens, bare[0].ID) {
		return fmt.Errorf("%s has no token for the letter a", l)
	}
	l.start = framed.Tokens[:slices.Index(framed.Tokens, bare[0].ID)]
	l.plain = bare[len(bare)-1].ID
	l.stripsSpace = strings.HasPrefix(bare[0].spelling(), " ")
	return nil
}

// findEnd finds the end tokens, of which the server names only one.
func (l *llama) findEnd(ctx context.Context, spelling string) error {
	named, err := l.encode(ctx, spelling, true)
	if err != nil {
		return err
	}
	if len(named) == 1 {
		l.end = named
	}
	// Told to ignore the end, it bans every token that ends an output, and reports the bans.
	var reply struct {
		Settings struct {
			Bans []struct{ Token int } `json:"logit_bias"`
		} `json:"generation_settings"`
	}
	request := completionRequest{Prompt: [][]int{{l.plain}}, Predict: 1, IgnoreEnd: true}
	if err := l.call(ctx, "/completion", request, &reply); err != nil {
		return err
	}
	for _, ban := range reply.Settings.Bans {
		if !slices.Contains(l.end, ban.Token) {
			l.end = append(l.end, ban.Token)
		}
	}
	for _, token := range l.end {
		l.hidden[token] = true
	}
	return nil
}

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
