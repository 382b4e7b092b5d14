package document

import (
	"context"
	"errors"
	"fmt"
)

// ErrTooDense is the error for a source that has more pieces than 100,000 and one for
// every four of its bytes. Blocks, runs, parts, escapes and lines of Markdown each count as one.
var ErrTooDense = errors.New("document: the markup is too dense")

// A budget bounds the memory and the time of one parse. The zero budget has no bounds.
type budget struct {
	ctx          context.Context
	limit, spent int
	calls        int
}

func budgetFor(ctx context.Context, source string) budget {
	const allowance, bytesPerPiece = 100_000, 4
	return budget{ctx: ctx, limit: allowance + len(source)/bytesPerPiece}
}

// An abort carries an error out of the readers, and out of goldmark, which has no way to return one.
type abort struct{ err error }

// spend counts pieces. It aborts the parse if they pass the limit, or if the context is done.
func (b *budget) spend(pieces int) {
	const callsPerLook = 256
	if b.ctx == nil {
		return
	}
	b.spent += pieces
	if b.spent > b.limit {
		panic(abort{fmt.Errorf("%w: over %d pieces, the limit for its size", ErrTooDense, b.limit)})
	}
	b.calls++
	if b.calls%callsPerLook == 0 && b.ctx.Err() != nil {
		panic(abort{fmt.Errorf("document: %w", b.ctx.Err())})
	}
}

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
