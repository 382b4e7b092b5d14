// Package transformer runs the networks of Hugging Face checkpoints. It takes
// token ids and gives logits or states, and knows nothing of text or search.
//
// An architecture is one file, which registers a function that puts the shared
// layers together. Nothing else knows one family from another.
package transformer

import (
	"context"

	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/model/batching"
	"github.com/plumb/plumb/internal/model/kvcache"
)

// A Model is a loaded network. Goroutines may share it.
type Model struct {
	Config
	// Warnings name the fields of config.json and the tensors that play no part.
	Warnings []string

	encoder, decoder *stack // one may be nil
	output           *linear
	bytes            int64 // of the matrices
	widest           int   // of their inputs

	queue *batching.Queue[*Decoder] // nil if searches do better apart
	shelf *kvcache.Shelf
}

// A stack is an encoder or a decoder.
type stack struct {
	embedding
	blocks     []block
	outputNorm *norm   // or nil
	rotary     *rotary // or nil

	tables, tableWidth int              // of the key-value cache
	crosses            []crossAttention // those among the blocks
}

// forward turns the embedded tokens of a pass into the stack's output.
func (s *stack) forward(ctx context.Context, p *pass) error {
	if cuts := p.cuts(); cuts != nil {
		return s.forwardParts(ctx, p, cuts)
	}
	return s.forwardWhole(ctx, p)
}

func (s *stack) forwardWhole(ctx context.Context, p *pass) error {
	for _, b := range s.blocks {
		if err := ctx.Err(); err != nil {
			return err
		}
		b.forward(p)
	}
	if s.outputNorm != nil {
		p.normalizing.set(p.state, s.outputNorm, p.state)
	}
	return nil
}

// An embedding gives a stack its input.
type embedding struct {
	tokens    *linear
	scale     float32    // of the tokens' vectors; 0 means 1
	positions vec.Matrix // added to them, if it has rows
	unplaced  *int       // a token that gets no position, if set
	inputNorm *norm      // or nil
}

func (e *embedding) embed(dst []float32, token, position int) {
	e.tokens.row(dst, token)
	if e.scale != 0 {
		vec.Affine(dst, dst, e.scale, 0)
	}
	if e.positions.Rows > 0 && (e.unplaced == nil || token != *e.unplaced) {
		vec.Add(dst, dst, e.positions.Row(position))
	}
	if e.inputNorm != nil {
		e.inputNorm.apply(dst, dst)
	}
}
