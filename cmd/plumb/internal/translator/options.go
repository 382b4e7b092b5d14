package translator

import "fmt"

const (
	maxPositions  = 256 // of the saved model
	maxWidth      = 4096
	maxParameters = 64 << 20 // the weights and Adam's two moments fit in one saved state
)

// A Loss returns the loss of one prediction, and writes its gradient with
// respect to the logits to grad, which may be logits itself.
type Loss func(grad, logits []float32, label int) (float64, error)

// A Shape is the size of a network.
type Shape struct {
	Layers      int // of the encoder, and of the decoder
	Width       int
	Heads       int
	FeedForward int
}

// Options are everything but the data that decides a run's result.
type Options struct {
	Shape
	Pieces    int     // the most that the vocabulary may have, with the end and unknown tokens
	MaxTokens int     // pairs with a longer side are skipped
	Epochs    int     // the rate falls linearly to zero over them
	Batch     int     // target tokens an update
	Warmup    int     // updates over which the rate rises
	Rate      float64 // Adam's, at its peak
	Dropout   float64 // of the embeddings and of each sublayer's output
	Seed      uint64
	// Alpha is the label smoothing of the Loss. It is only recorded, so that a
	// run is not resumed under another loss.
	Alpha float64
}

// DefaultOptions suit some tens of thousands of short sentences.
func DefaultOptions() Options {
	return Options{
		Shape:  Shape{Layers: 2, Width: 128, Heads: 4, FeedForward: 256},
		Pieces: 3000, MaxTokens: 128, Epochs: 10, Batch: 1000, Warmup: 500, Rate: 0.003, Dropout: 0.05, Seed: 1,
		Alpha: 0.1,
	}
}

// Check returns an error that names the first option out of range.
func (o Options) Check() error {
	for _, r := range []struct {
		name               string
		value, least, most int
	}{
		{"number of layers", o.Layers, 1, 64},
		{"width", o.Width, 2, maxWidth},
		{"number of heads", o.Heads, 1, o.Width},
		{"feed-forward width", o.FeedForward, 2, 4 * maxWidth},
		{"number of pieces", o.Pieces, firstPiece + 2, 1 << 17},
		{"longest sentence", o.MaxTokens, 2, maxPositions},
		{"number of epochs", o.Epochs, 1, 10_000},
		{"batch", o.Batch, 1, 1 << 24},
		{"warm-up", o.Warmup, 0, 1 << 24},
	} {
		if r.value < r.least || r.value > r.most {
			return fmt.Errorf("the %s is %d; want %d to %d", r.name, r.value, r.least, r.most)
		}
	}
	switch count := o.parameterCount(o.Pieces); {
	case o.Width%2 != 0 || o.Width%o.Heads != 0:
		return fmt.Errorf("the width is %d; want an even multiple of the %d heads", o.Width, o.Heads)
	case count > maxParameters:
		return fmt.Errorf("the model would have %d weights; the limit is %d", count, maxParameters)
	case !(o.Rate > 0 && o.Rate <= 1):
		return fmt.Errorf("the rate is %v; want above 0 and at most 1", o.Rate)
	case !(o.Dropout >= 0 && o.Dropout < 1):
		return fmt.Errorf("the dropout is %v; want at least 0 and below 1", o.Dropout)
	case !(o.Alpha >= 0 && o.Alpha < 1):
		return fmt.Errorf("alpha is %v; want at least 0 and below 1", o.Alpha)
	}
	return nil
}
