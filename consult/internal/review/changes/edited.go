package changes

import (
	"context"
	"io/fs"
	"slices"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/skip"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
)

// EditedSince returns the reviewed files that are no longer as they were gathered.
func (c *Change) EditedSince(ctx context.Context) (names []string) {
	edited := func(*File) bool { return false }
	switch c.Target.Version {
	case snapshot.Disk:
		edited = func(f *File) bool {
			if stampOf(c.Reviewed.Lstat(c.Path(f.Path))) == f.stamp {
				return false
			}
			now, _ := c.readWorking(ctx, &git.Version{Path: f.Path})
			return now.digest != f.Digest
		}
	case snapshot.Index:
		entries, err := c.list(ctx)
		staged := map[string]string{}
		for _, e := range entries {
			staged[e.Path] = e.New.ID
		}
		edited = func(f *File) bool { return err == nil && staged[f.Path] != f.New.ID }
	}
	for _, f := range c.Files {
		if f.Skip == skip.None && f.New.Mode != git.Submodule && edited(f) {
			names = append(names, f.Path)
		}
	}
	return names
}

// HasUnstagedEdits reports whether a file's text on the disk differs from the reviewed one, line endings apart.
func (c *Change) HasUnstagedEdits(ctx context.Context, name string) bool {
	staged, stagedErr := c.Reviewed.Read(ctx, c.Path(name), maxFileBytes)
	working, workingErr := c.Reviewed.At(snapshot.Disk).Read(ctx, c.Path(name), maxFileBytes)
	return stagedErr == nil && workingErr == nil && !slices.Equal(Lines(staged.Text().Body), Lines(working.Text().Body))
}

// stamp is what changes about a working file whenever it is written. The zero value is no file.
type stamp struct{ size, modified int64 }

func stampOf(info fs.FileInfo, err error) stamp {
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}
}
