package repocheck

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// commands holds the flags of each command, by a name such as "plumb train news". A group of commands, such as
// "plumb train" or "plumb", has the flags of all its members.
type commands map[string][]string

var (
	listedCommand = regexp.MustCompile(`(?m)^  ([a-z]+(?: [a-z]+)?)  `)
	listedFlag    = regexp.MustCompile(`(?m)^ +(-[a-z][\w-]*)`)
)

// loadCommands builds the command and reads its help.
func loadCommands(t *testing.T) commands {
	t.Helper()
	program := filepath.Join(t.TempDir(), "plumb.exe")
	run(t, root, nil, "go", "build", "-o", program, "./cmd/plumb")
	c := commands{"plumb help": {}, "plumb version": {}}
	for _, command := range passages(listedCommand, run(t, root, nil, program, "help")) {
		words := strings.Fields(command.text)
		flags := []string{"-h"}
		for _, flag := range passages(listedFlag, run(t, root, nil, program, append(words, "-h")...)) {
			flags = append(flags, flag.text)
		}
		for n := range len(words) + 1 {
			name := strings.TrimSpace("plumb " + strings.Join(words[:n], " "))
			c[name] = append(c[name], flags...)
		}
	}
	return c
}

// isGroup reports whether the name of a command must follow name.
func (c commands) isGroup(name string) bool {
	for other := range c {
		if strings.HasPrefix(other, name+" ") {
			return true
		}
	}
	return false
}

var (
	shellBlock = regexp.MustCompile("(?ms)^ *```(?:sh|bash|console)\n(.*?)^ *```$")
	// notShellWords matches quoted text, a comment, and the break in a continued line.
	notShellWords = regexp.MustCompile(`'[^'\n]*'|"[^"\n]*"|(?m:(^|\s)#.*$)|\\\n`)
	// invocation matches plumb where a program's name stands. Its group is the arguments.
	invocation = regexp.MustCompile(`(?m)(?:^|[|;&($]|\bdo )\s*(?:\w+=\S* +)*` +
		`(?:go run \./cmd/|\./)?plumb +([^|;&)\n]*)`)
	flagName  = regexp.MustCompile(`^-[a-z][\w-]*`)
	lowerWord = regexp.MustCompile(`^[a-z]+$`)
)

// argumentFaults checks the words that follow "plumb".
func (c commands) argumentFaults(line int, args []string) []fault {
	name := "plumb"
	for len(args) > 0 && c.isGroup(name) && lowerWord.MatchString(args[0]) {
		name += " " + args[0]
		if _, ok := c[name]; !ok {
			return []fault{{line, args[0], "there is no command " + name}}
		}
		args = args[1:]
	}
	var faults []fault
	for _, arg := range args {
		if arg == "--" { // another program's arguments follow
			break
		}
		if flag := flagName.FindString(arg); flag != "" && !slices.Contains(c[name], flag) {
			faults = append(faults, fault{line, flag, name + " has no flag " + flag})
		}
	}
	return faults
}

// flagFaults looks up the commands and flags that a page has in back quotes and in shell blocks.
func (c commands) flagFaults(text string) []fault {
	var faults []fault
	for _, p := range slices.Concat(passages(code, text), passages(shellBlock, text)) {
		script := notShellWords.ReplaceAllString(p.text, " ")
		if flagName.MatchString(script) {
			script = "plumb " + script
		}
		for _, args := range passages(invocation, script) {
			faults = append(faults, c.argumentFaults(p.line, strings.Fields(args.text))...)
		}
	}
	return faults
}
