package remote

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plumb/plumb/beam"
)

// A slotUse is the last row that a search of this Model left in a slot, and that search's key.
type slotUse struct {
	key string
	row []int
}

// A llamaSearch is what one Scorer remembers between its steps.
type llamaSearch struct {
	*llama
	key      string
	cached   slots   // what this Scorer has left in each slot
	previous [][]int // the rows of its last step
	widest   int     // the most slots that a step has taken since its prompts were read
	lastStep int64   // llama.steps at its last step
}

func (l *llama) search(key string) topFunc {
	s := &llamaSearch{llama: l, key: key, cached: make(slots, len(l.uses)), lastStep: -1}
	return s.top
}

func (s *llamaSearch) top(ctx context.Context, rows [][]int, n int) ([][]beam.Choice, error) {
	order, copies := s.cached.plan(rows)
	alone := s.beginStep()
	copied := false
	// Beside another search, the slot that a copy overwrites may hold that one's row.
	if alone && !s.noCopies.Load() {
		copied = s.copySlots(ctx, copies)
	}
	sent := make([][]int, len(rows))
	for i, row := range order {
		sent[i] = slices.Clone(rows[row])
	}
	request := completionRequest{Prompt: sent, Listed: n}
	request.Cache, request.Slot = s.cacheUse(rows, copied)
	replies, err := s.complete(ctx, request)
	if err != nil {
		return nil, err
	}
	s.remember(sent, replies)
	lists := make([][]beam.Choice, len(rows))
	for i, reply := range replies {
		lists[order[i]] = reply.choices()
	}
	return lists, nil
}

// beginStep counts a step, and reports whether no other search has taken one since this one's last.
func (s *llamaSearch) beginStep() (alone bool) {
	step := s.steps.Add(1)
	alone = step == s.lastStep+1
	s.lastStep = step
	return alone
}

// cacheUse decides whether a request for rows may use the server's cache, and which slot it names, if any.
// The server would serve a row from any slot, whoever filled it. So the cache is allowed
// only if every row has a slot that was filled under this key.
func (s *llamaSearch) cacheUse(rows [][]int, copied bool) (allowed bool, slot *int) {
	taken := min(len(rows), len(s.cached))
	if s.continues(rows) {
		allowed = taken <= s.widest || copied
		s.widest = max(s.widest, taken)
		return allowed, nil
	}
	s.widest = taken
	slot = s.ownSlot(rows)
	return slot != nil, slot
}

// continues reports whether each row goes on from one that this Scorer has sent.
func (s *llamaSearch) continues(rows [][]int) bool {
	sent := slices.Concat(s.previous, s.cached)
	for _, row := range rows {
		isParent := func(old []int) bool { return len(old) > 0 && commonPrefix(old, row) == len(old) }
		if !slices.ContainsFunc(sent, isParent) {
			return false
		}
	}
	return true
}

// ownSlot returns the slot of this key that starts most like a single new row, or nil.
// A request can name only one slot.
func (s *llamaSearch) ownSlot(rows [][]int) *int {
	if len(rows) > 1 {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var best *int
	most := 0
	for slot, use := range s.uses {
		if n := commonPrefix(use.row, rows[0]); use.key == s.key && n > most {
			best = &slot
			most = n
		}
	}
	return best
}

func (s *llamaSearch) remember(rows [][]int, replies completions) {
	s.previous = rows
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, reply := range replies {
		if 0 <= reply.Slot && reply.Slot < len(s.cached) {
			s.cached[reply.Slot] = rows[i]
			s.uses[reply.Slot] = slotUse{s.key, rows[i]}
		}
	}
}

// copySlots makes the copies, and reports whether there were some and all were made. They go
// through a file, which a server started with --slot-save-path allows.
//
// A copy only saves time. The file holds the slot's tokens beside its cache, so if another client
// overwrites it, the server reads the row anew. A failure is not reported for the same reason:
// if it lasts, the step's own request meets it too.
//
// Asking for several completions would also copy a slot, but the server clears such copies afterwards.
func (l *llama) copySlots(ctx context.Context, copies []slotCopy) bool {
	once := *l.client // so that an outage costs one round of retries, the step's own
	once.retries.Attempts = 1
	act := func(slot int, action string) error {
		path := fmt.Sprintf("/slots/%d?action=%s", slot, action)
		return once.call(ctx, path, map[string]string{"filename": "plumb.slot"}, new(struct{}))
	}
	for i, c := range copies {
		var err error
		if i == 0 || c.from != copies[i-1].from {
			err = act(c.from, "save")
		}
		if err == nil {
			err = act(c.to, "restore")
		}
		if err != nil {
			r, refused := errors.AsType[*refusal](err)
			l.noCopies.Store(refused && !r.transient()) // as without --slot-save-path
			return false
		}
	}
	return len(copies) > 0
}
