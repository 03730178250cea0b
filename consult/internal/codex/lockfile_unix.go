//go:build unix

package codex

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// lockFile waits until no other process has locked the file. The lock lasts until the
// file is closed. A file system that has no locks goes without.
func lockFile(file *os.File) {
	err := error(unix.EINTR)
	for errors.Is(err, unix.EINTR) {
		err = unix.Flock(int(file.Fd()), unix.LOCK_EX)
	}
}
