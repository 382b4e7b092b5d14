// Package ranker is the network of the built-in summarizers, with its training.
//
// The network first forecasts the reference summary: for each word and each pair
// of words in a document, the chance that a person would use it. From that it
// works out the ROUGE that a set of sentences can expect, and a second network
// ranks the sets that its best sentences make. All that it knows of a
// language comes from a [Lexicon].
package ranker

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/file/store"
	"github.com/plumb/plumb/internal/text/canon"
	"github.com/plumb/plumb/internal/text/words"
	"github.com/plumb/plumb/internal/train/nn"
)

// A Lexicon says how a model sees text. Goroutines share it.
type Lexicon interface {
	// Rows returns how many vectors its entries refer to.
	Rows() int
	// LookUp describes the scanner's word.
	LookUp(s *words.Scanner) Entry
	// Gap rewrites what stands between two words, before its punctuation is read.
	Gap(text string) string
}

// An Entry is what a lexicon knows of a word.
type Entry struct {
	Row     int32   // of the model's vectors
	Rarity  float32 // about -ln of the share of documents that hold the word
	Letters int
	Stem    string // words with one stem count as one term
}

// A Model is a trained network. It never changes, so goroutines may share it.
type Model struct {
	Network *Network
	Lexicon Lexicon
	Vectors []float32 // Lexicon.Rows of the network's vector size
	// Weights are as the network places them: one set, or a set for each of the [Kinds].
	Weights []float32
	// Reserves is how many sentences after the candidates are tried in the best set. It may be 0.
	Reserves int
}

// Empty returns a model whose values are all zero.
func (n *Network) Empty(lexicon Lexicon) *Model {
	return &Model{Network: n, Lexicon: lexicon, Vectors: make([]float32, lexicon.Rows()*n.sizes.Vector),
		Weights: make([]float32, n.layout.Size())}
}

// Widened returns a copy of m for a network and a lexicon that may have more inputs and rows
// than its own. The new inputs have no weight, and the new rows are copies of row 0.
// It has a set of weights for each of the [Kinds].
func (m *Model) Widened(n *Network, lexicon Lexicon) *Model {
	wide := n.Empty(lexicon)
	wide.Weights = nil
	for kind := range Kinds {
		wide.Weights = append(wide.Weights, n.layout.Widen(&m.Network.layout, m.ofKind(m.Weights, kind))...)
	}
	size := n.sizes.Vector
	for at := copy(wide.Vectors, m.Vectors); at < len(wide.Vectors); at += size {
		copy(wide.Vectors[at:], m.Vectors[:size])
	}
	return wide
}

// CheckRange refuses a file's values if they are far beyond what training gives.
func CheckRange[T float32 | float64](values []T) error {
	const limit = 64
	if slices.ContainsFunc(values, func(x T) bool { return x < -limit || x > limit }) {
		return fmt.Errorf("%w: a weight is beyond ±%d", store.ErrDamaged, limit)
	}
	return nil
}

// A Reading is what a model makes of one document, and the [extractive.Ranker] of
// that document alone, in any order if it is unordered. Its buffers serve the next.
type Reading struct {
	article
	model    *Model
	doc      extractive.Document
	forecast forecast
	rankings [MaxSet + 1]ranking // by size

	// Of a document that is read in parts, the article ends up as a digest.
	whole  bool
	digest []int     // the document's index of each of the article's sentences
	logits []float32 // by sentence of the document

	// The outputs of the network.
	termChances, pairChances nn.Node // that the reference holds each; Grad is by their logits
	logLength                nn.Node // of the reference, less ln typicalReference
	affinityLogits           nn.Node // by sentence
	members                  nn.Node // by sentence: what it brings to a set

	kinds     blend
	blended   []float32 // the weights for this document, if it is of several kinds
	vectors   nn.Block
	tape      nn.Tape
	describer describer
	chain     nn.Batch
}

var readings = sync.Pool{New: func() any { return new(Reading) }}

