package plumb

import (
	"errors"
	"fmt"
	"slices"
)

// The errors of a [Generator] wrap one of these, the context's own error if the
// call was cancelled or timed out, or [beam.ErrNoHypothesis] if no output meets
// the constraints. Anything else is a failure of the model or its server.
var (
	// ErrOption reports an option that is out of range, contradicts another, or does not suit the model.
	ErrOption = errors.New("plumb: bad option")
	// ErrTooLong reports a text that is longer than the model takes.
	ErrTooLong = errors.New("plumb: the text is too long")
	// ErrUnwritable reports text that an output must hold, and that the model has no tokens for.
	ErrUnwritable = errors.New("plumb: the model cannot write the text")
)

// An optionName is an option that a message mentions.
type optionName string

// A failure is an error of some kind whose message is kept in pieces, so that
// the command can call the options by its flags' names.
type failure struct {
	kind   error
	format string
	args   []any
}

func failf(kind error, format string, args ...any) error { return &failure{kind, format, args} }

func (f *failure) Error() string {
	return "plumb: " + f.Message(func(option string) string { return option })
}

// Message returns the message, with each option under the name that name gives it.
func (f *failure) Message(name func(option string) string) string {
	args := slices.Clone(f.args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case optionName:
			args[i] = name(string(arg))
		case messager:
			args[i] = arg.Message(name)
		}
	}
	return fmt.Sprintf(f.format, args...)
}

type messager interface {
	Message(name func(option string) string) string
}

func (f *failure) Unwrap() []error {
	causes := []error{f.kind}
	for _, arg := range f.args {
		if err, ok := arg.(error); ok {
			causes = append(causes, err)
		}
	}
	return causes
}
