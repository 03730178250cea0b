package change

import (
	"context"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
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

// narrow keeps the entries with a side at or below one of paths. It follows
// the listing, so that a rename across their edge stays a rename.
func (c *Change) narrow(ctx context.Context, entries []git.Entry, paths []string) ([]git.Entry, error) {
	if len(paths) == 0 {
		return entries, nil
	}
	names := make([]string, len(paths))
	matched := map[string]bool{}
	for i, p := range paths {
		name, err := c.name(c.dir, p)
		switch {
		case p == "" || strings.ContainsRune(p, 0):
			return nil, invalid("path %q is not a file name; leave it out of `paths`", p)
		case err != nil:
			return nil, invalid("path %q is outside the repository %s; give `paths` inside it", p, c.Top)
		}
		names[i], matched[name] = name, false
	}
	entries = slices.DeleteFunc(entries, func(e git.Entry) bool {
		selected := false
		for _, side := range touched(e) {
			for name := range lineage(side) {
				if _, asked := matched[name]; asked {
					matched[name], selected = true, true
				}
			}
		}
		return !selected
	})

	var absent []string
	for _, name := range names {
		if matched[name] {
			continue
		}
		for dir := range lineage(path.Dir(name)) {
			if _, err := c.tree.Lstat(path.Join(dir, ".git")); err == nil && dir != "." {
				return nil, invalid("path %q is in the nested repository %q; pass that as `cwd`", name, dir)
			}
		}
		if _, err := c.tree.Lstat(name); err != nil {
			absent = append(absent, name)
		}
	}
	if len(absent) == 0 {
		return entries, nil
	}
	held, err := c.repo.Holds(ctx, c.from, absent)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(absent, func(name string) bool { return !held[name] }); i >= 0 {
		return nil, invalid("path %q matches nothing in %s; `paths` are literal names, not patterns, relative to %s", absent[i], c.Top, c.dir)
	}
	return entries, nil
}

// touched returns the one or two paths that e touches.
func touched(e git.Entry) []string {
	if e.Old.Exists() && e.Old.Path != e.Path {
		return []string{e.Old.Path, e.Path}
	}
	return []string{e.Path}
}
