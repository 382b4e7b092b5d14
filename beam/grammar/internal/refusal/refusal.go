// Package refusal holds the reasons for which a pattern or a schema is refused,
// and the budget that keeps a refusal quick.
package refusal

import (
	"errors"
	"fmt"
)

// The reasons. Package grammar exports and documents them.
var (
	ErrSyntax        = errors.New("malformed")
	ErrUnsupported   = errors.New("cannot be enforced")
	ErrTooLarge      = errors.New("too large")
	ErrUnsatisfiable = errors.New("nothing satisfies it")
	ErrUnwritable    = errors.New("the vocabulary cannot write it")
)

// Because returns an error that wraps reason and goes on with the details.
func Because(reason error, format string, args ...any) error {
	return fmt.Errorf("%w: %s", reason, fmt.Sprintf(format, args...))
}

// MaxWork bounds one compilation. A unit takes a few nanoseconds and keeps a few bytes.
const MaxWork = 1 << 25

// A Budget counts the work of one compilation and keeps its first error. After
// that error, functions that take the Budget return at once with an empty result.
type Budget struct {
	spent int64
	err   error
}

// Spend counts n units and reports whether the compilation may go on.
func (b *Budget) Spend(n int) bool { return b.SpendEach(n, 1) }

// SpendEach is Spend for n things that cost the same.
func (b *Budget) SpendEach(n, units int) bool {
	b.spent += int64(n) * int64(units)
	if b.spent > MaxWork && b.err == nil {
		b.err = Because(ErrTooLarge, "its automata take more than %d steps to build", MaxWork)
	}
	return b.err == nil
}

// Fail keeps err, unless there is an error already.
func (b *Budget) Fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

// Locate adds where it happened to the error, which must exist.
func (b *Budget) Locate(where string) { b.err = fmt.Errorf("%w, in %s", b.err, where) }

// Err returns the first error.
func (b *Budget) Err() error { return b.err }
