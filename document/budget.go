package document

import (
	"context"
	"errors"
	"fmt"
)

// ErrTooDense is the error for a source whose pieces would take more memory than 8 MB and
// 64 bytes for each of its own, as hundreds of thousands of one-word paragraphs would.
// Real documents take a third of that at most.
var ErrTooDense = errors.New("document: the markup is too dense")

// What each piece takes, in bytes, with the room that its slice grows by.
const (
	anchorCost = 64
	partCost   = 184
	noteCost   = 128 // an embed, an inset, a cue's line or the like
	lineCost   = 192 // of plain text
	blockCost  = 256 // a line, a cell or a container of Markdown, or an element while it is open
	runCost    = 288
)

// A budget bounds the memory and the time of one parse. The zero budget has no bounds.
type budget struct {
	ctx          context.Context
	limit, spent int64
}

func budgetFor(ctx context.Context, source string) budget {
	const allowance, bytesPerByte = 8e6, 64
	return budget{ctx: ctx, limit: allowance + bytesPerByte*int64(len(source))}
}

// An abort carries an error out of the readers, and out of goldmark, which has no way to return one.
type abort struct{ err error }

// spend counts bytes of memory. It aborts the parse if they pass the limit, or if the context is done.
func (b *budget) spend(bytes int) {
	if b.ctx == nil {
		return
	}
	b.spent += int64(bytes)
	if b.spent > b.limit {
		panic(abort{fmt.Errorf("%w: it would take over %d MB, the limit for its size", ErrTooDense, b.limit/1e6)})
	}
	if err := b.ctx.Err(); err != nil {
		panic(abort{fmt.Errorf("document: %w", err)})
	}
}

// checkDeadline aborts the parse if the context is done. It is for loops that take time and no memory.
func (b *budget) checkDeadline() { b.spend(0) }

// catchAbort, when deferred, turns an abort into an error.
func catchAbort(err *error) {
	switch r := recover().(type) {
	case nil:
	case abort:
		*err = r.err
	default:
		panic(r)
	}
}
