// Package relay brings a panic in a caller's own code from one of plumb's goroutines, where
// it would end the process, to the caller's goroutine, where it can be recovered.
package relay

import (
	"runtime"
	"sync/atomic"
)

// A Relay keeps the first panic or Goexit of the functions that it runs. The zero value is ready.
type Relay struct{ repeat atomic.Pointer[func()] }

// Run calls f, and returns if that panics.
func (r *Relay) Run(f func()) {
	returned := false
	defer func() {
		if returned {
			return
		}
		repeat := runtime.Goexit
		if cause := recover(); cause != nil {
			repeat = func() { panic(cause) }
		}
		r.repeat.CompareAndSwap(nil, &repeat)
	}()
	f()
	returned = true
}

// Repeat does on this goroutine what the Relay has kept, if anything.
func (r *Relay) Repeat() {
	if repeat := r.repeat.Load(); repeat != nil {
		(*repeat)()
	}
}
