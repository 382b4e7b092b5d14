package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"
	"text/tabwriter"
)

// dispatch reads words from args until they name a command, and runs it.
func dispatch(ctx context.Context, commands []Command, e *Env, args []string) error {
	if len(args) > 0 {
		switch args[0] {
		case "help":
			args = slices.Concat(args[1:], []string{"-h"})
		case "version", "-version", "--version":
			fmt.Fprintln(e.Out, "plumb", version())
			return nil
		}
	}

	for i, word := range args {
		if isHelpFlag(word) {
			printList(e.Out, e.Log.title, commands)
			return nil
		}
		name := strings.Join(args[:i+1], " ")
		var group []Command
		for _, c := range commands {
			if c.Name == name {
				return run(ctx, c, e, args[i+1:])
			}
			if strings.HasPrefix(c.Name, name+" ") {
				group = append(group, c)
			}
		}
		if len(group) == 0 {
			return Usagef("unknown command %q; the commands are %s", word, strings.Join(wordsAt(i, commands), ", "))
		}
		commands = group
		e.Log.title = "plumb " + name
	}
	printList(e.Log.w, e.Log.title, commands)
	return Usagef("no command given")
}

func run(ctx context.Context, c Command, e *Env, args []string) error {
	e.Log.title = "plumb " + c.Name
	err := c.Run(ctx, e, args)
	if errors.Is(err, flag.ErrHelp) {
		printHelp(e.Out, c, e.Flags)
	}
	return err
}

// wordsAt returns the distinct words that stand at position i of the commands' names.
func wordsAt(i int, commands []Command) []string {
	var words []string
	for _, c := range commands {
		words = append(words, strings.Fields(c.Name)[i])
	}
	slices.Sort(words)
	return slices.Compact(words)
}

func isHelpFlag(arg string) bool { return arg == "-h" || arg == "-help" || arg == "--help" }

func printList(w io.Writer, title string, commands []Command) {
	fmt.Fprintf(w, "Usage: %s COMMAND [flags] [files]\n\nCommands:\n", title)
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	for _, c := range commands {
		fmt.Fprintf(table, "  %s\t%s\n", strings.TrimPrefix("plumb "+c.Name, title+" "), c.Summary)
	}
	_ = table.Flush()
	fmt.Fprintf(w, "\n'%s COMMAND -h' gives a command's flags. A file named - is standard input.\n", title)
}

func printHelp(w io.Writer, c Command, flags *Flags) {
	lead := "Usage:"
	for form := range strings.SplitSeq(c.Args, "\n") {
		fmt.Fprintln(w, lead, strings.TrimSpace("plumb "+c.Name+" [flags] "+form))
		lead = "      "
	}
	fmt.Fprintf(w, "\n%s\n\nFlags:\n", strings.TrimSpace(c.Help))
	flags.SetOutput(w)
	flags.PrintDefaults()
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
