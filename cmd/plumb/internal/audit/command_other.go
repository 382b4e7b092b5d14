//go:build !unix && !windows

package audit

import "os/exec"

func cancelWithChildren(*exec.Cmd) {}
