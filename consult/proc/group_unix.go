//go:build unix

package proc

import (
	"os/exec"
	"syscall"
)

// processGroup holds a program and all that it starts.
type processGroup struct{ cmd *exec.Cmd }

// startGroup starts cmd as the leader of a process group. When cmd's context
// ends, the group is asked to stop, so that it can end children that left it.
func startGroup(cmd *exec.Cmd, runsHooks bool) (processGroup, error) {
	group, stop := processGroup{cmd}, syscall.SIGTERM
	cmd.SysProcAttr = groupAttr()
	if runsHooks {
		// In a session of its own, a hook's prompt fails instead of taking over the
		// terminal. Hooks are written to clean up after Ctrl-C, which is SIGINT.
		cmd.SysProcAttr, stop = &syscall.SysProcAttr{Setsid: true}, syscall.SIGINT
	}
	cmd.Cancel = func() error {
		group.signal(stop)
		return nil
	}
	return group, cmd.Start()
}

func (g processGroup) signal(sig syscall.Signal) { _ = syscall.Kill(-g.cmd.Process.Pid, sig) }

func (g processGroup) kill() { g.signal(syscall.SIGKILL) }

func (processGroup) release() {}
