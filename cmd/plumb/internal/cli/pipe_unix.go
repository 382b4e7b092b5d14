//go:build unix

package cli

import (
	"errors"
	"os/signal"
	"syscall"
)

// ignoreClosedPipeSignal makes a write to a closed pipe fail rather than kill
// the process, so that a command can finish the files that it is writing.
func ignoreClosedPipeSignal() { signal.Ignore(syscall.SIGPIPE) }

func isClosedPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }
