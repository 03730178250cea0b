package proc

import "syscall"

// groupAttr starts a process group, whose leader Linux kills if this process dies.
func groupAttr() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
