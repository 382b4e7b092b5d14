package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/plumb/plumb/internal/file/textio"
)

// Flags are a command's flags. Those that name files are declared by
// [Flags.InputVar], [Flags.InputsVar] and [Flags.OutputVar], so that
// [Flags.Parse] can refuse to write a file that is also read.
type Flags struct {
	*flag.FlagSet
	log           *Log
	stdin, stdout fs.FileInfo         // the files behind the streams, or nil
	given         map[string][]string // by a flag's name, the values as they were typed
}

func newFlags(log *Log, stdin, stdout fs.FileInfo) *Flags {
	set := flag.NewFlagSet("plumb", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.Usage = func() {}
	return &Flags{FlagSet: set, log: log, stdin: stdin, stdout: stdout, given: map[string][]string{}}
}

// InputVar declares a flag that names a file to read. Its default is *path.
func (f *Flags) InputVar(path *string, name, usage string) { f.Var((*inputValue)(path), name, usage) }

// InputsVar declares a flag that adds a file to read each time that it is given.
func (f *Flags) InputsVar(paths *[]string, name, usage string) {
	f.Var((*inputsValue)(paths), name, usage+"; repeatable")
}

// OutputVar declares a flag that names a file or a folder to write.
func (f *Flags) OutputVar(path *string, name, usage string) { f.Var((*outputValue)(path), name, usage) }

// Repeatable declares a flag that keeps every value it is given, by calling add.
func (f *Flags) Repeatable(name, usage string, add func(value string) error) {
	f.Var(repeatableValue(add), name, usage+"; repeatable")
}

// JSON declares -json.
func (f *Flags) JSON() *bool { return f.Bool("json", false, "print JSON Lines") }

// Field declares -NAME-field, which renames the field of a record that is
// called name by default and holds what.
func (f *Flags) Field(name, what string) *string {
	field := name
	f.Var((*fieldValue)(&field), name+"-field", "the `field` or column that holds "+what)
	return &field
}

// Parse sets the flags from args and returns the files that follow them. Its
// caller returns any error unchanged; after -h that is [flag.ErrHelp].
func (f *Flags) Parse(args []string) (files []string, err error) {
	err = f.parseAndRecord(args)
	if errors.Is(err, flag.ErrHelp) {
		return nil, err
	}
	if err != nil {
		return nil, Usage(err)
	}
	files = f.Args()
	if !slices.Contains(args[:len(args)-len(files)], "--") {
		if err := checkNoFlagsAmong(files); err != nil {
			return nil, err
		}
	}
	f.Visit(f.warnIfOverridden)
	return files, f.CheckOutputsAreNoInputs(files)
}

// parseAndRecord parses args, and fills f.given.
func (f *Flags) parseAndRecord(args []string) error {
	f.VisitAll(func(declared *flag.Flag) { declared.Value = &recorder{Value: declared.Value} })
	defer f.VisitAll(func(declared *flag.Flag) {
		if r, ok := declared.Value.(*recorder); ok {
			declared.Value = r.Value
			f.given[declared.Name] = r.texts
		}
	})
	return f.FlagSet.Parse(args)
}

func checkNoFlagsAmong(files []string) error {
	if slices.ContainsFunc(files, isHelpFlag) {
		return flag.ErrHelp
	}
	for _, file := range files {
		if len(file) > 1 && file[0] == '-' {
			return Usagef("flags come before files: move %s in front of %s", file, files[0])
		}
	}
	return nil
}

// warnIfOverridden reports the values of a flag that a later one has replaced.
// That is no error, since a script may override its own defaults so.
func (f *Flags) warnIfOverridden(declared *flag.Flag) {
	switch declared.Value.(type) {
	case repeatableValue, *inputsValue:
		return
	}
	last := f.Typed(declared.Name)
	for _, value := range f.given[declared.Name] {
		if value != last {
			f.log.Warnf("-%s takes one value, so %q is ignored in favour of %q", declared.Name, value, last)
		}
	}
}

// IsSet reports whether the command line gave the named flag.
func (f *Flags) IsSet(name string) bool { return len(f.given[name]) > 0 }

// IsOn reports whether the command line gave the named flag, and did not turn it off.
func (f *Flags) IsOn(name string) bool {
	if !f.IsSet(name) {
		return false
	}
	value := f.Lookup(name).Value
	return !isBool(value) || value.String() != "false"
}

// Exclude refuses a command line that turns on the named flag and one of the others.
func (f *Flags) Exclude(name string, others ...string) error {
	if i := slices.IndexFunc(others, f.IsOn); i >= 0 && f.IsOn(name) {
		return Usagef("-%s does not go with -%s", name, others[i])
	}
	return nil
}

// Typed returns the last value of the named flag as the command line gave it, or "".
func (f *Flags) Typed(name string) string {
	values := f.given[name]
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// RequirePositive checks those of the named numeric flags that the command line gave.
// The library would take a zero for its default.
func (f *Flags) RequirePositive(names ...string) error {
	for _, name := range names {
		if !f.IsSet(name) {
			continue
		}
		text := f.Lookup(name).Value.String()
		if value, err := strconv.ParseFloat(text, 64); err != nil || !(value > 0) {
			return Usagef("-%s is %s, want a positive number", name, text)
		}
	}
	return nil
}

// FieldHint returns words to follow err that name the flag which mends it, if
// err is about a missing field. [Execute] adds them to a command's error.
func (f *Flags) FieldHint(err error) string {
	missing, ok := errors.AsType[*textio.NoFieldError](err)
	if !ok {
		return ""
	}
	var hint string
	f.VisitAll(func(declared *flag.Flag) {
		if field, ok := declared.Value.(*fieldValue); ok && string(*field) == missing.Name {
			hint = fmt.Sprintf(" (-%s names another)", declared.Name)
		}
	})
	return hint
}

// MemberNamed returns the member of an enumeration whose name a flag gave.
func MemberNamed[T fmt.Stringer](flagName, value string, members ...T) (T, error) {
	var names []string
	for _, member := range members {
		if strings.EqualFold(value, member.String()) {
			return member, nil
		}
		names = append(names, member.String())
	}
	return members[0], Usagef("-%s %q: want one of %s", flagName, value, strings.Join(names, ", "))
}
