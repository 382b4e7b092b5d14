package beam

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/plumb/plumb/internal/compute/logits"
	"github.com/plumb/plumb/internal/compute/scratch"
)

// A Choice is a token that may come next, with its log-probability.
type Choice struct {
	Token   int
	LogProb float32
}

const maxSparseVocab = 1 << 24

// Partial returns a Scorer for a model that gives the true log-probabilities of
// its likeliest tokens only, as a server does. Top returns a list for each row, in
// any order, which is only read, and only until the next call.
//
// Where a list proves too short, as when a constraint rules out all that it holds,
// top is asked again for more: with the same rows, each with Parent -1. A list
// shorter than its Need says that there is no more to be had. Result.Unscored and
// Result.ErrorBound tell what that may have cost.
//
// A list is taken as it is, with or without Options.Raw, and one whose probabilities
// sum to well over 1 is an error. That rows are partial reaches the search through
// every wrapper that passes its context on and keeps the rows in order.
//
// A list is long enough for a search if it has Width permitted tokens, and those that are
// required or have a positive bias. For sampling it is, once TopK, TopP or MinP would cut the
// rest, or the rest has under 1% of the chance. For a rectifier it is, with a token of at most
// delta. An [Ensemble] or [Fusion] of several members has to guess at the unlisted tokens,
// so its rows count as Unscored.
//
// A search reads the lists themselves, so its cost does not depend on vocab, which may be up to 2^24.
// Only a wrapper that calls Score has full rows filled in, with -Inf for the rest.
func Partial(vocab int, top func(ctx context.Context, rows []Row, needs []Need) ([][]Choice, error)) Scorer {
	return &sparse{vocab: vocab, top: top, asks: true}
}

// Sparse is [Partial] for a model that cannot be asked for more.
func Sparse(vocab int, top func(ctx context.Context, rows []Row) ([][]Choice, error)) Scorer {
	ignoringNeeds := func(ctx context.Context, rows []Row, _ []Need) ([][]Choice, error) { return top(ctx, rows) }
	return &sparse{vocab: vocab, top: ignoringNeeds}
}

type sparse struct {
	vocab int
	top   func(context.Context, []Row, []Need) ([][]Choice, error)
	asks  bool // whether it is Partial

	lists []list // by row
	tails []logits.Tail
	needs []Need
	depth int // the tokens that should reach a rectifier's floor, going by the last rows

	again  []Row
	sorted []Choice
	wanted []int
	full   []float32
}

// A list is the reply for one row.
type list struct {
	tokens []int // ascending
	values []float32
	tail   logits.Tail
}

// growth is how many times more tokens each new request is for.
const growth = 8

// fetch calls top until each list is long enough or can be no longer, and declares the rows partial.
func (s *sparse) fetch(ctx context.Context, rows []Row) error {
	if err := within("the vocabulary of Sparse", s.vocab, 1, maxSparseVocab); err != nil {
		return err
	}
	call := logits.Caller(ctx)
	s.lists = scratch.Sized(s.lists, len(rows))
	s.needs = s.needs[:0]
	for _, row := range rows {
		s.needs = append(s.needs, s.firstNeed(row, call))
	}
	if err := s.ask(ctx, rows, false); err != nil {
		return err
	}
	for slices.ContainsFunc(s.needs, func(n Need) bool { return n.Tokens > 0 }) {
		s.again = append(s.again[:0], rows...)
		for i := range s.again {
			s.again[i].Parent = -1
		}
		if err := s.ask(ctx, s.again, true); err != nil {
			return err
		}
	}

	s.tails = s.tails[:0]
	s.depth = s.depth * 3 / 4 // so that one flat row is forgotten in time
	for i := range s.lists {
		s.tails = append(s.tails, s.lists[i].tail)
		s.depth = max(s.depth, 2*s.lists[i].above(call.Cut.Delta))
	}
	call.Declare(s.tails)
	return nil
}

// ask calls top once, and leaves in s.needs what is still wanted. In a repeated
// call, a row that needs nothing keeps the list that it has.
func (s *sparse) ask(ctx context.Context, rows []Row, repeated bool) error {
	lists, err := s.top(ctx, rows, s.needs)
	if err != nil {
		return err
	}
	if len(lists) != len(rows) {
		return fmt.Errorf("the Scorer returned %d lists for %d rows", len(lists), len(rows))
	}
	call := logits.Caller(ctx)
	for i, row := range rows {
		if repeated && s.needs[i].Tokens == 0 {
			continue
		}
		if err := s.take(&s.lists[i], lists[i]); err != nil {
			return fmt.Errorf("row %d: %w", i, err)
		}
		s.review(i, row, call)
	}
	return nil
}

// take checks the choices for a row and makes them its list.
func (s *sparse) take(l *list, choices []Choice) error {
	s.sorted = append(s.sorted[:0], choices...)
	slices.SortFunc(s.sorted, func(a, b Choice) int { return cmp.Compare(a.Token, b.Token) })
	l.tokens, l.values = l.tokens[:0], l.values[:0]
	sum := 0.0
	for i, choice := range s.sorted {
		if i > 0 && choice.Token == s.sorted[i-1].Token {
			return fmt.Errorf("token %d is listed twice", choice.Token)
		}
		l.tokens, l.values = append(l.tokens, choice.Token), append(l.values, choice.LogProb)
		sum += math.Exp(float64(choice.LogProb))
	}
	const rounding = 0.05 // a server may work in 16 bits
	if sum > 1+rounding {
		return fmt.Errorf("the listed probabilities sum to %.4g, want at most 1: "+
			"a list holds log-probabilities, not logits", sum)
	}
	l.tail = logits.TailOf(l.values, s.vocab)
	if l.tail.Count == 0 || slices.Contains(l.values, logits.Impossible) {
		// No unlisted token is possible. What the list lacks of 1 is lost, and not shared out.
		l.tail = logits.Tail{}
		if 1-sum > noMass {
			l.tail.Mass = 1 - sum
		}
	}
	return inVocab("the reply", s.vocab, l.tokens)
}

// Score fills in whole rows, for a wrapper.
func (s *sparse) Score(ctx context.Context, rows []Row) ([]float32, error) {
	if err := s.fetch(ctx, rows); err != nil {
		return nil, err
	}
	if len(rows) > math.MaxInt32/s.vocab {
		return nil, fmt.Errorf("%d full rows of %d tokens are above the limit of %d values",
			len(rows), s.vocab, math.MaxInt32)
	}
	s.full = scratch.Sized(s.full, len(rows)*s.vocab)
	for i := range s.full {
		s.full[i] = logits.Impossible
	}
	for i, l := range s.lists {
		for j, token := range l.tokens {
			s.full[i*s.vocab+token] = l.values[j]
		}
	}
	return s.full, nil
}

// scoreSparse is model.score for lists, which it hands to the branches as they are.
func (m *model) scoreSparse(ctx context.Context, s *sparse) error {
	if err := s.fetch(ctx, m.rows); err != nil {
		return err
	}
	m.vocab, m.longest = s.vocab, 0
	for i, row := range m.rows {
		l, dst := &s.lists[i], &row.branch.scores
		dst.reply = l.values
		dst.tokens = l.tokens
		dst.unlisted = l.tail
		dst.sparse = true
		dst.partial = true
		m.longest = max(m.longest, len(l.values))
	}
	return nil
}
