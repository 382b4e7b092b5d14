package llamacpp

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	keptTokens = 8192 // a cache that has grown larger is freed when its search ends
	patience   = 200 * time.Millisecond
)

// A pool lends caches to searches. A search has its cache to itself and gets it
// empty, so neither its result nor its time depends on what another has read.
type pool struct {
	worker  *worker
	blank   cache         // what a new cache starts as
	largest int           // the most tokens of a cache that is kept
	places  chan struct{} // holds a value for each search that has a place

	mu   sync.Mutex
	idle []*cache
	all  map[*cache]bool
}

// A loan is a cache, and whether its search took one of the pool's places.
type loan struct {
	*cache
	placed bool
}

func (p *pool) borrow(ctx context.Context) (loan, error) {
	placed, err := p.wait(ctx)
	if err != nil {
		return loan{}, err
	}
	return loan{p.take(), placed}, nil
}

// take returns a cache without waiting for a place.
func (p *pool) take() *cache {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		c := p.idle[last]
		p.idle = p.idle[:last]
		return c
	}
	c := new(p.blank)
	p.all[c] = true
	return c
}

// wait waits for a place while the searches that have them use the model. If they
// leave it idle they may be waiting for this one, which then goes ahead without a place.
func (p *pool) wait(ctx context.Context) (placed bool, err error) {
	for {
		seen := p.worker.progress.Load()
		select {
		case p.places <- struct{}{}:
			return true, nil
		case <-ctx.Done():
			return false, ctx.Err()
		case <-p.worker.stopped:
			return false, errClosed
		case <-time.After(patience):
		}
		// Counting a job lets only one of the waiting searches through.
		if seen%2 == 0 && p.worker.progress.CompareAndSwap(seen, seen+2) {
			return false, nil
		}
	}
}

// leave gives up a place that wait took.
func (p *pool) leave() { <-p.places }

// giveBack ends a loan. tokens is the size that its cache has reached.
func (p *pool) giveBack(l loan, tokens int) {
	if l.placed {
		defer p.leave()
	}
	if tokens <= p.largest && p.keep(l.cache) {
		return
	}
	// This fails only if the model is closed, which frees every cache.
	_ = p.worker.do(context.Background(), func() error {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.all, l.cache)
		return l.free()
	})
}

func (p *pool) keep(c *cache) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == cap(p.places) {
		return false
	}
	p.idle = append(p.idle, c)
	return true
}

// free frees every cache, lent or not. Only the worker's last job may call it.
func (p *pool) free() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	var err error
	for c := range p.all {
		err = errors.Join(err, c.free())
	}
	return err
}
