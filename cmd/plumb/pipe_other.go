//go:build !unix && !windows

package main

func ignoreClosedPipeSignal() {}

func isClosedPipe(error) bool { return false }
