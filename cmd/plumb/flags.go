package main

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/file/textio"
)

// A usageError is a fault in the command line rather than in the input.
type usageError struct{ error }

func (u usageError) Unwrap() error { return u.error }

// usagef returns an error that makes plumb exit with status 2.
func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// parse sets the flags from args and returns the files that follow them. Its
// caller returns any error unchanged; after -h that is [flag.ErrHelp].
func (e *env) parse(args []string) (files []string, err error) {
	switch err := e.flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		e.printHelp()
		return nil, err
	case err != nil:
		return nil, usageError{err}
	}

	files = e.flags.Args()
	if !slices.Contains(args[:len(args)-len(files)], "--") {
		if err := e.checkNoFlagsAmong(files); err != nil {
			return nil, err
		}
	}
	e.flagValues = givenValues(e.flags, args)
	e.flags.Visit(e.warnIfOverridden)
	return files, e.checkOutputsAreNoInputs(files)
}

func (e *env) checkNoFlagsAmong(files []string) error {
	if slices.ContainsFunc(files, isHelpFlag) {
		e.printHelp()
		return flag.ErrHelp
	}
	for _, file := range files {
		if len(file) > 1 && file[0] == '-' {
			return usagef("flags come before files: move %s in front of %s", file, files[0])
		}
	}
	return nil
}

// givenValues returns every value that args, which flags has accepted, give each flag.
func givenValues(flags *flag.FlagSet, args []string) map[string][]string {
	values, recorder := map[string][]string{}, flag.NewFlagSet("", flag.ContinueOnError)
	flags.VisitAll(func(f *flag.Flag) {
		declare := recorder.Func
		if b, ok := f.Value.(interface{ IsBoolFlag() bool }); ok && b.IsBoolFlag() {
			declare = recorder.BoolFunc
		}
		declare(f.Name, "", func(value string) error {
			values[f.Name] = append(values[f.Name], value)
			return nil
		})
	})
	_ = recorder.Parse(args)
	return values
}

// repeatable is in the usage of each flag that keeps all the values it is given.
const repeatable = "repeatable"

// warnIfOverridden reports the values of a flag that a later one has replaced.
// That is no error, since a script may override its own defaults so.
func (e *env) warnIfOverridden(f *flag.Flag) {
	values := e.flagValues[f.Name]
	last := values[len(values)-1]
	for _, value := range values {
		if value != last && !strings.Contains(f.Usage, repeatable) {
			e.warnf("-%s takes one value, so %q is ignored in favour of %q", f.Name, value, last)
		}
	}
}

// isSet reports whether the command line gave the named flag.
func (e *env) isSet(name string) bool {
	set := false
	e.flags.Visit(func(f *flag.Flag) { set = set || f.Name == name })
	return set
}

// jsonFlag declares -json.
func (e *env) jsonFlag() *bool {
	return e.flags.Bool("json", false, "print JSON Lines")
}

// fieldFlag declares -NAME-field, which renames the field of JSON input that is
// called name by default and holds what.
func (e *env) fieldFlag(name, what string) *string {
	return e.flags.String(name+fieldFlagSuffix, name, "the JSON `field` that holds "+what)
}

const fieldFlagSuffix = "-field"

// fieldHint names the flag that mends err, if err is about a missing field.
func (e *env) fieldHint(err error) (hint string) {
	missing, ok := errors.AsType[*textio.NoFieldError](err)
	if !ok {
		return ""
	}
	e.flags.VisitAll(func(f *flag.Flag) {
		if strings.HasSuffix(f.Name, fieldFlagSuffix) && f.Value.String() == missing.Name {
			hint = fmt.Sprintf(" (-%s names another)", f.Name)
		}
	})
	return hint
}

func isHelpFlag(arg string) bool { return arg == "-h" || arg == "-help" || arg == "--help" }

func (e *env) printHelp() {
	lead := "Usage:"
	for form := range strings.SplitSeq(e.command.args, "\n") {
		fmt.Fprintln(e.stdout, lead, strings.TrimSpace(e.title()+" [flags] "+form))
		lead = "      "
	}
	help := e.command.help
	if help == "" {
		help = e.command.summary
	}
	fmt.Fprintf(e.stdout, "\n%s\n\nFlags:\n", strings.TrimSpace(help))
	e.flags.SetOutput(e.stdout)
	e.flags.PrintDefaults()
}
