package transformer

import (
	"context"
	"fmt"

	"github.com/plumb/plumb/internal/compute/parallel"
	"github.com/plumb/plumb/internal/compute/scratch"
	"github.com/plumb/plumb/internal/compute/vec"
)

// encodeTogether is the number of tokens past which no more sources join a pass.
const encodeTogether = 384

// Encode sets dst to the encoder's last states: a row for each token, source after source.
// A source's rows do not depend on the others, and the scratch space does not grow with their number.
func (m *Model) Encode(ctx context.Context, dst *vec.Matrix, sources [][]int) error {
	if m.encoder == nil {
		return fmt.Errorf("a %s model has no encoder", m.Family)
	}
	if err := m.checkSources(sources); err != nil {
		return err
	}
	tokens := 0
	for _, source := range sources {
		tokens += len(source)
	}
	dst.Resize(tokens, m.Width)
	rest := dst.Data
	return m.encode(ctx, sources, func(p *pass, _ int) { rest = rest[copy(rest, p.state.Data):] })
}

func (m *Model) checkSources(sources [][]int) error {
	for i, source := range sources {
		if err := checkTokens(source, m.MaxSource, m.SourceVocab); err != nil && len(sources) == 1 {
			return fmt.Errorf("the source %w", err)
		} else if err != nil {
			return fmt.Errorf("source %d %w", i, err)
		}
	}
	return nil
}

// encode runs the encoder over sources laid end to end, with no padding. It
// shows each pass to done, with the index of the source in its first span.
func (m *Model) encode(ctx context.Context, sources [][]int, done func(p *pass, first int)) error {
	p := passes.Get().(*pass)
	defer p.release()
	for first := 0; first < len(sources); first += len(p.spans) {
		p.spans = p.spans[:0]
		tokens := 0
		for i := first; i < len(sources) && tokens < encodeTogether; i++ {
			p.spans = append(p.spans, span{from: tokens, to: tokens + len(sources[i])})
			tokens += len(sources[i])
		}
		p.state.Resize(tokens, m.Width)
		for i, s := range p.spans {
			for position, token := range sources[first+i] {
				m.encoder.embed(p.state.Row(s.from+position), token, position)
			}
		}
		if err := m.encoder.forward(ctx, p); err != nil {
			return err
		}
		done(p, first)
	}
	return nil
}

// A memory is a source as the decoder sees it.
type memory struct {
	source  []int
	heads   []headMemory // by layer and head; nil until the source is encoded
	storage [][]float32  // by layer: its heads, in their order, so that a step reads it from start to end
}

// layOut makes room for one of the layers. Layer by layer, the collector has time to free an earlier source's room.
func (m *memory) layOut(crosses []crossAttention, layer int) {
	a := crosses[layer]
	if layer == 0 {
		m.heads, m.storage = make([]headMemory, len(crosses)*a.heads), scratch.Sized(m.storage, len(crosses))
	}
	format := a.memory.cacheFormat()
	keys := vec.PackedSize(len(m.source), a.headWidth, format)
	values := vec.PackedSize(a.headWidth, len(m.source), format)
	m.storage[layer] = scratch.Sized(m.storage[layer], a.heads*(keys+values))
	for i := range a.heads {
		own, head := m.storage[layer][i*(keys+values):], &m.heads[a.first+i]
		head.keys.Use(own[:keys], format)
		head.values.Use(own[keys:][:values], format)
	}
}

// prefetch starts to fetch one of a layer's heads. The processor follows a long one by itself, once it has begun.
func (m *memory) prefetch(a *attention, head int) {
	const most = 8 << 10 // float32s
	layer := m.storage[a.first/a.heads]
	size := len(layer) / a.heads
	vec.Prefetch(layer[head*size:][:min(size, most)])
}

// remember encodes sources, and projects each into every decoder layer's keys and values.
func (m *Model) remember(ctx context.Context, memories []*memory) error {
	if len(memories) == 0 {
		return nil
	}
	var sources [][]int
	for _, memory := range memories {
		sources = append(sources, memory.source)
	}
	return m.encode(ctx, sources, func(p *pass, first int) {
		for layer, a := range m.decoder.crosses {
			for _, memory := range memories[first:][:len(p.spans)] {
				memory.layOut(m.decoder.crosses, layer)
			}
			p.product.set(&p.projected, a.memory, p.state)
			parallel.Do(len(p.spans)*a.heads, parallel.Func(func(i int) {
				s, head := p.spans[i/a.heads], i%a.heads
				packed := &memories[first+i/a.heads].heads[a.first+head]
				packed.pack(a.attention, p.projected.RowRange(s.from, s.to), head)
			}))
		}
	})
}
