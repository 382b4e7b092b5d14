// Package parallel spreads short loops over the cores that are free.
//
// A decoding step is dozens of matrix products of some tens of microseconds
// each, which is less than it takes to wake a thread. So helper goroutines poll
// for the next loop for a while before they sleep. They give way when callers
// already fill the cores, and a caller never waits for a helper that has not
// started on its loop.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// pollFor is how long a helper waits for more work before it exits.
	pollFor = 500 * time.Microsecond
	// spins is the number of polls between offers to yield the processor.
	spins = 30000
)

// Task is the body of a loop. A pointer that implements it is passed to Do
// without the allocation that a closure would need.
type Task interface {
	// Run does item i. Calls for different items may run at the same time.
	Run(i int)
}

// Func adapts a function to a Task.
type Func func(i int)

// Run calls f.
func (f Func) Run(i int) { f(i) }

type loop struct {
	task     Task
	count    int64
	next     atomic.Int64
	visitors atomic.Int32 // helpers that may be looking at this loop
}

var (
	loops   = sync.Pool{New: func() any { return new(loop) }}
	offered atomic.Pointer[loop]
	callers atomic.Int32
	helpers atomic.Int32
	cores   atomic.Int32 // GOMAXPROCS, when last read
)

// Do runs task for every i in [0, n) and returns when all have finished. Items
// start in order. It may be called from many goroutines, and from within a task.
func Do(n int, task Task) {
	busy := callers.Add(1)
	defer callers.Add(-1)
	if n > 1 && hire(busy, n) {
		l := loops.Get().(*loop)
		l.task, l.count = task, int64(n)
		l.next.Store(0)
		shared := offered.CompareAndSwap(nil, l)
		l.share(shared)
		l.task = nil
		loops.Put(l)
		return
	}
	for i := range n {
		task.Run(i)
	}
}

// Cores returns the number of goroutines that can work on a loop at once.
func Cores() int { return runtime.GOMAXPROCS(0) }

// hire starts helpers for the free cores, and reports whether there are any.
func hire(busy int32, items int) bool {
	procs := Cores()
	cores.Store(int32(procs))
	wanted := int32(min(procs-int(busy), items-1))
	for have := helpers.Load(); have < wanted; have = helpers.Load() {
		if helpers.CompareAndSwap(have, have+1) {
			go help()
		}
	}
	return wanted > 0
}

// share works on l, then withdraws it and waits for its helpers, even if the task panics.
func (l *loop) share(shared bool) {
	if shared {
		defer l.withdraw()
	}
	for more := true; more; {
		more = l.runOne()
	}
}

func (l *loop) runOne() bool {
	i := l.next.Add(1) - 1
	if i < l.count {
		l.task.Run(int(i))
	}
	return i < l.count
}

func (l *loop) withdraw() {
	offered.CompareAndSwap(l, nil)
	for i := 1; l.visitors.Load() > 0; i++ {
		if i%spins == 0 {
			runtime.Gosched()
		}
	}
}

// help works on offered loops until none comes for a while or its core is needed.
func help() {
	defer helpers.Add(-1)
	for worked := time.Now(); !crowded() && time.Since(worked) < pollFor; {
		if visit() {
			worked = time.Now()
		} else {
			runtime.Gosched()
		}
	}
}

func crowded() bool { return callers.Load()+helpers.Load() > cores.Load() }

// visit polls briefly for a loop, and reports whether it found one to work on.
func visit() bool {
	for range spins {
		l := offered.Load()
		if l == nil {
			continue
		}
		l.visitors.Add(1)
		// The loop may have been withdrawn, and be in use again, since it was read.
		if offered.Load() == l {
			for more := true; more && !crowded(); {
				more = l.runOne()
			}
			if l.next.Load() >= l.count {
				offered.CompareAndSwap(l, nil)
			}
		}
		l.visitors.Add(-1)
		return true
	}
	return false
}
