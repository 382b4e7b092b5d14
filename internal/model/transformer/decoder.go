package transformer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plumb/plumb/internal/compute/vec"
)

// A Row asks for the logits of the token that follows Tokens, given source
// Input. Parent is the row of the previous call that it probably extends, or -1.
type Row struct {
	Input, Parent int
	Tokens        []int
}

// A Decoder continues targets for a batch of sources. It serves one goroutine.
type Decoder struct {
	model    *Model
	sources  [][]int
	memories [][]headMemory // by input; nil until a row names it
	tree     prefixTree
	tables   []vec.Matrix // by layer and head: a key and a value for each slot of the tree
	logits   vec.Matrix

	self  prefixAttention
	cross crossAttention
}

// NewDecoder checks and copies the sources. Each is encoded when first needed.
func (m *Model) NewDecoder(sources [][]int) (*Decoder, error) {
	d := &Decoder{model: m, memories: make([][]headMemory, len(sources))}
	d.tables = make([]vec.Matrix, len(m.decoder.layers)*m.decoder.heads)
	d.tree.spare = spareBytes / (len(d.tables) * 2 * m.decoder.headWidth * 4)
	for i, source := range sources {
		if err := checkTokens(source, m.MaxSource, m.SourceVocab); err != nil {
			if len(sources) == 1 {
				return nil, fmt.Errorf("the source %w", err)
			}
			return nil, fmt.Errorf("source %d %w", i, err)
		}
		d.sources = append(d.sources, slices.Clone(source))
	}
	return d, nil
}

// spareBytes is how much cache may be kept for a search that backtracks.
const spareBytes = 128 << 20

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
func (d *Decoder) Step(ctx context.Context, rows []Row) (vec.Matrix, error) {
	for i, row := range rows {
		if row.Input < 0 || row.Input >= len(d.sources) {
			return vec.Matrix{}, fmt.Errorf("row %d is for input %d, but there are %d sources", i, row.Input, len(d.sources))
		}
		if err := checkTokens(row.Tokens, d.model.MaxTarget, d.model.TargetVocab); err != nil {
			return vec.Matrix{}, fmt.Errorf("row %d %w", i, err)
		}
	}
	if err := d.encode(ctx, rows); err != nil || len(rows) == 0 {
		return vec.Matrix{}, err
	}
	p := startPass(&d.model.decoder)
	defer p.release()
	d.tree.plan(rows)
	d.growTables()
	if err := d.decode(ctx, p); err != nil {
		d.tree = prefixTree{spare: d.tree.spare} // its newest slots were never filled
		return vec.Matrix{}, err
	}
	p.normed.Resize(len(rows), p.width)
	for i := range rows {
		copy(p.normed.Row(i), p.state.Row(d.tree.lastToken(i)))
	}
	p.product.set(&d.logits, d.model.output, p.normed)
	return d.logits, nil
}

func (d *Decoder) growTables() {
	for i, old := range d.tables {
		if slots := len(d.tree.nodes); old.Rows < slots {
			d.tables[i].Resize(slots, 2*d.model.decoder.headWidth)
			copy(d.tables[i].Data, old.Data)
		}
	}
}

// decode runs the tokens that the tree has planned through the layers.
func (d *Decoder) decode(ctx context.Context, p *pass) error {
	paths := d.tree.work
	p.state.Resize(len(paths), p.width)
	for i, path := range paths {
		n := d.tree.nodes[path[len(path)-1]]
		p.embed(p.state.Row(i), int(n.token), len(path)-1)
		p.extend(int(n.input), 1)
	}
	for i := range p.layers {
		if err := ctx.Err(); err != nil {
			return err
		}
		y := &p.layers[i]
		d.self, d.cross = prefixAttention{p, d.tables[i*p.heads:], paths}, crossAttention{p, d.memories, i}
		p.enter(&y.self)
		p.runAttention(&y.self, p.heads, &d.self)
		p.enter(&y.cross)
		p.runAttention(&y.cross, len(p.spans)*p.heads, &d.cross)
		p.feedForward(y)
	}
	p.finish()
	return nil
}

// Need bounds the bytes that a Decoder holds for one source of so many tokens,
// with so many rows that each reach so many tokens.
func (m *Model) Need(source, rows, length int) int64 {
	perToken := int64(len(m.decoder.layers) * 2 * m.decoder.inner() * 4)
	slots := int64(rows) * int64(length) * 3 / 2
	return perToken*(int64(source+vec.PanelRows)+slots) + 4*int64(rows)*int64(m.TargetVocab)
}
