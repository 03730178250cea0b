// Package target settles what a review compares with what.
package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Spec is a target as the caller gave it. The zero value is everything
// uncommitted, untracked files included.
type Spec struct {
	// Base compares the working tree, or else Commit, with its merge base with this revision.
	Base string
	// Commit alone compares this revision with its first parent.
	Commit string
	// Staged compares the index with HEAD.
	Staged bool
	// Whole compares nothing: the files of the working tree, the index or Commit are reviewed as they are.
	Whole bool
}

// Target is what a review compares.
type Target struct {
	// Base is the commit that is compared against, and Head the reviewed commit,
	// or HEAD for what is not yet committed. Either is empty if there is no such commit.
	Base, Head string
	// Version is the version under review.
	Version snapshot.Version
	// Whole means that the files are reviewed as they are. Base is then the same as Head.
	Whole bool
	// Words describe the target, for the user and the model alike.
	Words string
}

// Resolve finds the commits that spec names.
func Resolve(ctx context.Context, repo *git.Repo, spec Spec) (Target, error) {
	spec, err := spec.normalize()
	if err != nil {
		return Target{}, err
	}
	commits, err := repo.Resolve(ctx, cmp.Or(spec.Commit, "HEAD"), cmp.Or(spec.Base, "HEAD"))
	if err != nil {
		return Target{}, err
	}
	head, base := commits[0], commits[1]
	t := Target{Base: head.ID, Head: head.ID, Whole: spec.Whole}
	where := "the working tree"
	switch {
	case spec.Commit != "" && head.ID == "":
		return Target{}, unknown(schema.FieldCommit, spec.Commit, repo)
	case spec.Base != "" && base.ID == "":
		return Target{}, unknown(schema.FieldBase, spec.Base, repo)
	case spec.Commit != "" && head.HoldsUntracked:
		// The secrets among them would count as committed, for the diff and the reading tools alike.
		return Target{}, schema.Invalidf(schema.FieldCommit, "%q is a stash with untracked files, which may be secrets",
			spec.Commit).WithFix("Apply the stash, and review the working tree")
	case spec.Commit != "":
		t.Version, where = snapshot.Version(head.ID), describe(spec.Commit, head.ID)
	case spec.Staged:
		t.Version, where = snapshot.Index, "the index"
	}

	switch {
	case spec.Whole:
		t.Words = "whole files, as they are in " + where
	case spec.Base != "":
		t.Base, err = mergeBase(ctx, repo, spec, base.ID, head.ID)
		t.Words = fmt.Sprintf("the changes in %s since its merge base with %s (%.12s)", where, short(spec.Base), t.Base)
	case spec.Commit != "" && head.Shallow:
		err = schema.Invalidf(schema.FieldCommit, "the parent of %q is not in this shallow clone", spec.Commit).
			WithFix("Run `git fetch --deepen=1`, or check out with a depth of 2 or more")
	case spec.Commit != "":
		t.Base, t.Words = head.Parent, where
	case spec.Staged:
		t.Words = "the staged changes"
	default:
		t.Words = "the uncommitted changes in the working tree"
	}
	return t, err
}

// ErrNoBranch reports that there is no default branch, or that HEAD has no commit of its own.
var ErrNoBranch = errors.New("there is no branch to review")

// ErrNoDefault is the [ErrNoBranch] of a repository with no default branch.
var ErrNoDefault = fmt.Errorf("%w: no default branch", ErrNoBranch)

// Branch returns the current branch against the default branch, or [ErrNoBranch].
func Branch(ctx context.Context, repo *git.Repo) (Target, error) {
	branch, err := repo.DefaultBranch(ctx)
	if branch == "" {
		return Target{}, cmp.Or(err, ErrNoDefault)
	}
	t, err := Resolve(ctx, repo, Spec{Base: branch})
	if err != nil {
		return Target{}, err
	} else if t.Base == t.Head {
		return Target{}, ErrNoBranch
	}
	t.Words = fmt.Sprintf("the current branch against the default branch, %s, since their merge base (%.12s)",
		short(branch), t.Base)
	return t, nil
}

// Range reads A..B or A...B as Base and Commit. As in git, a side that is left out is HEAD.
func Range(text string) (_ Spec, ok bool) {
	base, commit, ok := strings.Cut(text, "..")
	commit = strings.TrimPrefix(commit, ".")
	return Spec{Base: cmp.Or(base, "HEAD"), Commit: cmp.Or(commit, "HEAD")}, ok && base+commit != ""
}

// normalize takes a range apart, and refuses what does not go together.
func (s Spec) normalize() (Spec, error) {
	if split, ok := Range(s.Base + s.Commit); ok && (s.Base == "" || s.Commit == "") {
		s.Base, s.Commit = split.Base, split.Commit
	}
	switch {
	case s.Staged && s.Base+s.Commit != "":
		return s, schema.Invalidf(schema.FieldStaged, "cannot be combined with %s or %s",
			schema.FieldBase, schema.FieldCommit).WithFix("Give at most one target")
	case s.Whole && s.Base != "":
		return s, schema.Invalidf(schema.FieldWhole, "reviews files with no diff, so it takes no %s or range",
			schema.FieldBase).WithFix("Leave out one of them")
	}
	return s, nil
}

func mergeBase(ctx context.Context, repo *git.Repo, spec Spec, base, head string) (string, error) {
	if head == "" {
		return "", schema.Failf(schema.InvalidInput, "the current branch has no commit to compare with %q",
			short(spec.Base)).WithFix("Review without %s", schema.FieldBase)
	}
	found, err := repo.MergeBase(ctx, base, head)
	if err == nil && found == "" {
		err = schema.Failf(schema.InvalidInput, "%q and %q have no merge base",
			short(spec.Base), cmp.Or(spec.Commit, "HEAD")).
			WithFix("In a shallow clone, run `git fetch --unshallow` or check out the whole history")
	}
	return found, err
}

func unknown(field schema.Field, revision string, repo *git.Repo) error {
	return schema.Invalidf(field, "%q names no commit in %s", revision, repo.Top).
		WithFix("Give one branch, tag or hash, and fetch it first if it is remote")
}

// describe names a commit by its ID, and also as the caller did if that says more.
func describe(revision, id string) string {
	if strings.HasPrefix(id, revision) {
		return fmt.Sprintf("commit %.12s", id)
	}
	return fmt.Sprintf("commit %.12s (%s)", id, revision)
}

func short(ref string) string {
	return strings.TrimPrefix(strings.TrimPrefix(ref, "refs/heads/"), "refs/remotes/")
}
