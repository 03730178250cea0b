//go:build unix

package patch

import (
	"context"
	"os/exec"
	"syscall"
)

// runTree runs cmd in a session of its own, where a prompt fails instead of
// taking over the client's terminal. When ctx ends, the whole group gets the
// signal of Ctrl-C, which is the one that hooks are written to clean up after.
func runTree(ctx context.Context, cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) }
	err := cmd.Run()
	if ctx.Err() != nil && cmd.Process != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // usually nothing is left
	}
	return err
}
