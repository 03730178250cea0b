package changes

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/target"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// checked refuses a spec that cannot be meant, and moves a range that was typed as a path to the target.
func (s Spec) checked(ctx context.Context, project *snapshot.Snapshot, repo *git.Repo) (Spec, error) {
	for _, glob := range s.Exclude {
		if glob == "" || !doublestar.ValidatePattern(filepath.ToSlash(glob)) {
			return s, schema.Invalidf(schema.FieldExclude, "%q is not a glob", glob).
				WithFix("Write it as in `*.snap` or `docs/**`, and close each bracket and brace")
		}
	}
	if s.Whole && len(s.Paths) == 0 {
		return s, schema.Invalidf(schema.FieldWhole, "needs the files to review").
			WithFix("Name them in %s; `.` means all in the directory", schema.FieldPaths)
	}
	for i, name := range s.Paths {
		between, isRange := target.Range(name)
		if !isRange || s.Spec != (target.Spec{}) {
			continue
		}
		if _, err := project.Lstat(filepath.Join(s.Dir, name)); !errors.Is(err, snapshot.ErrMissing) {
			continue
		}
		if commits, _ := repo.Resolve(ctx, between.Base); len(commits) == 1 && commits[0].ID != "" &&
			!strings.HasPrefix(between.Commit, "/") {
			s.Spec, s.Paths = between, slices.Concat(s.Paths[:i], s.Paths[i+1:])
		}
	}
	return s, nil
}

// Name returns git's name for a path that is absolute or relative to dir, and
// whether it is in the repository. The file need not exist.
func (c *Change) Name(dir, file string) (name string, inside bool) {
	if !filepath.IsAbs(file) {
		file = filepath.Join(paths.Resolve(dir), file)
	}
	file = filepath.Clean(file)
	// Git records a link itself, but nothing by a path through one.
	itself := filepath.Join(paths.Resolve(filepath.Dir(file)), filepath.Base(file))
	for _, resolved := range []string{itself, paths.Resolve(file)} {
		if paths.Within(c.Top, resolved) {
			return paths.Rel(c.Top, resolved), true
		}
	}
	return "", false
}

// Dir returns the absolute directory from which the review was asked for.
func (c *Change) Dir() string { return c.spec.Dir }

// askedFor returns git's names for the spec's Paths.
func (c *Change) askedFor() (names []string, _ error) {
	for _, given := range c.spec.Paths {
		name, inside := c.Name(c.spec.Dir, given)
		if given == "" || strings.ContainsRune(given, 0) {
			return nil, schema.Invalidf(schema.FieldPaths, "%q is not a file name", given).WithFix("Leave it out")
		} else if !inside {
			return nil, schema.Invalidf(schema.FieldPaths, "%q is outside the repository %s", given, c.Top).
				WithFix("Give paths inside it")
		}
		names = append(names, name)
	}
	return names, nil
}

// narrow keeps the entries with a side at or below one of names. It follows
// the listing, so that a rename across their edge stays a rename.
func (c *Change) narrow(ctx context.Context, entries []git.Entry, names []string) ([]git.Entry, error) {
	if len(names) == 0 {
		return entries, nil
	}
	matched := map[string]bool{}
	for _, name := range names {
		matched[name] = false
	}
	entries = slices.DeleteFunc(entries, func(e git.Entry) bool {
		selected := false
		for _, side := range e.Paths() {
			for name := range paths.Ancestors(side) {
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
		matched[name] = true
		if top, _ := paths.RepositoryTop(filepath.Dir(c.Path(name))); top != c.Top && paths.Within(c.Top, top) {
			return nil, schema.Invalidf(schema.FieldPaths, "%q is in the nested repository %q",
				name, paths.Rel(c.Top, top)).WithFix("Set %s to that", schema.FieldDir)
		}
		switch info, err := c.Reviewed.Lstat(c.Path(name)); {
		case c.Target.Whole && c.Target.Version == snapshot.Disk && err == nil && !info.IsDir():
			// Git ignores this file, but the caller wants it.
			file := git.Version{Path: name, Mode: git.Regular}
			entries = append(entries, git.Entry{Path: name, New: file, Untracked: true})
		case c.Target.Whole && err == nil:
			return nil, schema.Invalidf(schema.FieldPaths, "%q has no file that git knows in that version", name).
				WithFix("Name a file that git ignores by its own path, in the working tree")
		case c.Target.Whole || errors.Is(err, snapshot.ErrMissing):
			absent = append(absent, name)
		}
	}
	return entries, c.checkHeld(ctx, absent)
}

// checkHeld refuses the first of names that a commit of the target does not hold either.
func (c *Change) checkHeld(ctx context.Context, names []string) error {
	for _, commit := range []string{c.Target.Base, c.Target.Head} {
		if len(names) == 0 || commit == "" || c.Target.Whole {
			continue
		}
		held, err := c.Repo.Holds(ctx, commit, names)
		if err != nil {
			return err
		}
		names = slices.DeleteFunc(names, func(name string) bool { return held[name] })
	}
	if len(names) == 0 {
		return nil
	}
	return schema.Invalidf(schema.FieldPaths, "%q matches nothing in %s",
		paths.Rel(c.spec.Dir, c.Path(names[0])), c.spec.Dir).
		WithFix("Paths are literal names, not patterns, relative to that directory. "+
			"A revision goes in %s or %s, and a request in %s",
			schema.FieldBase, schema.FieldCommit, schema.FieldFocus)
}

// Excludes reports whether one of the spec's globs matches a file or a directory above it. A glob
// with no slash matches at any depth. Any other starts at the spec's directory or at the top.
func (c *Change) Excludes(name string) bool {
	return slices.ContainsFunc(c.spec.Exclude, func(glob string) bool {
		glob = strings.TrimSuffix(filepath.ToSlash(glob), "/")
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		glob = path.Clean(glob)
		for ancestor := range paths.Ancestors(name) {
			absolute := c.Path(ancestor)
			spellings := []string{ancestor, "/" + ancestor, paths.Rel(c.spec.Dir, absolute), filepath.ToSlash(absolute)}
			if strings.HasPrefix(glob, "**") {
				spellings = spellings[:1] // the directories above the top must not match
			}
			if ancestor != "." && slices.ContainsFunc(spellings, func(spelling string) bool {
				return spelling == glob || doublestar.MatchUnvalidated(glob, spelling)
			}) {
				return true
			}
		}
		return false
	})
}
