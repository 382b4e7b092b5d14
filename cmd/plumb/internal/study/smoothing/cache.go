package smoothing

import (
	"context"
	"encoding/binary"

	"github.com/plumb/plumb/beam"
)

// cacheValues is how many logits a rowCache keeps: 1 GiB.
const cacheValues = 1 << 28

// A rowCache is a Scorer for one source that remembers its replies. The study's
// searches of a sentence visit mostly the same prefixes, so the network runs
// once for all of them. When it is full it keeps what it has.
type rowCache struct {
	inner beam.Scorer
	vocab int
	limit int // of rows kept

	known   map[string][]float32 // by the row's tokens
	buffers [][]float32          // those of known, then spare ones from earlier sources

	key     []byte
	missing []beam.Row
	places  []place
	reply   []float32
}

// A place pairs a row that was asked for with the missing one that has its tokens.
type place struct{ row, missing int }

func newRowCache(vocab int) *rowCache {
	return &rowCache{vocab: vocab, limit: cacheValues / vocab, known: make(map[string][]float32)}
}

// reset turns to another source, and keeps the memory.
func (c *rowCache) reset(inner beam.Scorer) {
	c.inner = inner
	clear(c.known)
}

func (c *rowCache) Score(ctx context.Context, rows []beam.Row) ([]float32, error) {
	if size := len(rows) * c.vocab; cap(c.reply) < size {
		c.reply = make([]float32, size)
	}
	c.missing, c.places = c.missing[:0], c.places[:0]
	asked := make(map[string]int) // by key, the place in c.missing
	for i, row := range rows {
		key := c.keyOf(row)
		if logits, ok := c.known[string(key)]; ok {
			copy(c.reply[i*c.vocab:], logits)
			continue
		}
		if _, ok := asked[string(key)]; !ok {
			asked[string(key)] = len(c.missing)
			row.Input, row.Parent = 0, -1 // the inner Scorer may not have seen the previous call
			c.missing = append(c.missing, row)
		}
		c.places = append(c.places, place{i, asked[string(key)]})
	}
	if len(c.missing) > 0 {
		computed, err := c.inner.Score(ctx, c.missing)
		if err != nil {
			return nil, err
		}
		for _, p := range c.places {
			logits := computed[p.missing*c.vocab:][:c.vocab]
			copy(c.reply[p.row*c.vocab:], logits)
			c.keep(rows[p.row], logits)
		}
	}
	return c.reply[:len(rows)*c.vocab], nil
}

func (c *rowCache) keep(row beam.Row, logits []float32) {
	n := len(c.known)
	if n == c.limit || c.known[string(c.keyOf(row))] != nil {
		return
	}
	if n == len(c.buffers) {
		c.buffers = append(c.buffers, make([]float32, c.vocab))
	}
	copy(c.buffers[n], logits)
	c.known[string(c.keyOf(row))] = c.buffers[n]
}

// keyOf returns the row's key, which is valid until the next call.
func (c *rowCache) keyOf(row beam.Row) []byte {
	c.key = c.key[:0]
	for _, token := range row.Tokens {
		c.key = binary.AppendUvarint(c.key, uint64(token))
	}
	return c.key
}
