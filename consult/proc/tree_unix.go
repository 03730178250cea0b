//go:build unix

package proc

import (
	"os/exec"
	"syscall"
)

// startTree starts cmd as the leader of a process group.
func startTree(cmd *exec.Cmd) (kill func(), err error) {
	cmd.SysProcAttr = groupAttr()
	signal := func(sig syscall.Signal) { _ = syscall.Kill(-cmd.Process.Pid, sig) }
	// SIGTERM comes first, so that the program can end children that left its group.
	cmd.Cancel = func() error {
		signal(syscall.SIGTERM)
		return nil
	}
	return func() { signal(syscall.SIGKILL) }, cmd.Start()
}
