package remote

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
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
