package translator

import (
	"math"
	"math/rand/v2"
	"testing"
)

var tinyShape = Shape{Layers: 2, Width: 8, Heads: 2, FeedForward: 12}

var tinyPairs = []pair{
	{[]int{2, 3, 4, 0}, []int{5, 6, 0}},
	{[]int{7, 0}, []int{2, 2, 8, 3, 1, 0}},
	{[]int{4, 4, 8, 6, 5, 0}, []int{7, 0}},
}

// smoothedLoss is cross-entropy against a label smoothed by 0.1.
func smoothedLoss(grad, logits []float32, label int) (float64, error) {
	sum, loss := 0.0, 0.0
	for _, x := range logits {
		sum += math.Exp(float64(x))
	}
	for i, x := range logits {
		target, p := 0.1/float64(len(logits)), math.Exp(float64(x))/sum
		if i == label {
			target += 0.9
		}
		loss -= target * math.Log(p)
		grad[i] = float32(p - target)
	}
	return loss, nil
}

func tinyNetwork() *network {
	rng := rand.New(rand.NewPCG(1, 2))
	n := newNetwork(tinyShape, 9, rng)
	for i := range n.Values { // so that no bias is 0 and no gain 1
		n.Values[i] += float32(0.1 * rng.NormFloat64())
	}
	n.refresh()
	return n
}

func mustForward(t *testing.T, n *network, tp *tape, pairs []pair) float64 {
	t.Helper()
	loss, err := n.forward(tp, pairs, smoothedLoss)
	if err != nil {
		t.Fatal(err)
	}
	return loss
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	n := tinyNetwork()
	tp := &tape{dropout: newDropout(0.2, rand.New(rand.NewPCG(3, 4)))}
	loss := func() float64 {
		n.refresh()
		tp.dropout.rng = rand.New(rand.NewPCG(5, 6))
		return mustForward(t, n, tp, tinyPairs)
	}
	loss()
	tp.Backward()
	for name, p := range n.named {
		values, gradient := p.In(n.Values).Data, p.In(n.Gradient).Data
		var miss, size float64
		for i, w := range values {
			const h = 1.0 / 1024
			values[i] = w + h
			above := loss()
			values[i] = w - h
			want := (above - loss()) / (2 * h)
			values[i] = w
			miss, size = math.Hypot(miss, want-float64(gradient[i])), math.Hypot(size, want)
		}
		if noise := 1e-3 * math.Sqrt(float64(len(values))); miss > 0.01*size+noise {
			t.Errorf("%s: a gradient of norm %.4f is off by %.4f", name, size, miss)
		}
	}
}

func TestPackedSentencesDoNotSeeEachOther(t *testing.T) {
	n, apart := tinyNetwork(), 0.0
	for i := range tinyPairs {
		apart += mustForward(t, n, new(tape), tinyPairs[i:i+1])
	}
	if packed := mustForward(t, n, new(tape), tinyPairs); math.Abs(packed-apart) > 1e-4 {
		t.Errorf("the loss is %v packed and %v apart", packed, apart)
	}
}

func TestParameterCount(t *testing.T) {
	if got, want := int64(len(tinyNetwork().Values)), tinyShape.parameterCount(9); got != want {
		t.Errorf("the network has %d weights, and parameterCount says %d", got, want)
	}
}
