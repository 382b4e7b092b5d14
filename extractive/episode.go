package extractive

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// A Reward scores a summary of one document, given as ascending sentence
// indices. Higher is better. It must not keep the slice.
type Reward func(indices []int) float64

// An Episode is one document's turn in training. [Train] passes it to
// [Learner.Learn], and reuses it afterwards.
type Episode struct {
	Document   Document // perturbed as the schedule says
	Reward     Reward
	Supervised bool       // learn from Labels, not from sampled summaries
	Sentences  int        // in a sampled summary, or 0 if the learner may choose
	Samples    int        // how many summaries to sample
	Rand       *rand.Rand // the only randomness that a checkpoint restores

	opts *TrainOptions

	// Buffers, kept from one episode to the next.
	affinities, target  []float32
	gradient, auxiliary []float32
	left, drawn         []int // of the summary that is being sampled
	sorted, labelled    []int
}

// minAffinity keeps logarithms and quotients of affinities finite.
const minAffinity = 1e-6

// Labels returns the sentences that supervised training should pick among the
// first n, in ascending order: those gathered by adding the one that raises the
// reward most, until none does. The slice is valid until the next call.
func (e *Episode) Labels(n int) []int {
	e.labelled = e.labelled[:0]
	for reached := 0.0; ; {
		next := -1
		for i := range n {
			if slices.Contains(e.labelled, i) {
				continue
			}
			if r := e.rewardOf(append(e.labelled, i)); r > reached {
				reached, next = r, i
			}
		}
		if next < 0 {
			slices.Sort(e.labelled)
			return e.labelled
		}
		e.labelled = append(e.labelled, next)
	}
}

// rewardOf is Reward for indices in any order.
func (e *Episode) rewardOf(indices []int) float64 {
	e.sorted = append(e.sorted[:0], indices...)
	slices.Sort(e.sorted)
	return e.Reward(e.sorted)
}

// Gradient returns the derivative of the episode's loss by each affinity, for a
// model that gives every sentence one. There may be fewer affinities than
// sentences, if the model reads only so many. The slice is valid until the next call.
//
// The loss is BanditSum's (Dong et al., 2018). Summaries are drawn without
// replacement, each sentence in proportion to its affinity or, with probability
// Exploration, uniformly. The loss is minus the mean of their log-probabilities,
// each weighted by how far its reward exceeds that of the highest affinities. In
// a supervised epoch it is the cross-entropy with Labels. The auxiliary loss is
// added to either.
//
// An Episode that the caller built, as in a test, has the default [TrainOptions].
func (e *Episode) Gradient(affinities []float32) []float32 {
	if e.opts == nil {
		e.opts = &defaultTrainOptions
	}
	n := len(affinities)
	e.affinities = e.affinities[:0]
	for _, a := range affinities {
		e.affinities = append(e.affinities, min(max(a, minAffinity), 1-minAffinity))
	}
	e.gradient = zeros(e.gradient, n)
	if e.Supervised {
		e.target = zeros(e.target, n)
		for _, i := range e.Labels(n) {
			e.target[i] = 1
		}
		crossEntropy(e.gradient, e.affinities, e.target)
	} else {
		e.addPolicyGradient()
	}
	if e.opts.Auxiliary != nil {
		e.target = appendDistribution(e.target[:0], e.Reward, n)
		e.auxiliary = zeros(e.auxiliary, n)
		e.opts.Auxiliary(e.auxiliary, e.affinities, e.target)
		for i, g := range e.auxiliary {
			e.gradient[i] += float32(e.opts.AuxiliaryWeight) * g
		}
	}
	return e.gradient
}

func zeros(buffer []float32, n int) []float32 {
	buffer = slices.Grow(buffer[:0], n)[:n]
	clear(buffer)
	return buffer
}

func (e *Episode) addPolicyGradient() {
	count := min(cmp.Or(e.Sentences, e.opts.Sentences), len(e.affinities))
	baseline := e.rewardOf(e.pick(count, e.highest))
	for range e.Samples {
		drawn := e.pick(count, e.random)
		e.addLogProbGradient(drawn, (baseline-e.rewardOf(drawn))/float64(e.Samples))
	}
}

// pick takes count sentences, each at the place in e.left that choose returns.
func (e *Episode) pick(count int, choose func() int) []int {
	e.left, e.drawn = e.left[:0], e.drawn[:0]
	for i := range e.affinities {
		e.left = append(e.left, i)
	}
	for range count {
		place := choose()
		e.drawn = append(e.drawn, e.left[place])
		e.left = slices.Delete(e.left, place, place+1)
	}
	return e.drawn
}

func (e *Episode) highest() (best int) {
	for place, i := range e.left {
		if e.affinities[i] > e.affinities[e.left[best]] {
			best = place
		}
	}
	return best
}

func (e *Episode) random() int {
	if e.Rand.Float64() < e.opts.Exploration {
		return e.Rand.IntN(len(e.left))
	}
	var total float64
	for _, i := range e.left {
		total += float64(e.affinities[i])
	}
	point := total * e.Rand.Float64()
	for place, i := range e.left {
		point -= float64(e.affinities[i])
		if point < 0 {
			return place
		}
	}
	return len(e.left) - 1
}

// addLogProbGradient adds weight times the gradient of the log-probability of an
// ordered draw. With S the sum of the affinities that are left, each pick i has
//
//	q = ε/left + (1-ε)·aᵢ/S    ∂ln q/∂aⱼ = (1-ε)·([j=i] - aᵢ/S)/(S·q)
func (e *Episode) addLogProbGradient(drawn []int, weight float64) {
	epsilon, total := e.opts.Exploration, sum64(e.affinities)
	for k, i := range drawn {
		share := float64(e.affinities[i]) / total
		q := epsilon/float64(len(e.affinities)-k) + (1-epsilon)*share
		scale := weight * (1 - epsilon) / (total * q)
		for j := range e.gradient {
			switch {
			case j == i:
				e.gradient[j] += float32(scale * (1 - share))
			case !slices.Contains(drawn[:k], j):
				e.gradient[j] -= float32(scale * share)
			}
		}
		total -= float64(e.affinities[i])
	}
}
