package codex

import (
	"os"

	"golang.org/x/sys/windows"
)

// lockFile waits until no other process has locked the file. The lock lasts until the file is closed.
// It covers a byte far past the end, because Windows keeps others from writing what is locked.
func lockFile(file *os.File) {
	far := &windows.Overlapped{OffsetHigh: 1}
	_ = windows.LockFileEx(windows.Handle(file.Fd()), windows.LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, far)
}
