package plumb

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/plumb/plumb/beam/grammar"
	"github.com/plumb/plumb/internal/ban"
)

// compiled keeps what the calls of one Generator have made of their options' text.
type compiled struct {
	vocabularies recent[string, *grammar.Vocabulary] // by their end tokens
	grammars     recent[grammarKey, *grammar.Grammar]
	bans         recent[string, *ban.List] // by their texts
}

// maxRecent is how many values a recent holds.
const maxRecent = 32

// recent holds values for the keys that were asked for last. Goroutines may share it.
type recent[K comparable, V any] struct {
	mu      sync.Mutex
	entries []*recentEntry[K, V] // the latest first
}

type recentEntry[K comparable, V any] struct {
	key K

	making chan struct{} // holds a value while a caller makes or reads the value; other keys need not wait
	value  V
	made   bool
}

// get returns the value of a key, and builds it if there is none. A failure or a panic is not kept.
// While another caller builds it, get waits until ctx ends.
func (r *recent[K, V]) get(ctx context.Context, key K, build func() (V, error)) (V, error) {
	e := r.entry(key)
	select {
	case e.making <- struct{}{}:
		defer func() { <-e.making }()
	case <-ctx.Done():
		var none V
		return none, fmt.Errorf("plumb: %w", ctx.Err())
	}
	if e.made {
		return e.value, nil
	}
	value, err := build()
	if err == nil {
		e.value = value
		e.made = true
	}
	return value, err
}

// entry moves a key's entry to the front.
func (r *recent[K, V]) entry(key K) *recentEntry[K, V] {
	r.mu.Lock()
	defer r.mu.Unlock()
	e := &recentEntry[K, V]{key: key, making: make(chan struct{}, 1)}
	if i := slices.IndexFunc(r.entries, func(e *recentEntry[K, V]) bool { return e.key == key }); i >= 0 {
		e = r.entries[i]
		r.entries = slices.Delete(r.entries, i, i+1)
	}
	r.entries = slices.Insert(r.entries[:min(len(r.entries), maxRecent-1)], 0, e)
	return e
}
