package patch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// commit commits the draft index, whose changed paths are staged. It judges by
// where HEAD is afterwards, not by git's exit status: git can be stopped after
// it has committed, and can succeed with files that a hook slipped in.
func (a *attempt) commit(ctx context.Context, staged []string) error {
	// Any other clean-up mode could drop lines that start with #.
	_, commitErr := a.git.run(ctx, a.message, "commit", "--quiet", "--cleanup=whitespace", "--file=-")

	ctx, cancel := cleanupContext(ctx)
	defer cancel()
	// A post-commit hook may have added commits of its own, so take the oldest.
	since, err := a.git.line(ctx, "rev-list", "--first-parent", "--reverse", a.report.Head+"..HEAD", "--")
	if err != nil {
		return fmt.Errorf("cannot tell whether the commit was made (%w); check git log", errors.Join(commitErr, err))
	}
	commits := strings.Fields(since)
	var changed []string
	if len(commits) > 0 {
		if changed, err = a.git.changedBetween(ctx, a.report.Head, commits[0]); err != nil {
			return fmt.Errorf("cannot read the new commit %s (%w); check git log", commits[0], err)
		}
	}

	switch {
	case slices.Equal(changed, staged):
		a.report.Commit = commits[0]
		return nil
	case slices.ContainsFunc(changed, a.touches):
		return a.takeBack(ctx, commits[len(commits)-1], changed)
	case commitErr != nil:
		return fmt.Errorf("the commit was not made (%w); "+
			"deal with what git or its hook printed, then try again", commitErr)
	}
	return errors.New("git reported a commit, but HEAD does not hold the patch; " +
		"a hook may have moved it, so check git reflog")
}

// takeBack moves HEAD off a commit that is not the patch, unless HEAD has moved on.
func (a *attempt) takeBack(ctx context.Context, tip string, changed []string) error {
	problem := fmt.Sprintf("a hook changed which files were committed, to %s", firstFew(changed))
	const reason = "take back a commit that a hook altered"
	if _, err := a.git.run(ctx, "", "update-ref", "-m", reason, "HEAD", a.report.Head, tip); err != nil {
		return fmt.Errorf("%s, and commit %s could not be taken back (%w); check git log", problem, tip, err)
	}
	return fmt.Errorf("%s, so commit %s was taken back; "+
		"stop the hook from staging other files, or apply the patch by hand", problem, tip)
}
