package model

import (
	"errors"
	"strconv"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
)

// OptionFlags declares flags that each stand for one option. A flag that is left
// out adds no option, so the model's own value holds.
type OptionFlags struct {
	Options []plumb.Option // in the order of the command line
	flags   *cli.Flags
}

// NewOptionFlags returns a set with no flags yet.
func NewOptionFlags(e *cli.Env) *OptionFlags { return &OptionFlags{flags: e.Flags} }

// Func declares a flag whose value parse turns into an option.
func (f *OptionFlags) Func(name, usage string, parse func(value string) (plumb.Option, error)) {
	f.flags.Func(name, usage, f.adder(parse))
}

// Repeatable is [OptionFlags.Func] for an option whose values add up.
func (f *OptionFlags) Repeatable(name, usage string, parse func(value string) (plumb.Option, error)) {
	f.flags.Repeatable(name, usage, f.adder(parse))
}

// Int declares a flag that takes a whole number.
func (f *OptionFlags) Int(name, usage string, option func(int) plumb.Option) {
	f.Func(name, usage, func(value string) (plumb.Option, error) {
		n, err := strconv.ParseInt(value, 0, strconv.IntSize)
		return option(int(n)), errors.Unwrap(err)
	})
}

// Float declares a flag that takes a number.
func (f *OptionFlags) Float(name, usage string, option func(float64) plumb.Option) {
	f.Func(name, usage, func(value string) (plumb.Option, error) {
		x, err := strconv.ParseFloat(value, 64)
		return option(x), errors.Unwrap(err)
	})
}

// String declares a flag that takes any text.
func (f *OptionFlags) String(name, usage string, option func(string) plumb.Option) {
	f.Func(name, usage, func(value string) (plumb.Option, error) { return option(value), nil })
}

func (f *OptionFlags) adder(parse func(string) (plumb.Option, error)) func(string) error {
	return func(value string) error {
		option, err := parse(value)
		f.Options = append(f.Options, option)
		return err
	}
}

// When returns an option if it is wanted, and otherwise one that does nothing.
func When(wanted bool, option plumb.Option) plumb.Option {
	if wanted {
		return option
	}
	return plumb.Option{}
}
