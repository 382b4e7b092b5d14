package ranker

import (
	"context"
	"errors"
	"slices"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/train/nn"
	"github.com/plumb/plumb/shuffle"
)

const (
	batchSize = 8 // documents
	usualRate = 5e-3
	tableRate = 8e-3   // for the vectors, at the usual rate
	saveEvery = 10_000 // documents, in whole batches
)

// Random returns a model that has learned nothing.
func (t *Trainer) Random(network *Network, lexicon Lexicon) *Model {
	m := network.Empty(lexicon)
	m.Weights = network.layout.Random(t.rng)
	for i := range m.Vectors {
		m.Vectors[i] = float32(t.rng.NormFloat64() / 32)
	}
	return m
}

// Fit trains m in place, from the checkpoint if there is one. If ctx ends first, it writes the checkpoint.
func (t *Trainer) Fit(ctx context.Context, m *Model) error {
	r := &t.reading
	r.use(m)
	t.gradient = make([]float32, len(m.Weights))
	r.tape.Gradient = make([]float32, m.Network.layout.Size())
	t.table = newTable(m.Vectors, m.Network.sizes.Vector, t.Pretrained)
	blocks := []*nn.Block{{Values: m.Weights, Gradient: t.gradient}, &t.table.own, &t.table.projection}

	run := &run{Trainer: t, adam: nn.NewAdam(blocks, nn.AdamOptions{Beta1: 0.9, Clip: 4 * batchSize})}
	if err := run.resume(); err != nil {
		return err
	}
	err := run.epochs(ctx)
	if err == nil || errors.Is(err, ctx.Err()) {
		err = errors.Join(err, run.save())
	}
	t.table.fold()
	r.tape.Gradient = nil
	r.use(m)
	return err
}

func (r *run) total() int { return r.opts.Schedule.Epochs() * len(r.Training) }

func (r *run) epochs(ctx context.Context) error {
	order, size := r.at.Order, len(r.Training)
	for done := r.at.Done; done < r.total(); {
		if err := ctx.Err(); err != nil {
			return err
		}
		i := done % size
		if i == 0 {
			order = slices.Clone(order) // r.at keeps the last
			mix(r.rng, order)
		}
		r.learn(r.Training[order[i]], r.Training[order[(i+1)%size]].Document, r.opts.Schedule.At(done/size))
		done++
		if done%batchSize == 0 {
			if err := r.update(done, order); err != nil {
				return err
			}
		}
		if r.opts.Progress != nil {
			r.opts.Progress(done, r.total())
		}
	}
	return nil
}

// update ends a batch. The learning rate warms up, then falls in a line to 0 at the end.
func (r *run) update(done int, order []int) error {
	const warmUp = 0.02
	progress := float64(done) / float64(r.total())
	factor := min(progress/warmUp, 1-progress)
	if r.opts.Rate > 0 {
		factor *= r.opts.Rate / usualRate
	}
	r.adam.Rate = factor * usualRate
	r.adam.TableRate = factor * tableRate
	// Vectors that have been learned must move fast in a short run. In a long one they would learn the
	// documents by heart.
	const longRun = 20_000 // documents
	if r.opts.Adapts && r.total() > longRun {
		r.adam.TableRate *= 0.25
	} else if r.opts.Adapts {
		r.adam.TableRate *= 1.5
	}
	if err := r.adam.Step(); err != nil {
		return err
	}
	r.mark(done, order)
	if done%saveEvery == 0 {
		return r.save()
	}
	return nil
}

// learn adds the gradient of every loss on s. An inserted sentence comes from other.
func (t *Trainer) learn(s extractive.Sample, other extractive.Document, p shuffle.Perturbation) {
	if t.opts.Vary != nil {
		s = t.opts.Vary(s, t.rng)
	}
	switch draw := t.rng.Float64(); {
	case s.Document.Unordered || draw < t.opts.Unordered:
		p, s.Document.Unordered = shuffle.Random, true
	case draw < t.opts.Unordered+t.opts.Shuffled:
		p = shuffle.Random
	}
	s.Document.Sentences, _ = shuffle.Apply(p, t.rng, s.Document.Sentences,
		other.Sentences[t.rng.IntN(len(other.Sentences))])
	r, rewards := &t.reading, t.scan(s)
	if len(r.word) == 0 { // Vary left none
		return
	}
	t.chooseVectors()
	r.forward()
	length := r.forecastLoss(s.Reference)
	r.affinityLoss(rewards)
	if t.opts.Singles && r.isOneSentence(s.Reference, length) {
		r.rankLoss(rewards, singleSets, t.rng)
	} else {
		r.rankLoss(rewards, usualSets, t.rng)
	}
	r.tape.Backward()
	r.shareGradient(t.gradient)
	t.table.scatter()
}

// chooseVectors hands the reading the vectors of its words, some of which are hidden.
func (t *Trainer) chooseVectors() {
	r := &t.reading
	kept := slices.Repeat([]use{{own: 1, pretrained: 1}}, len(r.terms)) // 0 for what a term loses
	for i := 0; t.Hidden != nil && i < len(kept); i++ {
		own, both := t.Hidden(r.terms[i].rarity)
		if draw := t.rng.Float64(); draw < both {
			kept[i] = use{}
		} else if draw < own {
			kept[i].own = 0
		}
	}
	r.vectors = t.table.gather(r.word, func(token int) use {
		row, k := r.word[token], kept[r.term[token]]
		return use{k.own * row, k.pretrained * row}
	})
}
