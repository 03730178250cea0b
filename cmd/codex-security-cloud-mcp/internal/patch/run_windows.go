package patch

import (
	"context"
	"os/exec"
	"strconv"
)

// runTree runs cmd, and ends it along with its hooks when its context ends.
func runTree(_ context.Context, cmd *exec.Cmd) error {
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
	return cmd.Run()
}
