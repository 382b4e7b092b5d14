package plumb

import "github.com/plumb/plumb/internal/failure"

// The errors of a [Generator] wrap one of these, the context's own error if the
// call was cancelled or timed out, [ErrDocument], or [beam.ErrNoHypothesis] if no output meets
// the constraints. Anything else is a failure of the model or its server.
var (
	// ErrOption reports an option that is out of range, contradicts another, or does not suit the model.
	ErrOption = failure.ErrOption
	// ErrTooLong reports a text that is longer than the model takes, or a value of [Extract] that did not fit.
	// A text of far more than 1 KiB for each token that the model takes is refused unread.
	ErrTooLong = failure.ErrTooLong
	// ErrUnwritable reports text that an output must hold, and that the model has no tokens for.
	ErrUnwritable = failure.ErrUnwritable
)

// An optionName is an option that a message mentions.
type optionName = failure.Option

func failf(kind error, format string, args ...any) error {
	return failure.Errorf(kind, format, args...)
}
