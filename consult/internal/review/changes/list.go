package changes

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/skip"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
)

// list asks git which files differ. For whole files, that is all that differs from nothing.
func (c *Change) list(ctx context.Context) ([]git.Entry, error) {
	from := string(c.Base.Version())
	if c.Target.Whole {
		from = c.Repo.EmptyTree()
	}
	switch c.Target.Version {
	case snapshot.Disk:
		entries, err := c.Repo.Working(ctx, from)
		return slices.DeleteFunc(entries, func(e git.Entry) bool {
			return e.Untracked && !e.Old.Exists() && c.spec.IsReport != nil && c.spec.IsReport(c.Path(e.Path))
		}), err
	case snapshot.Index:
		return c.Repo.Staged(ctx, from)
	}
	return c.Repo.Between(ctx, from, c.Target.Head)
}

// foldToolDirs replaces the untracked files in a directory such as node_modules
// by one entry for the directory, unless the caller asked for it or something in it.
func (c *Change) foldToolDirs(entries []git.Entry, askedFor []string) []git.Entry {
	dirs := skip.ToolDirs(entries)
	for _, name := range askedFor {
		for dir := range paths.Ancestors(name) {
			delete(dirs, dir)
		}
	}
	folded := map[string]bool{}
	entries = slices.DeleteFunc(entries, func(e git.Entry) bool {
		outermost := ""
		for dir := range paths.Ancestors(path.Dir(e.Path)) {
			if dirs[dir] && e.Untracked && !e.Old.Exists() {
				outermost = dir
			}
		}
		folded[outermost] = true
		return outermost != ""
	})
	delete(folded, "")
	for dir := range folded {
		entries = append(entries, git.Entry{Path: dir, Untracked: true})
	}
	return entries
}

// isToolDir reports whether foldToolDirs made e. No file is untracked and absent at once.
func isToolDir(e git.Entry) bool { return e.Untracked && !e.New.Exists() }

// pairMoves turns a deleted file and an untracked one with the same content
// into a rename. Git sees only the renames that are staged.
func (c *Change) pairMoves(ctx context.Context, entries []git.Entry) []git.Entry {
	slices.SortFunc(entries, func(a, b git.Entry) int { return strings.Compare(a.Path, b.Path) })
	deleted := map[string][]git.Version{}
	for _, e := range entries {
		if e.Old.Exists() && !e.New.Exists() && !e.Unmerged {
			deleted[e.Old.ID] = append(deleted[e.Old.ID], e.Old)
		}
	}
	moved := map[string]bool{}
	for i, e := range entries {
		if len(deleted) == 0 || !e.Untracked || e.Old.Exists() || e.New.Mode != git.Regular {
			continue
		}
		file, err := c.readWorking(ctx, &e.New)
		if err != nil || len(file.Data) == 0 {
			continue
		}
		id := c.Repo.BlobID(file.Data)
		if sources := deleted[id]; len(sources) > 0 {
			entries[i].Old, moved[sources[0].Path], deleted[id] = sources[0], true, sources[1:]
		}
	}
	return slices.DeleteFunc(entries, func(e git.Entry) bool { return moved[e.Path] })
}
