package audit

import (
	"context"
	"os"
	"os/exec"
	"strconv"
)

// cancelWithChildren has cmd.Cancel kill what the command has started too, if it is itself still running.
func cancelWithChildren(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		// Once the command has been waited for, its number may be another's.
		err := cmd.Process.WithHandle(func(uintptr) {
			_ = exec.CommandContext(context.Background(), "taskkill", "/T", "/F", "/PID",
				strconv.Itoa(cmd.Process.Pid)).Run()
		})
		if err != nil {
			return os.ErrProcessDone
		}
		return cmd.Process.Kill()
	}
}
