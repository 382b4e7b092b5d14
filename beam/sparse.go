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

// Sparse returns a Scorer for a model that gives only its likeliest tokens, as
// remote ones do. Top returns a list for each row, in any order and of any
// length, which is only read, and only until the next call. Every other token
// of the vocabulary is impossible. Set Options.Raw, or each list is normalised
// to sum to 1.
//
// A search reads the lists themselves, so its cost does not depend on vocab.
// Only a wrapper that calls Score has full rows filled in.
func Sparse(vocab int, top func(ctx context.Context, rows []Row) ([][]Choice, error)) Scorer {
	return &sparse{vocab: vocab, top: top}
}

type sparse struct {
	vocab int
	top   func(context.Context, []Row) ([][]Choice, error)

	sorted []Choice
	tokens []int // of all rows, each row's ascending
	values []float32
	starts []int // of each row in tokens and values, and of what would follow
	full   []float32
}

// fetch calls top and checks its lists.
func (s *sparse) fetch(ctx context.Context, rows []Row) error {
	if err := within("the vocabulary of Sparse", s.vocab, 1, maxSparseVocab); err != nil {
		return err
	}
	lists, err := s.top(ctx, rows)
	if err != nil {
		return err
	}
	if len(lists) != len(rows) {
		return fmt.Errorf("the Scorer returned %d lists for %d rows", len(lists), len(rows))
	}
	s.tokens, s.values, s.starts = s.tokens[:0], s.values[:0], append(s.starts[:0], 0)
	for i, list := range lists {
		s.sorted = append(s.sorted[:0], list...)
		slices.SortFunc(s.sorted, func(a, b Choice) int { return cmp.Compare(a.Token, b.Token) })
		for j, choice := range s.sorted {
			if j > 0 && choice.Token == s.sorted[j-1].Token {
				return fmt.Errorf("row %d: token %d is listed twice", i, choice.Token)
			}
			s.tokens, s.values = append(s.tokens, choice.Token), append(s.values, choice.LogProb)
		}
		if err := inVocab("the reply", s.vocab, s.tokens[s.starts[i]:]); err != nil {
			return fmt.Errorf("row %d: %w", i, err)
		}
		s.starts = append(s.starts, len(s.tokens))
	}
	return nil
}

func (s *sparse) Score(ctx context.Context, rows []Row) ([]float32, error) {
	if err := s.fetch(ctx, rows); err != nil {
		return nil, err
	}
	if len(rows) > math.MaxInt32/s.vocab {
		return nil, fmt.Errorf("%d full rows of %d tokens are above the limit of %d values", len(rows), s.vocab, math.MaxInt32)
	}
	s.full = scratch.Sized(s.full, len(rows)*s.vocab)
	for i := range s.full {
		s.full[i] = logits.Impossible
	}
	for i := range rows {
		for j := s.starts[i]; j < s.starts[i+1]; j++ {
			s.full[i*s.vocab+s.tokens[j]] = s.values[j]
		}
	}
	return s.full, nil
}

func (m *model) callSparse(ctx context.Context, s *sparse) error {
	if err := s.fetch(ctx, m.rows); err != nil {
		return err
	}
	m.vocab, m.longest = s.vocab, 0
	for i, row := range m.rows {
		from, to := s.starts[i], s.starts[i+1]
		dst := &row.branch.scores
		dst.reply, dst.tokens, dst.sparse = s.values[from:to], s.tokens[from:to], true
		m.longest = max(m.longest, to-from)
	}
	return nil
}
