//go:build !unix && !windows

package cli

func ignoreClosedPipeSignal() {}

func isClosedPipe(error) bool { return false }
