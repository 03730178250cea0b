package changes

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/target"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Default is what a review with no target takes.
type Default int

// The defaults. The branch means the current branch against the default branch, with all that is uncommitted.
const (
	BranchIfClean Default = iota
	BranchAlways
	BranchNever
)

// orCommitted returns what a review with no target takes: c, which is all that is uncommitted, or else the branch,
// or else what has been committed since an earlier review.
func (c *Change) orCommitted(ctx context.Context, project *snapshot.Snapshot) (*Change, error) {
	if c.spec.Default == BranchIfClean && !c.clean() {
		c.warnIfOnlyUntracked(ctx)
		return c, nil
	}
	t, err := target.Branch(ctx, c.Repo)
	isBranch := err == nil
	if errors.Is(err, target.ErrNoBranch) {
		var found bool
		if t, found = c.sinceEarlier(ctx); !found {
			if errors.Is(err, target.ErrNoDefault) && len(c.Files) == 0 && c.Target.Head != "" {
				c.Hints = append(c.Hints, schema.Textf(
					"No default branch was found to compare with: no remote's HEAD, main, master or trunk."))
			}
			c.Unaimed = len(c.Files) > 0 && c.clean() && c.Repo.Detached(ctx)
			return c, nil
		}
	} else if err != nil {
		return nil, err
	}
	committed, err := gather(ctx, project, c.Repo, t, c.spec)
	if err != nil {
		return nil, err
	}
	committed.DefaultBranch = isBranch
	return committed, nil
}

// clean reports whether all that is uncommitted is stray files with nothing to review in them.
func (c *Change) clean() bool {
	return !slices.ContainsFunc(c.Files, func(f *File) bool {
		return !f.Untracked || f.Old.Exists() || f.After != "" || f.Skip.Incomplete()
	})
}

// sinceEarlier returns the working tree against the earlier review's base, if HEAD has moved on from that.
func (c *Change) sinceEarlier(ctx context.Context) (_ target.Target, found bool) {
	base := c.spec.EarlierBase
	if base == "" || base == c.Target.Head {
		return target.Target{}, false
	}
	t, err := target.Resolve(ctx, c.Repo, target.Spec{Base: base})
	t.Words = fmt.Sprintf("the changes in the working tree since the earlier review's base (%.12s)", base)
	return t, err == nil && t.Base == base
}

// warnIfOnlyUntracked tells the user when a few loose files, such as notes, stand in for a committed branch.
func (c *Change) warnIfOnlyUntracked(ctx context.Context) {
	if len(c.spec.Paths) > 0 || slices.ContainsFunc(c.Files, func(f *File) bool { return !f.Untracked }) {
		return
	}
	if branch, err := target.Branch(ctx, c.Repo); err == nil {
		c.Hints = append(c.Hints, schema.Textf("Only untracked files such as %.200q were reviewed, and not this "+
			"branch's commits. To review those too, set %s to the default branch or to %.12s.",
			c.Files[0].Path, schema.FieldBase, branch.Base))
	}
}
