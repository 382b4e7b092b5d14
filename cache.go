package plumb

import (
	"slices"
	"sync"
	"weak"
)

// A lazy is a value that is made on first use. A failure is not kept.
type lazy[T any] struct {
	mu    sync.Mutex
	value T
	made  bool
}

func (l *lazy[T]) get(build func() (T, error)) (value T, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.made {
		l.value, err = build()
		l.made = err == nil
	}
	return l.value, err
}

// recent holds lazy values for the keys that were asked for last.
type recent[K comparable, V any] struct {
	mu      sync.Mutex
	entries []*recentEntry[K, V] // the latest first
}

type recentEntry[K comparable, V any] struct {
	key K
	lazy[V]
}

func (r *recent[K, V]) slot(key K, limit int) *lazy[V] {
	r.mu.Lock()
	defer r.mu.Unlock()
	entry := &recentEntry[K, V]{key: key}
	if i := slices.IndexFunc(r.entries, func(e *recentEntry[K, V]) bool { return e.key == key }); i >= 0 {
		entry = r.entries[i]
		r.entries = slices.Delete(r.entries, i, i+1)
	}
	r.entries = slices.Insert(r.entries[:min(len(r.entries), limit-1)], 0, entry)
	return &entry.lazy
}

// A textList is the texts of one option, with what has been made of them in
// tokens. So an option that is given to Open, or to many calls, is tokenized once.
type textList[V any] struct {
	texts []string
	made  recent[listKey, V]
}

type listKey struct {
	model   weak.Pointer[Generator] // an Option must not keep the weights alive
	variant string                  // all else that the tokens depend on
}

func (l *textList[V]) get(g *Generator, variant string, build func() (V, error)) (V, error) {
	const kept = 8
	return l.made.slot(listKey{weak.Make(g), variant}, kept).get(build)
}
