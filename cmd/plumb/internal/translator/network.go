package translator

import (
	"math"

	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/train/nn"
)

// A network is transformers' MarianMTModel: post-norm layers with ReLU,
// sinusoidal positions, and one embedding matrix for source, target and output.
type network struct {
	parameters
	output    nn.Linear // its weight is the embedding matrix
	encoder   []encoderLayer
	decoder   []decoderLayer
	positions vec.Matrix
}

type encoderLayer struct {
	self *attention
	feed *feedForward
}

type decoderLayer struct {
	self, cross *attention
	feed        *feedForward
}

// sinusoids returns Marian's position table: sines in the first half of a row, cosines in the second.
func sinusoids(rows, width int) vec.Matrix {
	table := vec.Dense(rows, width, make([]float32, rows*width))
	for pos := range rows {
		for i := range width / 2 {
			sin, cos := math.Sincos(float64(pos) / math.Pow(10000, float64(2*i)/float64(width)))
			table.Row(pos)[i], table.Row(pos)[width/2+i] = float32(sin), float32(cos)
		}
	}
	return table
}

// embed lays the sequences end to end. With shift, each is delayed by one
// position behind the start token, whose embedding is zero.
func (n *network) embed(t *tape, sequences [][]int, shift int) sentences {
	spans, rows := make([]span, len(sequences)), 0
	for i, tokens := range sequences {
		spans[i] = span{rows, rows + len(tokens)}
		rows += len(tokens)
	}
	table := nn.Node{Matrix: n.output.Weight.In(t.Weights), Grad: n.output.Weight.In(t.Gradient)}
	scale := float32(math.Sqrt(float64(table.Cols)))
	x := t.Node(t.Matrix(rows, table.Cols))
	eachToken := func(f func(row, token int)) {
		for i, tokens := range sequences {
			for pos, token := range tokens[:len(tokens)-shift] {
				f(spans[i].from+shift+pos, token)
			}
		}
	}
	for _, s := range spans {
		copy(x.Data[s.from*x.Cols:s.to*x.Cols], n.positions.Data)
	}
	eachToken(func(row, token int) { vec.Axpy(x.Row(row), scale, table.Row(token)) })
	t.Record(func() {
		eachToken(func(row, token int) { vec.Axpy(table.Grad.Row(token), scale, x.Grad.Row(row)) })
	})
	return sentences{t.drop(x), spans}
}

// forward returns the summed loss of the pairs' target tokens. After it,
// t.Backward adds the gradient of that sum to the network's.
func (n *network) forward(t *tape, pairs []pair, loss Loss) (float64, error) {
	t.Reset()
	t.Weights = n.Values
	t.Gradient = n.Gradient
	t.Transposed = n.transposed
	sources, targets := make([][]int, len(pairs)), make([][]int, len(pairs))
	for i, p := range pairs {
		sources[i], targets[i] = p.source, p.target
	}
	x := n.embed(t, sources, 0)
	for _, l := range n.encoder {
		x.Node = l.feed.apply(t, l.self.apply(t, x, x))
	}
	y := n.embed(t, targets, 1)
	for _, l := range n.decoder {
		y.Node = l.self.apply(t, y, y)
		y.Node = l.feed.apply(t, l.cross.apply(t, y, x))
	}

	logits := t.Matrix(y.Rows, n.output.Bias.Cols)
	n.output.Forward(&t.Tape, logits, y.Matrix)
	sum := 0.0
	for i, tokens := range targets {
		for pos, token := range tokens {
			row := logits.Row(y.spans[i].from + pos)
			l, err := loss(row, row, token)
			if err != nil {
				return 0, err
			}
			sum += l
		}
	}
	t.Record(func() { n.output.Backward(&t.Tape, y.Grad, logits, y.Matrix) })
	return sum, nil
}
