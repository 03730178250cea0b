// Package changes lists the files of a review's target, and reads both versions of each.
//
// Git only says which files differ. They are compared here, so what is shown is
// what quotes are checked against, and no setting of the change's own can hide a line.
package changes

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/target"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Spec says which change to gather.
type Spec struct {
	target.Spec
	// Dir is the absolute directory where Paths and Exclude start.
	Dir string
	// Paths narrow the change to these files and directories. They are literal names.
	Paths []string
	// Exclude holds globs of files to skip.
	Exclude []string
	// Default says what is reviewed if the target is the zero value.
	Default Default
	// EarlierBase is the ID of the commit that an earlier review compared against, if there was one.
	EarlierBase string
	// IsReport, if not nil, picks out by its absolute path an untracked file that is no part of the change.
	IsReport func(path string) bool
}

// Change is the files of one target. Every name in it is relative to Top, with slashes.
type Change struct {
	Target target.Target
	// DefaultBranch means that no target was given, and the branch was taken.
	DefaultBranch bool
	// Unaimed means that no target was given, none was found, and HEAD is on no branch, as in a CI job.
	Unaimed bool
	// Hints say what the user may have meant to review instead.
	Hints []schema.Text
	Top   string
	Repo  *git.Repo
	// Base is the version that is compared against, and Reviewed the one under review.
	Base, Reviewed *snapshot.Snapshot
	// Files are in order of their paths, the skipped ones included.
	Files []*File

	spec Spec
	// entries holds all that differs, by new and old path, whatever the spec's Paths say.
	entries map[string]git.Entry
	// byPath holds Files, by new and old path.
	byPath map[string]*File
}

// Gather reads the change that spec names. It fails with ctx's cause or with a [schema.Failure].
func Gather(ctx context.Context, project *snapshot.Snapshot, spec Spec) (_ *Change, err error) {
	defer func() { err = explain(ctx, err, spec.Dir) }()
	spec.Dir = paths.Resolve(spec.Dir)
	repo, err := project.Repo(ctx)
	if err != nil {
		return nil, err
	}
	if spec, err = spec.checked(ctx, project, repo); err != nil {
		return nil, err
	}
	named, err := target.Resolve(ctx, repo, spec.Spec)
	if err != nil {
		return nil, err
	}
	c, err := gather(ctx, project, repo, named, spec)
	if err != nil || spec.Spec != (target.Spec{}) || spec.Default == BranchNever {
		return c, err
	}
	return c.orCommitted(ctx, project)
}

func gather(
	ctx context.Context, project *snapshot.Snapshot, repo *git.Repo, t target.Target, spec Spec,
) (*Change, error) {
	c := &Change{
		Target: t, Top: repo.Top, Repo: repo,
		Base: project.At(snapshot.Version(cmp.Or(t.Base, repo.EmptyTree()))), Reviewed: project.At(t.Version),
		spec: spec, entries: map[string]git.Entry{}, byPath: map[string]*File{},
	}
	entries, err := c.list(ctx)
	if err != nil {
		return nil, err
	}
	names, err := c.askedFor()
	if err != nil {
		return nil, err
	}
	entries = c.pairMoves(ctx, c.foldToolDirs(entries, names))
	for _, e := range entries {
		index(c.entries, e, e)
	}
	if entries, err = c.narrow(ctx, entries, names); err != nil {
		return nil, err
	}
	slices.SortFunc(entries, func(a, b git.Entry) int { return strings.Compare(a.Path, b.Path) })
	if err := c.load(ctx, entries); err != nil {
		return nil, err
	}
	for _, f := range c.Files {
		index(c.byPath, f.Entry, f)
	}
	return c, nil
}

// index files value under e's path, and under its old path unless that is taken.
func index[T any](byPath map[string]T, e git.Entry, value T) {
	byPath[e.Path] = value
	if _, taken := byPath[e.Old.Path]; !taken && e.Old.Exists() {
		byPath[e.Old.Path] = value
	}
}

// File returns the one of Files that has or had a name, or nil.
func (c *Change) File(name string) *File { return c.byPath[name] }

// Touches reports whether the whole change, whatever the spec's Paths say, has a path that matches.
func (c *Change) Touches(matches func(name string) bool) bool {
	return !c.Target.Whole && slices.ContainsFunc(slices.Collect(maps.Keys(c.entries)), matches)
}

// Path returns the absolute path of a name.
func (c *Change) Path(name string) string { return filepath.Join(c.Top, name) }

// explain turns an error into a failure that says what to do.
func explain(ctx context.Context, err error, dir string) error {
	says := func(words string) bool { return strings.Contains(err.Error(), words) }
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case schema.KindOf(err) != "":
		return err
	case errors.Is(err, git.ErrNotInstalled):
		return schema.Failf(schema.InvalidInput, "%v", err).WithFix("To review changes, install git 2.31 or later")
	case errors.Is(err, snapshot.ErrNoRepository), says("not a git repository"), says("must be run in a work tree"):
		return schema.Failf(schema.InvalidInput, "%s is not in a git repository's working tree", dir).
			WithFix("Set %s to a directory that is", schema.FieldDir)
	case notFetched(err):
		return schema.Failf(schema.InvalidInput, "%v", err).WithFix(FetchAdvice)
	}
	return schema.Failf(schema.InvalidInput, "cannot read the change in %s: %v", dir, err)
}

// FetchAdvice says what to do about content that a partial clone lacks.
const FetchAdvice = "A review fetches nothing, so in a partial clone " +
	"first run `git diff` or `git show` on the same change"

// errNoObject reports a file's content that the repository lacks.
var errNoObject = errors.New("git lacks the content of a changed file")

func notFetched(err error) bool {
	return errors.Is(err, errNoObject) ||
		strings.Contains(err.Error(), "promisor remote") || strings.Contains(err.Error(), "lazy fetching")
}
