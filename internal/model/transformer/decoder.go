package transformer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/model/batching"
	"github.com/plumb/plumb/internal/model/kvcache"
)

// A Decoder continues targets for a batch of sources. It serves one goroutine.
type Decoder struct {
	model    *Model
	memories []memory // by input
	cache    *kvcache.Cache
	started  int // inputs below this one have had a row
	caller   batching.Caller[*Decoder]

	// The step that is planned.
	rows     []kvcache.Row
	from, to int        // the part of the cache's Work for the next pass
	last     vec.Matrix // the state of each row's last token
	logits   vec.Matrix
}

// NewDecoder checks and copies the sources. Each is encoded when first needed.
// A model with no encoder takes none.
func (m *Model) NewDecoder(sources [][]int) (*Decoder, error) {
	if m.DecoderOnly && len(sources) > 0 {
		return nil, errors.New("a decoder-only model takes no source: its prompt opens each row")
	}
	if err := m.checkSources(sources); err != nil {
		return nil, err
	}
	d := &Decoder{model: m, cache: kvcache.New(m.decoder.tables, m.decoder.tableWidth, m.shelf)}
	for _, source := range sources {
		d.memories = append(d.memories, memory{source: slices.Clone(source)})
	}
	return d, nil
}

func checkTokens(tokens []int, limit, vocab int) error {
	if len(tokens) == 0 {
		return errors.New("has no tokens, and the model needs at least one")
	}
	if len(tokens) > limit {
		return fmt.Errorf("has %d tokens, and the model takes at most %d", len(tokens), limit)
	}
	for _, token := range tokens {
		if token < 0 || token >= vocab {
			return fmt.Errorf("has token %d, outside the vocabulary of %d", token, vocab)
		}
	}
	return nil
}

// Step returns a row of logits for each row, valid until the next call. It
// computes only the tokens that are not in its cache, and a row's logits do not
// depend on the cache, the other rows, other Decoders or the number of threads.
func (d *Decoder) Step(ctx context.Context, rows []kvcache.Row) (vec.Matrix, error) {
	if err := d.plan(ctx, rows); err != nil || len(rows) == 0 {
		return vec.Matrix{}, err
	}
	if err := d.run(ctx); err != nil {
		d.cache.Reset() // its newest slots were never filled
		return vec.Matrix{}, err
	}
	d.cache.Shelve(d.rows)
	return d.logits, nil
}

// plan checks the rows, encodes the sources that they are the first to name, and finds what the cache lacks.
func (d *Decoder) plan(ctx context.Context, rows []kvcache.Row) error {
	var fresh []*memory
	started := d.started
	d.rows = append(d.rows[:0], rows...)
	for i, row := range rows {
		d.rows[i].First = row.Input >= d.started
		started = max(started, row.Input+1)
		if d.model.DecoderOnly {
			if len(row.Tokens) > d.model.MaxTarget {
				return fmt.Errorf("row %d has %d tokens, prompt and output together, "+
					"and the model's context holds %d: shorten the prompt or lower MaxLen",
					i, len(row.Tokens), d.model.MaxTarget)
			}
			d.rows[i].Input = 0 // so that prompts share what they start with
		} else if row.Input < 0 || row.Input >= len(d.memories) {
			return fmt.Errorf("row %d is for input %d, but there are %d sources", i, row.Input, len(d.memories))
		} else if memory := &d.memories[row.Input]; memory.heads == nil && !slices.Contains(fresh, memory) {
			fresh = append(fresh, memory)
		}
		if err := checkTokens(row.Tokens, d.model.MaxTarget, d.model.TargetVocab); err != nil {
			return fmt.Errorf("row %d %w", i, err)
		}
	}
	if started > d.started && len(fresh) > 0 {
		d.handOn(fresh)
	}
	d.started = started
	if err := cmp.Or(ctx.Err(), d.model.remember(ctx, fresh)); err != nil {
		return err
	}
	d.cache.Plan(d.rows)
	d.last.Resize(len(rows), d.model.Width)
	d.logits.Resize(len(rows), d.model.TargetVocab)
	return nil
}

// handOn frees the memories of inputs that have left a batch which others now join,
// and gives their storage to those. One that comes back is encoded again.
func (d *Decoder) handOn(fresh []*memory) {
	present := make([]bool, len(d.memories))
	for _, row := range d.rows {
		present[row.Input] = true
	}
	for i := range d.memories {
		if m := &d.memories[i]; m.heads != nil && !present[i] {
			if len(fresh) > 0 {
				fresh[0].storage, fresh = m.storage, fresh[1:]
			}
			m.heads, m.storage = nil, nil
		}
	}
}

// run takes a small step to the model's queue. A large one has little to gain
// there and would hold up the others, so it runs beside them, a block at a time.
func (d *Decoder) run(ctx context.Context) error {
	work := len(d.cache.Work)
	d.from, d.to = 0, work
	if d.model.queue != nil && work <= maxSharedStep {
		return d.model.queue.Do(ctx, &d.caller, d, work)
	}
	for block := ceilDiv(work, ceilDiv(work, maxPass)); d.from < work; d.from = d.to {
		d.to = min(d.from+block, work)
		if err := d.model.decode(ctx, []*Decoder{d}); err != nil {
			return err
		}
	}
	return nil
}

// decode runs the planned tokens of several Decoders in one pass. If those are
// the last of their steps, as they must be when there are several, it gives them their logits.
func (m *Model) decode(ctx context.Context, plans []*Decoder) error {
	p := passes.Get().(*pass)
	defer p.release()
	for _, d := range plans {
		d.enter(p)
	}
	p.state.Resize(len(p.tokens), m.Width)
	if m.decoder.rotary != nil {
		p.turns.Resize(len(p.tokens), m.decoder.tableWidth)
	}
	for i, t := range p.tokens {
		m.decoder.embed(p.state.Row(i), t.ID, t.Position())
		if m.decoder.rotary != nil {
			m.decoder.rotary.turn(p.turns.Row(i), t.Position())
		}
	}
	if err := m.decoder.forward(ctx, p); err != nil {
		return err
	}
	first := 0
	for _, d := range plans {
		for row := range d.rows {
			if token := d.cache.Last(row); d.from <= token && token < d.to {
				copy(d.last.Row(row), p.state.Row(first+token-d.from))
			}
		}
		first += d.to - d.from
	}
	if d := plans[0]; len(plans) > 1 {
		m.shareLogits(p, plans)
	} else if d.to == len(d.cache.Work) {
		p.product.set(&d.logits, m.output, d.last)
	}
	return nil
}

// enter adds the planned tokens to a pass.
func (d *Decoder) enter(p *pass) {
	for _, t := range d.cache.Work[d.from:d.to] {
		p.tokens = append(p.tokens, t)
		if d.memories == nil {
			continue
		}
		if memory := &d.memories[t.Input]; len(p.spans) == 0 || p.spans[len(p.spans)-1].memory != memory {
			p.spans = append(p.spans, span{from: len(p.tokens) - 1, memory: memory})
		}
		p.spans[len(p.spans)-1].to = len(p.tokens)
	}
}

// shareLogits reads the output layer once for several Decoders.
func (m *Model) shareLogits(p *pass, plans []*Decoder) {
	states := p.normed.Data[:0]
	for _, d := range plans {
		states = append(states, d.last.Data...)
	}
	p.normed = vec.Dense(len(states)/m.Width, m.Width, states)
	p.product.set(&p.projected, m.output, p.normed)
	logits := p.projected.Data
	for _, d := range plans {
		logits = logits[copy(d.logits.Data, logits):]
	}
}
