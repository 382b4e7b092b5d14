// Package transformer runs encoder-decoder Transformers of the T5, BART and
// Marian families. It takes token ids and gives logits, and knows nothing of
// text or search.
package transformer

import "github.com/plumb/plumb/internal/compute/vec"

// A Model is a loaded network. It never changes, so goroutines may share it.
type Model struct {
	Config
	encoder, decoder stack
	output           *linear
}

// stack is an encoder or a decoder.
type stack struct {
	embedding  *linear
	embedScale float32
	positions  vec.Matrix    // added to the embeddings; T5 has none
	distances  *relativeBias // added to self-attention scores; only T5 has it
	inputNorm  *norm
	outputNorm *norm
	layers     []layer

	width, heads, headWidth int
	scoreScale              float32
	normFirst               bool // normalise a block's input, rather than the sum after it
}

// inner is the width of all heads together.
func (s *stack) inner() int { return s.heads * s.headWidth }

// head views one head of one of the projections that lie side by side in m.
func (s *stack) head(m vec.Matrix, projection, head int) vec.Matrix {
	from := projection*s.inner() + head*s.headWidth
	return m.ColRange(from, from+s.headWidth)
}

// block is what the three parts of a layer have in common: a projection in,
// some mixing, and a projection out that is added to the running state.
type block struct {
	norm    *norm
	in, out *linear
}

type layer struct {
	self        block   // in gives queries, keys and values
	cross       block   // in gives queries; decoders only
	memory      *linear // gives cross's keys and values from the encoder's output
	feedForward block
	gate        *linear // multiplies feedForward's hidden units, if set
}

// embed writes the input state of a token at a position.
func (s *stack) embed(dst []float32, token, position int) {
	s.embedding.row(dst, token)
	vec.Affine(dst, dst, s.embedScale, 0)
	if s.positions.Rows > 0 {
		vec.Add(dst, dst, s.positions.Row(position))
	}
	if s.inputNorm != nil {
		s.inputNorm.apply(dst, dst)
	}
}
