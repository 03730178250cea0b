package change

import (
	"iter"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/tree"
)

// openTree opens the top by the caller's spelling where there is one, since
// denied paths may be spelt through the same symbolic link.
func (c *Change) openTree(denied tree.Denied) (err error) {
	if denied == nil {
		denied = func(string) bool { return false }
	}
	want, err := os.Stat(c.Top)
	if err != nil {
		return err
	}
	top := c.Top
	for dir := filepath.Clean(c.dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, want) {
			top = dir
			break
		}
	}
	c.tree, err = tree.Open(top, denied)
	return err
}

// name returns git's name for a path that is absolute or relative to dir. The
// file need not exist.
func (c *Change) name(dir, file string) (string, error) {
	if !filepath.IsAbs(file) {
		file = filepath.Join(resolve(dir), file)
	}
	file = filepath.Clean(file)
	// Git records a link itself, but nothing by a path through one.
	if name, err := c.tree.Rel(filepath.Join(resolve(filepath.Dir(file)), filepath.Base(file))); err == nil {
		return name, nil
	}
	return c.tree.Rel(resolve(file))
}

// resolve follows the symbolic links in as much of an absolute path as exists.
func resolve(file string) string {
	for dir := file; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			return filepath.Join(resolved, strings.TrimPrefix(file, dir))
		}
	}
	return file
}

// lineage yields name and then each directory above it, ending with ".".
func lineage(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(name) && name != path.Dir(name) {
			name = path.Dir(name)
		}
	}
}

// touched returns the one or two paths that e touches.
func touched(e git.Entry) []string {
	if e.Old.Exists() && e.Old.Path != e.Path {
		return []string{e.Old.Path, e.Path}
	}
	return []string{e.Path}
}
