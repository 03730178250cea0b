package edits

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/tree"
)

// The longest path, and part of one, that every supported system can create.
const (
	maxPathBytes = 1023
	maxPartBytes = 255
)

var (
	errNoName   = errors.New("the path does not name a file; give a file's path, relative to the working directory")
	errLongName = fmt.Errorf("the path is longer than %d bytes, or a part of it than %d; use a shorter one", maxPathBytes, maxPartBytes)
	errGitDir   = errors.New("the path is inside .git, or git takes it to be; git's own files cannot be edited")
)

// cleanName turns the model's path into a name that the tree may read and
// that git apply accepts. It does not look at the disk.
func cleanName(files *tree.Tree, prefix, path string) (string, error) {
	if path == "" || !isText(path) || os.IsPathSeparator(path[len(path)-1]) {
		return "", errNoName
	}
	name, err := files.Rel(path)
	switch {
	case err != nil:
		return "", fmt.Errorf("the file %w; set cwd to a directory that holds it", err)
	case name == ".":
		return "", errNoName
	case len(prefix+name) > maxPathBytes,
		slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return len(part) > maxPartBytes }):
		return "", errLongName
	case insideGitDir(prefix + name):
		return "", errGitDir
	case files.Denies(name):
		return "", unusable(tree.ErrDenied)
	}
	return name, nil
}

// unusable is the reason for a file that no edit can touch.
func unusable(cause error) error { return fmt.Errorf("the file %w; change it by other means", cause) }

// insideGitDir reports whether a part of path means .git on some file system.
// NTFS has short names and streams, and drops trailing dots and spaces; HFS+
// ignores some invisible characters.
func insideGitDir(path string) bool {
	path = strings.Map(func(r rune) rune {
		switch {
		case r == '\\':
			return '/'
		case 0x200c <= r && r <= 0x200f, 0x202a <= r && r <= 0x202e, 0x206a <= r && r <= 0x206f, r == 0xfeff:
			return -1
		}
		return r
	}, strings.ToLower(path))
	for part := range strings.SplitSeq(path, "/") {
		part, _, _ = strings.Cut(part, ":")
		if part = strings.TrimRight(part, ". "); part == ".git" || part == "git~1" {
			return true
		}
	}
	return false
}

// lineage yields the directories that lead to name, outermost first, then name.
func lineage(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i, r := range name + "/" {
			if r == '/' && !yield(name[:i]) {
				return
			}
		}
	}
}

// inspect describes what is at name: nil if nothing is, but a file could be.
func inspect(files *tree.Tree, name string) (info fs.FileInfo, err error) {
	for path := range lineage(name) {
		switch info, err = files.Lstat(path); {
		case errors.Is(err, fs.ErrNotExist):
			return nil, nil
		case err != nil:
			return nil, unusable(fmt.Errorf("cannot be examined: %w", err))
		case info.Mode()&fs.ModeSymlink != 0:
			return nil, fmt.Errorf("%q exists as a symbolic link, which git apply does not follow; use the path that it leads to", path)
		case path != name && !info.IsDir():
			return nil, fmt.Errorf("%q is a file, so nothing can be under it; use another path", path)
		}
	}
	return info, nil
}
