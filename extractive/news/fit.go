package news

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/train/nn"
	"github.com/plumb/plumb/shuffle"
)

const (
	batchSize = 8 // documents
	rate      = 5e-3
	tableRate = 8e-3 // for the word vectors
)

// fit makes t.model and trains its network.
func (t *trainer) fit(ctx context.Context, samples []extractive.Sample) error {
	v, err := countVocabulary(ctx, samples)
	if err != nil {
		return err
	}
	m := &Model{vocabulary: v, weights: layers.Random(t.rng)}
	m.vectors.Resize(len(v.words), vectorSize)
	for i := range m.vectors.Data {
		m.vectors.Data[i] = float32(t.rng.NormFloat64() / 32)
	}
	t.model = m

	dense := &nn.Block{Values: m.weights, Gradient: make([]float32, len(m.weights))}
	table := &nn.Block{Values: m.vectors.Data, Gradient: make([]float32, len(m.vectors.Data)), RowSize: vectorSize}
	adam := nn.NewAdam([]*nn.Block{dense, table}, nn.AdamOptions{Beta1: 0.9, Clip: 4 * float64(batchSize)})
	r := &t.reading
	r.tape.Weights, r.tape.Gradient, r.vectors = m.weights, dense.Gradient, table

	done, total := 0, t.opts.Schedule.Epochs()*len(samples)
	for epoch := range t.opts.Schedule.Epochs() {
		t.shuffle(samples)
		for i, s := range samples {
			other := samples[(i+1)%len(samples)].Document.Sentences
			s.Document.Sentences, _ = shuffle.Apply(t.opts.Schedule.At(epoch), t.rng, s.Document.Sentences, other[t.rng.IntN(len(other))])
			if err := cmp.Or(ctx.Err(), t.learn(s)); err != nil {
				return err
			}
			if done++; done%batchSize == 0 {
				factor := rateFactor(float64(done) / float64(total))
				adam.Rate, adam.TableRate = factor*rate, factor*tableRate
				if err := adam.Step(); err != nil {
					return fmt.Errorf("news: training: %w", err)
				}
			}
			if t.opts.Progress != nil {
				t.opts.Progress(done, total)
			}
		}
	}
	m.roundVectors()
	r.tape.Gradient = nil
	return nil
}

// rateFactor warms the learning rate up, then lowers it in a line to 0 at the end.
func rateFactor(progress float64) float64 {
	const warmUp = 0.02
	return min(progress/warmUp, 1-progress)
}

// learn adds the gradient of every loss on s.
func (t *trainer) learn(s extractive.Sample) error {
	r := &t.reading
	if err := r.read(t.model.vocabulary, s.Document); err != nil {
		return err
	}
	t.hideWords()
	r.forward()
	rewards := t.rewards(s)
	r.forecastLoss(t.model.vocabulary, s.Reference)
	r.affinityLoss(rewards)
	r.rankLoss(rewards, t.rng)
	r.tape.Backward()
	return nil
}

// hideWords makes some terms of the article unknown, the rare ones most often.
// Their vectors would otherwise tell the network which document it is reading.
func (t *trainer) hideWords() {
	const always = 0.1 // the share of terms that is hidden however common they are
	a, logDocuments := &t.reading.article, t.model.vocabulary.rarity[unknownWord]
	// A term that this many documents hold is hidden half of the time besides.
	evenOdds := 0.75 * math.Exp(float64(logDocuments)/2)
	hidden := make([]bool, len(a.terms))
	for i, term := range a.terms {
		holders := math.Exp(float64(logDocuments - term.rarity))
		hidden[i] = t.rng.Float64() < always+evenOdds/(evenOdds+holders)
	}
	for i, term := range a.term {
		if hidden[term] {
			a.word[i] = unknownWord
		}
	}
}
