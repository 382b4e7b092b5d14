package nn

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/train/nn/nntest"
)

// The graph uses every operation, and reads several of its nodes twice.
func TestGradientOfAGraph(t *testing.T) {
	var layout Layout
	window, down, context, out := layout.Linear(12, 4), layout.Linear(4, 4), layout.GRU(4, 2), layout.Linear(8, 2)
	rng := rand.New(rand.NewPCG(1, 2))
	weights, table := layout.Random(rng), vec.Dense(4, 3, normal(rng, 12))
	block := &Block{Values: table.Data, Gradient: make([]float32, len(table.Data)), RowSize: table.Cols}
	groups := []int32{0, 0, -1, 2, 1}
	var chain Batch
	chain.Chain(3)
	forward := func(gradient []float32) (*Tape, Node) {
		tape := &Tape{Weights: weights, Gradient: gradient}
		words := tape.Embed(block, []int32{3, 0, 3, 1, 2}, 1)
		for i := range words.Rows {
			words.Row(i)[table.Cols] = float32(i) / 4
		}
		tokens := tape.ReLU(tape.Linear(window, tape.Window(words)))
		pooled := tape.Recur(context, &chain, tape.Pool(tokens, groups, []float32{0.5, 1, 2}))
		return tape, tape.Linear(out, tape.Join(tape.Spread(tape.Linear(down, tokens), pooled, groups), words))
	}

	tape, y := forward(make([]float32, layout.Size()))
	projection := normal(rng, len(y.Data))
	copy(y.Grad.Data, projection)
	tape.Backward()
	loss := func() float64 {
		_, y := forward(nil)
		return nntest.Project(y.Data, projection)
	}
	nntest.CheckGradient(t, "weights", weights, tape.Gradient, 1e-3, 2e-3, loss)
	nntest.CheckGradient(t, "table", table.Data, block.Gradient, 1e-3, 2e-3, loss)
}

func TestWindow(t *testing.T) {
	for _, c := range []struct{ x, want []float32 }{
		{[]float32{1, 2}, []float32{0, 0, 1, 2, 0, 0}},
		{[]float32{1, 2, 3, 4, 5, 6}, []float32{0, 0, 1, 2, 3, 4, 1, 2, 3, 4, 5, 6, 3, 4, 5, 6, 0, 0}},
	} {
		var tape Tape
		var got []float32
		y := tape.Window(tape.Node(vec.Dense(len(c.x)/2, 2, c.x)))
		for i := range y.Rows {
			got = append(got, y.Row(i)...)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("Window(%v) = %v, want %v", c.x, got, c.want)
		}
	}
}
