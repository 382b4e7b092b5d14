package transformer

import (
	"context"

	"github.com/plumb/plumb/internal/compute/parallel"
)

// encodeTogether is the number of tokens past which no more sources join a pass.
const encodeTogether = 384

// encode fills in the memory of every input that rows name and that has none yet.
func (d *Decoder) encode(ctx context.Context, rows []Row) error {
	for len(rows) > 0 {
		p := startPass(&d.model.encoder)
		for ; len(rows) > 0 && p.tokens() < encodeTogether; rows = rows[1:] {
			input := rows[0].Input
			if d.memories[input] == nil && !p.holds(input) {
				p.extend(input, len(d.sources[input]))
			}
		}
		err := d.encodeSpans(ctx, p)
		p.release()
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) holds(input int) bool {
	for _, s := range p.spans {
		if s.input == input {
			return true
		}
	}
	return false
}

// encodeSpans runs the encoder over sources laid end to end, with no padding.
func (d *Decoder) encodeSpans(ctx context.Context, p *pass) error {
	if len(p.spans) == 0 {
		return nil
	}
	p.state.Resize(p.tokens(), p.width)
	for _, s := range p.spans {
		for position, token := range d.sources[s.input] {
			p.embed(p.state.Row(s.from+position), token, position)
		}
	}
	for i := range p.layers {
		if err := ctx.Err(); err != nil {
			return err
		}
		y := &p.layers[i]
		p.enter(&y.self)
		p.runAttention(&y.self, len(p.spans)*p.heads, sourceAttention{p})
		p.feedForward(y)
	}
	p.finish()
	d.remember(p)
	return nil
}

// remember projects the encoder's output into each decoder layer's keys and values.
func (d *Decoder) remember(p *pass) {
	decoder := &d.model.decoder
	for _, s := range p.spans {
		d.memories[s.input] = make([]headMemory, len(decoder.layers)*decoder.heads)
	}
	for layer, y := range decoder.layers {
		p.product.set(&p.projected, y.memory, p.state)
		parallel.Do(len(p.spans)*decoder.heads, parallel.Func(func(i int) {
			s, head := p.spans[i/decoder.heads], i%decoder.heads
			source := p.projected.RowRange(s.from, s.to)
			d.memories[s.input][layer*decoder.heads+head].pack(decoder.head(source, 0, head), decoder.head(source, 1, head))
		}))
	}
}
