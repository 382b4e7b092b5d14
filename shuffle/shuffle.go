// Package shuffle perturbs the order of a document's sentences, to measure how
// far a summarizer leans on position and to train one that leans less.
//
// The perturbations and the staged training are those of Grenander et al.,
// "Countering the Effects of Lead Bias in News Summarization via Multi-Stage
// Training and Auxiliary Losses" (2019). All randomness comes from the caller.
package shuffle

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A Perturbation is a way to disturb the order of sentences.
type Perturbation int

// The five settings of the paper.
const (
	Original    Perturbation = iota // leaves the order alone
	Random                          // draws an order uniformly
	Reverse                         // puts the last sentence first
	InsertLead                      // puts a foreign sentence first
	InsertLead3                     // puts a foreign sentence at one of the first three places
)

var names = [...]string{"original", "random", "reverse", "insert-lead", "insert-lead3"}

// All returns the five perturbations, Original first.
func All() []Perturbation {
	return []Perturbation{Original, Random, Reverse, InsertLead, InsertLead3}
}

// Inserts reports whether p adds a foreign sentence.
func (p Perturbation) Inserts() bool { return p == InsertLead || p == InsertLead3 }

func (p Perturbation) valid() bool { return p >= 0 && int(p) < len(names) }

// String returns the paper's name for p, such as "insert-lead3".
func (p Perturbation) String() string {
	if !p.valid() {
		return fmt.Sprintf("Perturbation(%d)", int(p))
	}
	return names[p]
}

// MarshalText returns the name of p.
func (p Perturbation) MarshalText() ([]byte, error) {
	if !p.valid() {
		return nil, fmt.Errorf("shuffle: unknown %v", p)
	}
	return []byte(names[p]), nil
}

// UnmarshalText sets p from its name.
func (p *Perturbation) UnmarshalText(text []byte) error {
	i := slices.Index(names[:], string(text))
	if i < 0 {
		return fmt.Errorf("shuffle: unknown perturbation %q: want one of %s", text, strings.Join(names[:], ", "))
	}
	*p = Perturbation(i)
	return nil
}

// An Order holds, for each place of a perturbed document, the index that the
// sentence there had before, or [Foreign].
type Order []int

// Foreign marks the inserted sentence in an [Order].
const Foreign = -1

// Places returns where each of the original sentences went: the inverse of o.
func (o Order) Places() []int {
	places := make([]int, len(o))
	n := 0
	for place, from := range o {
		if from != Foreign {
			places[from] = place
			n++
		}
	}
	return places[:n]
}

// Apply returns a perturbed copy of sentences, and where each came from.
// foreign is used only if p inserts, and rng only by Random and InsertLead3.
// Apply panics if p is not one of the five perturbations.
func Apply[T any](p Perturbation, rng *rand.Rand, sentences []T, foreign T) ([]T, Order) {
	order := p.order(rng, len(sentences))
	out := make([]T, len(order))
	for place, from := range order {
		if from == Foreign {
			out[place] = foreign
		} else {
			out[place] = sentences[from]
		}
	}
	return out, order
}

func (p Perturbation) order(rng *rand.Rand, n int) Order {
	order := make(Order, n, n+1)
	for i := range order {
		order[i] = i
	}
	switch p {
	case Original:
	case Random:
		rng.Shuffle(n, func(i, j int) { order[i], order[j] = order[j], order[i] })
	case Reverse:
		slices.Reverse(order)
	case InsertLead:
		order = slices.Insert(order, 0, Foreign)
	case InsertLead3:
		order = slices.Insert(order, rng.IntN(min(3, n+1)), Foreign)
	default:
		panic("shuffle: unknown " + p.String())
	}
	return order
}
