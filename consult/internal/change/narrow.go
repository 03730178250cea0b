package change

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
)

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
		return nil, invalid("path %q matches nothing in %s; `paths` are literal names, not patterns, relative to %s; a revision goes in `base` or `commit`", absent[i], c.Top, c.dir)
	}
	return entries, nil
}
