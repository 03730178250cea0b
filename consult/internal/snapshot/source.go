package snapshot

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
)

// source is where the files at some path come from: a version of a checkout. The zero value is the disk.
type source struct {
	checkout *checkout
	version  Version
}

// follow returns the source of an absolute path. A link among ignored dependencies, as in a workspace, may lead back
// into the version. It then returns the link's target in place of the path.
func (s *Snapshot) follow(ctx context.Context, path string) (string, source, error) {
	from, err := s.locate(ctx, path)
	if err == nil && from.version == Disk && s.version != Disk {
		if target, refusal := s.resolve(path); refusal == nil && target != path {
			path = target
			from, err = s.locate(ctx, path)
		}
	}
	return path, from, err
}

// locate returns the source of an absolute path, as it is spelt.
func (s *Snapshot) locate(ctx context.Context, path string) (source, error) {
	project := s.checkoutOf(s.policy.Dir())
	if s.version == Disk || project == nil || !paths.Within(project.top, path) {
		return source{}, nil
	}
	from, err := s.descend(ctx, source{project, s.version}, path)
	if err != nil || !s.withIgnored {
		return from, err
	}
	if _, err := os.Lstat(path); err != nil {
		return from, nil
	}
	// A file that is there is the common case, and takes no new process to see.
	name := paths.Rel(from.checkout.top, path)
	if name == "." {
		return from, nil
	} else if object, err := from.checkout.object(ctx, from.version, name, 0); err != nil || object.ID != "" {
		return from, err
	}
	// Git answers for a repository inside the checkout, or for a link, but not for what lies below it.
	for dir := range paths.Ancestors(path) {
		if dir == from.checkout.top {
			break
		} else if s.isCheckout(dir) || isLink(dir) {
			path = dir
		}
	}
	if kept, err := from.checkout.notIgnored(ctx, path); err != nil || len(kept) > 0 {
		return from, err
	}
	return source{}, nil
}

// descend returns the commit that the project records for the submodule that holds a path, else the project itself.
func (s *Snapshot) descend(ctx context.Context, project source, path string) (source, error) {
	inner := s.checkoutOf(path)
	if inner == nil || inner == project.checkout || !paths.Within(project.checkout.top, inner.top) {
		return project, nil
	}
	outer, err := s.descend(ctx, project, filepath.Dir(inner.top))
	if err != nil {
		return source{}, err
	}
	files, err := outer.files(ctx, inner.top)
	if len(files) == 1 && files[0].Mode == git.Submodule && s.isCheckout(outer.abs(files[0].Path)) {
		return source{inner, Version(files[0].ID)}, nil
	}
	return outer, err
}

// isCheckout reports whether an absolute directory is the top of a checkout, and reached through no link.
func (s *Snapshot) isCheckout(dir string) bool {
	c := s.checkoutOf(dir)
	return c != nil && c.top == dir && paths.Resolve(dir) == dir
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&os.ModeSymlink != 0
}

// abs returns the absolute path of a name that git gave.
func (from source) abs(name string) string { return filepath.Join(from.checkout.top, name) }

// files lists what the version has at or below an absolute path.
func (from source) files(ctx context.Context, path string) ([]git.File, error) {
	repo, err := from.checkout.open(ctx)
	if err != nil {
		return nil, err
	}
	return repo.Files(ctx, string(from.version), paths.Rel(from.checkout.top, path))
}

// read returns a file from the index or a commit.
func (from source) read(ctx context.Context, path string, limit int64) (File, error) {
	if path == from.checkout.top {
		return File{}, ErrDirectory
	}
	object, err := from.checkout.object(ctx, from.version, paths.Rel(from.checkout.top, path), limit)
	switch {
	case err != nil && strings.Contains(err.Error(), "from promisor remote"):
		return File{}, fmt.Errorf("%w from its promisor remote", ErrNotFetched)
	case err != nil:
		return File{}, unreadable(err)
	case object.ID == "":
		// The index has no objects for directories, so the disk has to tell.
		if info, err := os.Lstat(path); from.version == Index && err == nil && info.IsDir() {
			if files, _ := from.files(ctx, path); len(files) > 0 {
				return File{}, ErrDirectory
			}
		}
		return File{}, ErrMissing
	case object.Type != "blob":
		return File{}, ErrDirectory
	case object.Cut:
		err = tooLarge(limit)
	}
	return File{Path: path, Data: object.Data}, err
}
