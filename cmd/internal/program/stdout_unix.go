//go:build unix

package program

import (
	"errors"

	"golang.org/x/sys/unix"
)

// onStdoutClosed blocks until stdout's reader has gone, then calls f.
func onStdoutClosed(f func()) {
	stdout := []unix.PollFd{{Fd: int32(unix.Stdout), Events: unix.POLLHUP}}
	_, err := unix.Poll(stdout, -1)
	for errors.Is(err, unix.EINTR) {
		_, err = unix.Poll(stdout, -1)
	}
	if stdout[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0 {
		f()
	}
}
