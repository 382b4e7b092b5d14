package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"sync"

	"github.com/plumb/plumb/internal/file/atomicfile"
)

// Output is standard output. It is not buffered, so what is printed is kept. The
// first write that fails cancels the command's context and is reported when the
// command returns, so a command need not check its writes.
type Output struct {
	w        io.Writer
	terminal bool
	log      *Log
	cancel   func()

	abandoned string // the file that WriteFile gave up, or ""

	mu  sync.Mutex // guards w and err
	err error
}

func (o *Output) Write(p []byte) (n int, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err != nil {
		return 0, o.err
	}
	if o.terminal {
		o.log.aboveBar(func() { n, o.err = o.w.Write(p) })
	} else {
		n, o.err = o.w.Write(p)
	}
	if o.err != nil {
		o.cancel()
	}
	return n, o.err
}

// Piece prints text that may not end its line. On a terminal it ends the
// progress bar, which would wipe that line.
func (o *Output) Piece(text string) {
	if o.terminal {
		o.log.EndProgress()
	}
	_, _ = io.WriteString(o, text)
}

// JSON prints v as one line of JSON.
func (o *Output) JSON(v any) error {
	encoder := json.NewEncoder(o)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// WriteFile gives path what write produces, if that is complete: write succeeds,
// and ctx does not end meanwhile, as it does when standard output is closed.
// Otherwise path is as it was, and the command fails and says so.
func (o *Output) WriteFile(ctx context.Context, path string, write func(io.Writer) error) error {
	var workErr error
	err := atomicfile.Write(path, func(w io.Writer) error {
		workErr = cmp.Or(write(w), ctx.Err())
		return workErr
	})
	if workErr != nil {
		o.abandoned = path
	}
	return cmp.Or(workErr, err)
}

func (o *Output) firstError() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.err
}