// Scan finds the words of doc, or of as much of it as the network reads at once.
// The result is for [With], or else to be released.
func (m *Model) Scan(doc extractive.Document) *Reading {
	r := readings.Get().(*Reading)
	r.use(m)
	if doc.Unordered {
		doc.Sentences = canon.Gather(doc.Sentences, readingOrder(doc))
	}
	r.doc, r.digest, r.logits = doc, nil, nil
	r.whole = r.read(m, doc.Sentences, math.MaxInt, maxValues) == len(doc.Sentences)
	r.blendWeights()
	return r
}

func (r *Reading) use(m *Model) {
	r.model = m
	r.vectors.Values, r.vectors.RowSize = m.Vectors, m.Network.sizes.Vector
}

// Whole reports whether the network reads the document at once.
func (r *Reading) Whole() bool { return r.whole }

// Rows yields the lexicon's row for each scanned word that is not a number.
func (r *Reading) Rows(yield func(row int32) bool) {
	for i, row := range r.word {
		if !r.terms[r.term[i]].number && !yield(row) {
			return
		}
	}
}

func (r *Reading) run(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if !r.whole {
		return r.runInParts(ctx)
	}
	if len(r.word) > 0 {
		r.forward()
		r.logits = r.affinityLogits.Data
	}
	return nil
}

// Release keeps r's buffers for another document, unless they are unusually large.
func (r *Reading) Release() {
	const largeArticle = 20_000
	r.doc, r.source = extractive.Document{}, nil
	if r.whole && len(r.word)+len(r.ends) < largeArticle {
		readings.Put(r)
	}
}

// Affinities returns each sentence's share of P_M, divided by the largest.
func (r *Reading) Affinities(_ context.Context, doc extractive.Document) ([]float32, error) {
	affinities := make([]float32, len(r.doc.Sentences))
	if len(r.word) == 0 {
		return affinities, nil
	}
	top, order := vec.Max(r.logits), readingOrder(doc)
	for i, logit := range r.logits {
		if order != nil {
			i = order[i]
		}
		affinities[i] = float32(math.Exp(float64(logit - top)))
	}
	return affinities, nil
}

// Select returns the set of n sentences that the ranker prefers, or with n of 0
// the set of any size up to MaxSet.
func (r *Reading) Select(_ context.Context, doc extractive.Document, n int) ([]int, error) {
	switch {
	case n < 0:
		return nil, fmt.Errorf("cannot select %d sentences", n)
	case len(r.word) == 0:
		return []int{}, nil
	}
	return r.inDocument(r.choose(n), readingOrder(doc)), nil
}

// Rank returns the sets that Select chooses among, best first.
func (r *Reading) Rank(ctx context.Context, doc extractive.Document, n int) ([][]int, error) {
	if n < 0 || n > MaxSet || len(r.word) == 0 {
		set, err := r.Select(ctx, doc, n)
		if err != nil {
			return nil, err
		}
		return [][]int{set}, nil
	}
	sets, order := r.ranked(n), readingOrder(doc)
	for i, set := range sets {
		sets[i] = r.inDocument(set, order)
	}
	return sets, nil
}

// inDocument returns the document's indices of some of the article's sentences.
func (r *Reading) inDocument(set, order []int) []int {
	if !r.whole {
		set = canon.Gather(r.digest, set)
	}
	if order != nil {
		set = canon.Gather(order, set)
		slices.Sort(set)
	}
	return set
}

// With runs the network over what scan finds in doc, and returns what use makes of that.
func With[T any](
	ctx context.Context, doc extractive.Document, scan func(extractive.Document) (*Reading, error), use func(*Reading) (T, error),
) (none T, _ error) {
	if err := ctx.Err(); err != nil {
		return none, err
	}
	r, err := scan(doc)
	if err != nil {
		return none, err
	}
	defer r.Release()
	if err := r.run(ctx); err != nil {
		return none, err
	}
	return use(r)
}
