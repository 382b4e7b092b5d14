package transformer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/model/kvcache"
)

// A Decoder continues targets for a batch of sources. It serves one goroutine.
type Decoder struct {
	model    *Model
	memories []memory // by input
	cache    *kvcache.Cache
	logits   vec.Matrix
}

// NewDecoder checks and copies the sources. Each is encoded when first needed.
func (m *Model) NewDecoder(sources [][]int) (*Decoder, error) {
	d := &Decoder{model: m, cache: kvcache.New(m.decoder.tables, m.decoder.tableWidth)}
	for i, source := range sources {
		if err := checkTokens(source, m.MaxSource, m.SourceVocab); err != nil {
			if len(sources) == 1 {
				return nil, fmt.Errorf("the source %w", err)
			}
			return nil, fmt.Errorf("source %d %w", i, err)
		}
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
// depend on the cache, the other rows or the number of threads.
func (d *Decoder) Step(ctx context.Context, rows []kvcache.Row) (vec.Matrix, error) {
	if err := d.plan(ctx, rows); err != nil || len(rows) == 0 {
		return vec.Matrix{}, err
	}
	if err := d.model.decode(ctx, d); err != nil {
		d.cache.Reset() // its newest slots were never filled
		return vec.Matrix{}, err
	}
	return d.logits, nil
}

// plan checks the rows, encodes the sources that they are the first to name, and finds what the cache lacks.
func (d *Decoder) plan(ctx context.Context, rows []kvcache.Row) error {
	var fresh []*memory
	for i, row := range rows {
		if row.Input < 0 || row.Input >= len(d.memories) {
			return fmt.Errorf("row %d is for input %d, but there are %d sources", i, row.Input, len(d.memories))
		}
		if err := checkTokens(row.Tokens, d.model.MaxTarget, d.model.TargetVocab); err != nil {
			return fmt.Errorf("row %d %w", i, err)
		}
		if memory := &d.memories[row.Input]; memory.heads == nil && !slices.Contains(fresh, memory) {
			fresh = append(fresh, memory)
		}
	}
	if err := d.model.remember(ctx, fresh); err != nil {
		return err
	}
	d.cache.Plan(rows)
	d.logits.Resize(len(rows), d.model.TargetVocab)
	return nil
}

// decode runs the planned steps of several Decoders in one pass, and gives each its logits.
func (m *Model) decode(ctx context.Context, plans ...*Decoder) error {
	p := passes.Get().(*pass)
	defer p.release()
	rows := 0
	for _, d := range plans {
		rows += d.logits.Rows
		for _, t := range d.cache.Work {
			if memory := &d.memories[t.Input]; len(p.spans) == 0 || p.spans[len(p.spans)-1].memory != memory {
				p.spans = append(p.spans, span{from: len(p.tokens), memory: memory})
			}
			p.tokens = append(p.tokens, t)
			p.spans[len(p.spans)-1].to = len(p.tokens)
		}
	}
	p.state.Resize(len(p.tokens), m.Width)
	for i, t := range p.tokens {
		m.decoder.embed(p.state.Row(i), t.ID, t.Position())
	}
	if err := m.decoder.forward(ctx, p); err != nil {
		return err
	}
	p.normed.Resize(rows, m.Width)
	token, row := 0, 0
	for _, d := range plans {
		for i := range d.logits.Rows {
			copy(p.normed.Row(row+i), p.state.Row(token+d.cache.Last(i)))
		}
		token, row = token+len(d.cache.Work), row+d.logits.Rows
	}
	if len(plans) == 1 {
		p.product.set(&plans[0].logits, m.output, p.normed)
		return nil
	}
	p.product.set(&p.projected, m.output, p.normed)
	for logits, i := p.projected.Data, 0; i < len(plans); i++ {
		logits = logits[copy(plans[i].logits.Data, logits):]
	}
	return nil
}

// Need bounds the bytes that a Decoder holds for one source of so many tokens,
// with so many rows that each reach so many tokens.
func (m *Model) Need(source, rows, length int) int64 {
	perToken := int64(m.decoder.tables * 2 * m.decoder.tableWidth * 4)
	slots := int64(rows) * int64(length) * 3 / 2
	return perToken*(int64(source+vec.PanelRows)+slots) + 4*int64(rows)*int64(m.TargetVocab)
}
