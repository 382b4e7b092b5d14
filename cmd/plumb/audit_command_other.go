//go:build !unix && !windows

package main

import "os/exec"

func cancelWithChildren(*exec.Cmd) {}
