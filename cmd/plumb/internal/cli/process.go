package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// Main is [Execute] with the arguments, streams and signals of this process.
func Main(commands []Command) int {
	ignoreClosedPipeSignal()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second interrupt kills at once
	return Execute(ctx, commands, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
}
