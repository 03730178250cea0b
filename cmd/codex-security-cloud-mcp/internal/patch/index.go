package patch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/sethvargo/go-retry"
)

// lockWait outlasts an editor's background git status.
const lockWait = 500 * time.Millisecond

// draftIndex is a private copy of the index, made under git's own lock. All
// staging happens in it, by hooks too, so a failure leaves the real index
// untouched, and no other git command can commit or check out meanwhile.
type draftIndex struct {
	path, original string
}

// lockIndex takes the lock and makes the copy. Call release afterwards.
func lockIndex(ctx context.Context, gitDir string) (*draftIndex, error) {
	original := filepath.Join(gitDir, "index")
	d := &draftIndex{path: original + ".codex-security", original: original}
	err := retry.Do(ctx, retry.WithMaxDuration(lockWait, retry.NewConstant(lockWait/20)), func(context.Context) error {
		lock, err := os.OpenFile(d.lock(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, fs.ErrExist) {
			return retry.RetryableError(fmt.Errorf("another git process is using the repository; "+
				"wait for it, or remove %s if none is running", d.lock()))
		} else if err != nil {
			return err
		}
		return lock.Close()
	})
	if err != nil {
		return nil, err
	}
	d.discard()
	if err := d.copyOriginal(); err != nil {
		d.release()
		return nil, fmt.Errorf("copying the index: %w", err)
	}
	return d, nil
}

func (d *draftIndex) lock() string { return d.original + ".lock" }

// copyOriginal keeps the index's time, by which git knows the entries whose
// files could have changed without a visible trace.
func (d *draftIndex) copyOriginal() error {
	info, err := os.Stat(d.original)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // git reads a missing index as an empty one
	} else if err != nil {
		return err
	}
	data, err := os.ReadFile(d.original)
	if err != nil {
		return err
	}
	if err := os.WriteFile(d.path, data, info.Mode().Perm()); err != nil {
		return err
	}
	return os.Chtimes(d.path, time.Time{}, info.ModTime())
}

// publish makes the draft the repository's index.
func (d *draftIndex) publish() error { return os.Rename(d.path, d.original) }

// discard removes the draft, and the lock on it that a killed git leaves.
func (d *draftIndex) discard() {
	_ = os.Remove(d.path)
	_ = os.Remove(d.path + ".lock")
}

func (d *draftIndex) release() {
	d.discard()
	_ = os.Remove(d.lock())
}
