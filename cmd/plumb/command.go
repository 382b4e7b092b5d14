package main

import (
	"context"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"
	"text/tabwriter"
)

// A command is one thing that plumb does. Its file registers it in an init function.
type command struct {
	name    string // one word, or two for a member of a group: "rouge", "study lead"
	args    string // what follows the flags; one form a line
	summary string // a short line in lower case, for the list of commands
	help    string // paragraphs for -h, with an example

	// run declares its flags on e.flags, calls e.parse(args) before anything
	// else, and does the work. When ctx ends it keeps what is finished and returns
	// an error that wraps ctx.Err().
	run func(ctx context.Context, e *env, args []string) error
}

// A commandSet is sorted by name.
type commandSet []command

var commands commandSet

func register(c command) {
	commands = append(commands, c)
	slices.SortFunc(commands, func(a, b command) int { return strings.Compare(a.name, b.name) })
}

func (set commandSet) dispatch(ctx context.Context, e *env, args []string) error {
	if len(args) > 0 {
		switch args[0] {
		case "help":
			args = append(slices.Clone(args[1:]), "-h")
		case "version", "-version", "--version":
			fmt.Fprintln(e.stdout, "plumb", version())
			return nil
		}
	}

	for i, word := range args {
		if isHelpFlag(word) {
			set.printList(e.stdout, e.title())
			return nil
		}
		name := strings.Join(args[:i+1], " ")
		if at := slices.IndexFunc(set, func(c command) bool { return c.name == name }); at >= 0 {
			e.begin(set[at])
			return set[at].run(ctx, e, args[i+1:])
		}
		group := slices.DeleteFunc(slices.Clone(set), func(c command) bool { return !strings.HasPrefix(c.name, name+" ") })
		if len(group) == 0 {
			return usagef("unknown command %q; the commands are %s", word, strings.Join(set.words(i), ", "))
		}
		set, e.command.name = group, name
	}
	set.printList(e.stderr, e.title())
	return usagef("no command given")
}

// words returns the distinct words that stand at position i of the commands' names.
func (set commandSet) words(i int) []string {
	var words []string
	for _, c := range set {
		words = append(words, strings.Fields(c.name)[i])
	}
	return slices.Compact(words)
}

func (set commandSet) printList(w io.Writer, title string) {
	fmt.Fprintf(w, "Usage: %s COMMAND [flags] [files]\n\nCommands:\n", title)
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	for _, c := range set {
		fmt.Fprintf(table, "  %s\t%s\n", strings.TrimPrefix("plumb "+c.name, title+" "), c.summary)
	}
	_ = table.Flush()
	fmt.Fprintf(w, "\n'%s COMMAND -h' gives a command's flags. A file named - is standard input.\n", title)
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
