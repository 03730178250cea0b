package change

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
)

// list opens the repository, settles what is compared with what, and returns
// the files that differ.
func (c *Change) list(ctx context.Context, spec Spec) ([]git.Entry, error) {
	if spec.Base != "" && spec.Commit != "" || spec.Staged && spec.Base+spec.Commit != "" {
		return nil, invalid("give at most one of `base`, `commit` and `staged`")
	}
	client, err := git.New(spec.Dir, spec.Env)
	if err != nil {
		return nil, err
	}
	var (
		revision             = cmp.Or(spec.Base, spec.Commit, "HEAD")
		commits              []git.Commit
		mergeBase            string
		resolveErr, mergeErr error
		queries              sync.WaitGroup
	)
	queries.Go(func() { commits, resolveErr = client.Resolve(ctx, "HEAD", revision) })
	if spec.Base != "" {
		queries.Go(func() { mergeBase, mergeErr = client.MergeBase(ctx, spec.Base) })
	}
	c.repo, err = client.Open(ctx)
	queries.Wait()
	if err := cmp.Or(err, resolveErr); err != nil {
		return nil, err
	}
	c.Top = c.repo.Top
	if err := c.openTree(spec.Denied); err != nil {
		return nil, err
	}

	head, named := commits[0], commits[1]
	between := func(base, head string) {
		c.Coverage.Base, c.Coverage.Head = base, head
		c.from = cmp.Or(base, c.repo.EmptyTree())
	}
	switch {
	case spec.Staged:
		between(head.ID, head.ID)
		c.Subject = "the staged changes (the working tree may differ: read a file as staged with `git show :PATH`)"
		return c.repo.Staged(ctx, c.from)
	case spec.Base == "" && spec.Commit == "":
		between(head.ID, head.ID)
		c.Subject = "the uncommitted changes in the working tree"
		return c.repo.Working(ctx, c.from)
	case named.ID == "":
		return nil, invalid("%q names no commit in %s; give one branch, tag or hash, and fetch it first if it is remote", revision, c.Top)
	case spec.Commit != "" && named.Shallow:
		return nil, invalid("the parent of %q is not in this shallow clone; run `git fetch --deepen=1`, or check out with a depth of 2 or more", revision)
	case spec.Commit != "":
		between(named.Parent, named.ID)
		c.Subject = fmt.Sprintf("commit %s (the working tree may differ: read a file as committed with `git show %[1]s:PATH`)", named.ID)
		return c.repo.Between(ctx, c.from, named.ID)
	case head.ID == "":
		return nil, invalid("the current branch has no commit to compare with %q; review without `base`", revision)
	case mergeErr != nil:
		return nil, mergeErr
	case mergeBase == "":
		return nil, invalid("%q and HEAD have no merge base; in a shallow clone, run `git fetch --unshallow` or check out the whole history", revision)
	}
	between(mergeBase, head.ID)
	c.Subject = fmt.Sprintf("the changes in the working tree since commit %s, its merge base with %q", mergeBase, revision)
	return c.repo.Working(ctx, c.from)
}

// pairMoves turns a deleted file and an untracked one with the same content
// into a rename. Git sees only the renames that are staged.
func (c *Change) pairMoves(entries []git.Entry) []git.Entry {
	deleted := map[string][]int{}
	for i, e := range entries {
		if !e.New.Exists() && !e.Unmerged {
			deleted[e.Old.ID] = append(deleted[e.Old.ID], i)
		}
	}
	if len(deleted) == 0 {
		return entries
	}
	moved := map[int]bool{}
	for i, e := range entries {
		if !e.Untracked || e.Old.Exists() || e.New.Mode != git.Regular || secretName(e.Path) {
			continue
		}
		content, err := c.readWorking(&e.New)
		if err != nil || len(content.data) == 0 {
			continue
		}
		id := c.repo.BlobID(content.data)
		if sources := deleted[id]; len(sources) > 0 {
			entries[i].Old, moved[sources[0]], deleted[id] = entries[sources[0]].Old, true, sources[1:]
		}
	}
	var rest []git.Entry
	for i, e := range entries {
		if !moved[i] {
			rest = append(rest, e)
		}
	}
	return rest
}
