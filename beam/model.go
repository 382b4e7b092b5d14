package beam

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/plumb/plumb/internal/compute/logits"
	"github.com/plumb/plumb/internal/compute/parallel"
	"github.com/plumb/plumb/internal/compute/scratch"
)

// valuesPerWorker is the least part of a reply that repays another core.
const valuesPerWorker = 1 << 16

// A model calls the Scorer and leaves each row's scores with its branch.
type model struct {
	scorer    Scorer
	lookahead Lookahead   // the same, while it may be given guessed rows
	call      logits.Call // its Cut is that of a rectifier which was taken off the Scorer
	vocab     int         // 0 until the first reply

	rows    []Row
	errs    []error      // by row
	next    atomic.Int64 // the next row to prepare
	work    [][]float32  // by worker
	longest int          // the most values in a row
}

// rectified is a Scorer from the Wrap of a debias.ReLU or a debias.Setting.
type rectified interface {
	Unwrap() (Scorer, logits.Cut)
}

func newModel(s Scorer) *model {
	m := &model{scorer: s}
	if r, ok := s.(rectified); ok {
		m.scorer, m.call.Cut = r.Unwrap()
	}
	m.lookahead, _ = m.scorer.(Lookahead)
	return m
}

// score has the Scorer score m.rows.
func (m *model) score(ctx context.Context) error {
	m.call.Reset()
	if s, ok := m.scorer.(*sparse); ok {
		return m.scoreSparse(ctx, s)
	}
	reply, err := m.scorer.Score(ctx, m.rows)
	if err != nil {
		return err
	}
	m.vocab, err = logits.Vocab(reply, len(m.rows), m.vocab)
	if err != nil {
		return err
	}
	for i, row := range m.rows {
		s := &row.branch.scores
		s.reply = reply[i*m.vocab:][:m.vocab]
		s.sparse = false
		s.partial = m.call.Partial()
		s.unlisted = m.call.Tail(i, len(m.rows), s.reply)
	}
	m.longest = m.vocab
	return nil
}

// prepare readies every row for selection, on as many cores as that is worth.
func (m *model) prepare() error {
	workers := 1
	if worth := len(m.rows) * m.longest / valuesPerWorker; worth > 1 {
		workers = min(worth, len(m.rows), parallel.Cores())
	}
	for len(m.work) < workers {
		m.work = append(m.work, nil)
	}
	m.errs = scratch.Sized(m.errs, len(m.rows))
	m.next.Store(0)
	parallel.Do(workers, m)
	for i, err := range m.errs {
		if err != nil {
			return fmt.Errorf("row %d: %w", i, err)
		}
	}
	return nil
}

// Run prepares rows until none is left. A guessed row waits until it is needed.
func (m *model) Run(worker int) {
	for i := m.next.Add(1) - 1; i < int64(len(m.rows)); i = m.next.Add(1) - 1 {
		m.errs[i] = nil
		if b := m.rows[i].branch; !b.guessed {
			m.errs[i] = m.prepareBranch(b, worker)
		}
	}
}

func (m *model) prepareBranch(b *branch, worker int) error {
	if b.listed {
		if err := inVocab("the answer of Allow", m.vocab, b.allowed); err != nil {
			return err
		}
	}
	return b.prepare(&m.call.Cut, &m.work[worker])
}
