// Package failure makes the errors of a Generator. They keep apart the names of
// the options that they mention, so that a command can put its flags in their place.
package failure

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The kinds of failure, which package plumb exports and describes.
var (
	ErrOption     = errors.New("plumb: bad option")
	ErrTooLong    = errors.New("plumb: the text is too long")
	ErrUnwritable = errors.New("plumb: the model cannot write the text")
)

// An Option is the name of an option, as an argument of [Errorf].
type Option string

// Errorf returns an error that wraps kind, and every error among args.
func Errorf(kind error, format string, args ...any) error { return &failure{kind, format, args} }

type failure struct {
	kind   error
	format string
	args   []any
}

// A messager is an error that mentions options.
type messager interface {
	Message(name func(option string) string) string
}

func (f *failure) Error() string {
	return "plumb: " + f.Message(func(option string) string { return option })
}

// Message returns the message, with each option under the name that name gives it.
func (f *failure) Message(name func(option string) string) string {
	args := slices.Clone(f.args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case Option:
			args[i] = name(string(arg))
		case messager:
			args[i] = arg.Message(name)
		}
	}
	return fmt.Sprintf(f.format, args...)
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

// Quote lists the first few items for a message.
func Quote(items ...string) string {
	const most = 12
	quoted := make([]string, min(len(items), most))
	for i := range quoted {
		quoted[i] = strconv.Quote(items[i])
	}
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(items)-most)
	}
	return strings.Join(quoted, ", ")
}
