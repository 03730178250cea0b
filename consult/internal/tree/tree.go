// Package tree is the consultant's only view of a user's files: read-only,
// confined to one directory, and blind to the paths that Codex may not read.
package tree

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Errors of a [Tree], worded to follow a file's name.
var (
	ErrOutside    = errors.New("is outside the working directory")
	ErrDenied     = errors.New("is denied by Codex's permission profile, or holds Codex's keys")
	ErrMissing    = errors.New("does not exist")
	ErrNotRegular = errors.New("is not a regular file")
	ErrTooLarge   = errors.New("is too large")
)

// Denied reports whether an absolute path must not be read.
type Denied func(path string) bool

// Tree reads the files below one directory.
type Tree struct {
	dir    string // as the caller spelt it
	real   string // with symbolic links resolved
	root   *os.Root
	files  fs.FS
	denied Denied
}

// Open opens the absolute directory dir.
func Open(dir string, denied Denied) (*Tree, error) {
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(resolved)
	if err != nil {
		return nil, err
	}
	return &Tree{dir: dir, real: resolved, root: root, files: root.FS(), denied: denied}, nil
}

// Close releases the directory.
func (t *Tree) Close() { _ = t.root.Close() }

// Rel turns an absolute or relative path into the clean, slash-separated name
// that the other methods take. It does not look at the disk.
func (t *Tree) Rel(path string) (string, error) {
	for _, dir := range []string{t.dir, t.real} {
		rel := path
		if filepath.IsAbs(path) {
			rel, _ = filepath.Rel(dir, path) // empty, and so not local, on another volume
		}
		if filepath.IsLocal(rel) {
			return filepath.ToSlash(filepath.Clean(rel)), nil
		}
	}
	return "", ErrOutside
}

// Denies reports whether name, which need not exist, must not be read.
func (t *Tree) Denies(name string) bool {
	return t.denied(filepath.Join(t.dir, name)) || t.denied(filepath.Join(t.real, name))
}

// Lstat describes name without following a final symbolic link.
func (t *Tree) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(t.files, name) }

// ReadLink returns the target of the symbolic link name.
func (t *Tree) ReadLink(name string) (string, error) { return fs.ReadLink(t.files, name) }

// Read returns a regular file of at most limit bytes. It follows symbolic
// links that stay inside the tree and lead to nothing denied. With [ErrTooLarge]
// it returns the start of the file, which is enough to tell its type.
func (t *Tree) Read(name string, limit int64) ([]byte, error) {
	if t.Denies(name) {
		return nil, ErrDenied
	}
	target, err := filepath.EvalSymlinks(filepath.Join(t.real, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrMissing
	} else if err != nil {
		return nil, unreadable(err)
	}
	if name, err = t.Rel(target); err != nil {
		return nil, err
	}
	if t.Denies(name) {
		return nil, ErrDenied
	}
	// Opening a named pipe would block, so the type is checked first.
	switch info, err := fs.Stat(t.files, name); {
	case err != nil:
		return nil, unreadable(err)
	case !info.Mode().IsRegular():
		return nil, ErrNotRegular
	case info.Size() > limit:
		return t.head(name), fmt.Errorf("%w (%d bytes; the limit is %d)", ErrTooLarge, info.Size(), limit)
	}
	data, err := fs.ReadFile(t.files, name)
	if err != nil {
		return nil, unreadable(err)
	}
	return data, nil
}

func (t *Tree) head(name string) []byte {
	file, err := t.files.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, 64<<10))
	return data
}

func unreadable(err error) error { return fmt.Errorf("cannot be read: %w", err) }
