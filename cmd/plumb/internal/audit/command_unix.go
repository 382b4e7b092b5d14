//go:build unix

package audit

import (
	"os/exec"
	"syscall"
)

// cancelWithChildren has cmd.Cancel kill what the command has started too, by giving it a process group.
func cancelWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
