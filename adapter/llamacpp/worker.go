package llamacpp

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
)

var errClosed = errors.New("the model is closed")

// A worker makes a model's calls into llama.cpp, one at a time and from one thread.
// Each call already uses every core, and OpenMP starts a team of threads for each thread that calls.
type worker struct {
	jobs    chan func()
	stopped chan struct{}
	// progress grows by one when a job starts and by one when it ends, so it is odd during a job.
	progress atomic.Uint64
}

func startWorker() *worker {
	w := &worker{jobs: make(chan func()), stopped: make(chan struct{})}
	go w.run()
	return w
}

func (w *worker) run() {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for {
		job := <-w.jobs
		w.progress.Add(1)
		job()
		w.progress.Add(1)
		select {
		case <-w.stopped:
			return
		default:
		}
	}
}

// do waits for its turn, unless ctx ends first, and then for the job.
func (w *worker) do(ctx context.Context, job func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	done := make(chan error, 1)
	select {
	case w.jobs <- func() { done <- job() }:
		return <-done
	case <-ctx.Done():
		return ctx.Err()
	case <-w.stopped:
		return errClosed
	}
}

// stop runs a last job, unless the worker has stopped already.
func (w *worker) stop(last func() error) error {
	err := w.do(context.Background(), func() error {
		defer close(w.stopped)
		return last()
	})
	if errors.Is(err, errClosed) {
		return nil
	}
	return err
}
