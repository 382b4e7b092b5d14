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
	if slices.Contains(args[:len(args)-len(files)], "--") {
		return files, nil
	}
	if slices.ContainsFunc(files, isHelpFlag) {
		e.printHelp()
		return nil, flag.ErrHelp
	}
	for _, file := range files {
		if len(file) > 1 && file[0] == '-' {
			return nil, usagef("flags come before files: move %s in front of %s", file, files[0])
		}
	}
	return files, nil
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
