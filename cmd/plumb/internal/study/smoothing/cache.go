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
	places  []int // of the missing rows among those asked for
	reply   []float32
}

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
	for i, row := range rows {
		if logits, ok := c.known[string(c.keyOf(row))]; ok {
			copy(c.reply[i*c.vocab:], logits)
			continue
		}
		row.Parent = -1 // the inner Scorer may not have seen the previous call
		c.missing, c.places = append(c.missing, row), append(c.places, i)
	}
	if len(c.missing) > 0 {
		computed, err := c.inner.Score(ctx, c.missing)
		if err != nil {
			return nil, err
		}
		for i, row := range c.missing {
			logits := computed[i*c.vocab:][:c.vocab]
			copy(c.reply[c.places[i]*c.vocab:], logits)
			c.keep(row, logits)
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
