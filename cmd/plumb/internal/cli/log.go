package cli

import (
	"fmt"
	"io"
	"os"
	"sync"

	"golang.org/x/term"
)

// Log is standard error: messages, and below them a progress bar. It is safe for concurrent use.
type Log struct {
	title  string   // the words that start a message: "plumb rouge"
	warned sync.Map // the formats that WarnOnce has had

	mu  sync.Mutex // guards w and bar
	w   io.Writer
	bar *Bar // the one on show, or nil
}

// Printf prints a line.
func (l *Log) Printf(format string, args ...any) {
	l.aboveBar(func() { fmt.Fprintf(l.w, format+"\n", args...) })
}

// Notef prints a line that starts with the command's name.
func (l *Log) Notef(format string, args ...any) {
	l.Printf("%s: %s", l.title, fmt.Sprintf(format, args...))
}

// Warnf reports something that the user should know and that does not stop the work.
func (l *Log) Warnf(format string, args ...any) { l.Notef("warning: "+format, args...) }

// WarnOnce is [Log.Warnf] for the first call with a format, and silent after.
func (l *Log) WarnOnce(format string, args ...any) {
	if _, again := l.warned.LoadOrStore(format, true); !again {
		l.Warnf(format, args...)
	}
}

// IsTerminal reports whether progress bars are drawn.
func (l *Log) IsTerminal() bool { return isTerminal(l.w) }

// isTerminal reports whether stream, a reader or a writer, is a terminal.
func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
