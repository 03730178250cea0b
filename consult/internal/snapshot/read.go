package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
)

// Errors of [Snapshot.Read], besides the policy's refusals. All are worded to follow a file's name.
var (
	ErrMissing    = errors.New("does not exist")
	ErrDirectory  = errors.New("is a directory")
	ErrNotRegular = errors.New("is not a regular file")
	ErrTooLarge   = errors.New("is too large")
)

// headBytes is how much is kept of a file over the limit: enough to tell its type.
const headBytes = 8 << 10

// File is the content of a file that the policy allows.
type File struct {
	// Path is absolute. If a link was read, it is the link's target.
	Path string
	// Data is the file's exact bytes. Pass whatever the model will see of it through [access.Policy.Mask].
	Data []byte
	// Encoding is the one that git's working-tree-encoding attribute declares for Data, or "".
	Encoding string
}

// Read returns a file of at most limit bytes. With [ErrTooLarge] it returns the
// file's start. On the disk it follows a link whose target the policy allows;
// in the index or a commit, a link reads as its target's name.
func (s *Snapshot) Read(ctx context.Context, path string, limit int64) (File, error) {
	path = s.policy.Abs(path)
	if err := s.policy.Check(path); err != nil {
		return File{}, err
	}
	path, from, err := s.follow(ctx, path)
	if err != nil {
		return File{}, unreadable(err)
	} else if from.version != Disk {
		return from.read(ctx, path, limit)
	}
	target, err := s.resolve(path)
	if err != nil {
		return File{}, err
	}
	root, name, err := s.rooted(target)
	if err != nil {
		return File{}, unreadable(err)
	}
	// Merely opening a device can have an effect, so the type is checked first.
	if info, err := root.Lstat(name); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return File{}, ErrNotRegular
	}
	data, err := readWorking(root, name, limit, nil)
	if err != nil && !errors.Is(err, ErrTooLarge) {
		return File{}, err
	}
	file, refusal := s.admit(ctx, target, data, err == nil)
	if refusal != nil {
		return File{}, refusal
	}
	return file, err
}

// resolve follows the links in a path on the disk, if the policy allows where they lead.
func (s *Snapshot) resolve(path string) (string, error) {
	target, err := filepath.EvalSymlinks(path)
	if err == nil {
		return target, s.policy.Check(target)
	}
	// Whether a file exists outside the project is not for the model to learn, even through a broken link.
	reached := paths.Resolve(path)
	if failed, ok := errors.AsType[*fs.PathError](err); ok && s.policy.Root(reached) != "" {
		reached = failed.Path
	}
	return "", cmp.Or(s.policy.Check(reached), unreadable(err))
}

// admit applies to a working file the rules that depend on git. path has passed [access.Policy.Check] and has no
// links in it. data is the file's content, or unless whole is set, only its start.
func (s *Snapshot) admit(ctx context.Context, path string, data []byte, whole bool) (File, error) {
	file, err := File{Path: path, Data: data}, s.suspect(ctx, path)
	if c := s.checkoutOf(filepath.Dir(path)); c != nil {
		name := paths.Rel(c.top, path)
		if access.Refused(err) && whole && c.records(ctx, name, data) {
			err = nil
		}
		file.Encoding = c.encoding(ctx, name)
	}
	if err != nil {
		return File{}, err
	}
	return file, nil
}

// suspect returns the refusal that a working file gets by its name, unless its content is what git records.
func (s *Snapshot) suspect(ctx context.Context, path string) error {
	if s.policy.Named(path) {
		return nil
	}
	if c := s.checkoutOf(filepath.Dir(path)); c != nil {
		name := paths.Rel(c.top, path)
		// Removing the attribute does not turn a decrypted file back, so the staged and committed ones count too.
		for _, version := range []Version{Disk, Index, head} {
			filter, err := c.attribute(ctx, version, name, "filter")
			if err != nil {
				return unreadable(err)
			} else if Hides(filter) {
				return access.ErrFiltered
			}
		}
	}
	if access.LooksSecret(path) {
		return access.ErrSecret
	}
	return nil
}

// Hides reports whether the value of a filter attribute names a filter that may
// keep a working file's text out of git on purpose. Git LFS only stores it elsewhere.
func Hides(filter string) bool {
	return filter != "" && filter != git.Set && filter != git.Unset && filter != "lfs"
}

// Attribute returns a git attribute of a file as this version has it: a value,
// [git.Set], [git.Unset], or "" if it is unspecified or there is no repository.
func (s *Snapshot) Attribute(ctx context.Context, path, attribute string) (string, error) {
	path = s.policy.Abs(path)
	c := s.checkoutOf(s.policy.Dir())
	if c == nil || !paths.Within(c.top, path) {
		return "", nil
	}
	return c.attribute(ctx, s.version, paths.Rel(c.top, path), attribute)
}

// Lstat describes what is on the disk at a path, whatever the snapshot's
// version, without following a final link. Its error for nothing there is [ErrMissing].
func (s *Snapshot) Lstat(path string) (fs.FileInfo, error) {
	files, name, err := s.entry(path)
	if err != nil {
		return nil, err
	}
	info, err := fs.Lstat(files, name)
	if err != nil {
		return nil, unreadable(err)
	}
	return info, nil
}

// ReadLink returns the target's name of a symbolic link on the disk.
func (s *Snapshot) ReadLink(path string) (string, error) {
	files, name, err := s.entry(path)
	if err != nil {
		return "", err
	}
	return fs.ReadLink(files, name)
}

// entry checks a path as it is spelt, and with the links above its last part resolved.
func (s *Snapshot) entry(path string) (files fs.FS, name string, err error) {
	path = s.policy.Abs(path)
	resolved := filepath.Join(paths.Resolve(filepath.Dir(path)), filepath.Base(path))
	for _, spelling := range []string{path, resolved} {
		if err := s.policy.Check(spelling); err != nil {
			return nil, "", err
		}
	}
	root, name, err := s.rooted(resolved)
	if err != nil {
		return nil, "", unreadable(err)
	}
	return root.FS(), name, nil
}

// readWorking reads a regular file, into buffer if that has room.
func readWorking(dir *os.Root, name string, limit int64, buffer []byte) ([]byte, error) {
	// Without O_NONBLOCK, opening a named pipe would wait for a writer.
	file, err := dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) //nolint:forbidigo // it is opened to be read
	if err != nil {
		return nil, unreadable(err)
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, unreadable(err)
	case info.IsDir():
		return nil, ErrDirectory
	case !info.Mode().IsRegular():
		return nil, ErrNotRegular
	}
	size := info.Size()
	if size > limit {
		size, err = min(limit, headBytes), tooLarge(limit)
	}
	if buffer == nil || size > int64(len(buffer)) {
		buffer = make([]byte, size)
	}
	data := buffer[:size]
	n, readErr := io.ReadFull(file, data)
	if readErr != nil && !errors.Is(readErr, io.EOF) && !errors.Is(readErr, io.ErrUnexpectedEOF) {
		return nil, unreadable(readErr)
	}
	return data[:n], err
}

func tooLarge(limit int64) error { return fmt.Errorf("%w (the limit is %d bytes)", ErrTooLarge, limit) }

func unreadable(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return ErrMissing
	}
	return fmt.Errorf("cannot be read: %w", err)
}
