// Package patch turns a diff into a commit without putting the user's work at
// risk. It is the only code in the module that writes a user's files.
package patch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
)

const (
	// timeout is generous because hooks may run a test suite.
	timeout        = 10 * time.Minute
	cleanupTimeout = time.Minute
)

// Phase is a step of [Commit].
type Phase string

// The phases, in order. Nothing is changed before Applying.
const (
	Preflight  Phase = "preflight"
	Checking   Phase = "check"
	Applying   Phase = "apply"
	Committing Phase = "commit"
)

// Report says how far [Commit] got. What it did not get to know is empty.
type Report struct {
	// Phase is the last one begun.
	Phase Phase
	// Head is the commit that was checked out at the start.
	Head string
	// Touched lists the paths that the diff names, relative to the repository's top.
	Touched []string
	// Commit is the new commit, and Changed the paths that it changes.
	Commit  string
	Changed []string
	// Stderr is the end of what a failed git command and its hooks printed.
	Stderr string
}

// oneAtATime queues this process's calls, which would otherwise refuse each
// other at the index's lock.
var oneAtATime = make(chan struct{}, 1)

// Commit applies diff to the working tree that holds dir, and commits exactly
// that, with the repository's hooks. The report is valid even with an error.
//
// After an error, which includes the end of ctx, HEAD, the index and the touched
// files are as they were, unless the error says otherwise.
func Commit(ctx context.Context, dir, diff, message string) (Report, error) {
	if !strings.HasSuffix(diff, "\n") {
		diff += "\n" // Without it, git calls the patch corrupt.
	}
	a := attempt{diff: diff, message: message, report: Report{Phase: Preflight}}
	select {
	case oneAtATime <- struct{}{}:
		defer func() { <-oneAtATime }()
	case <-ctx.Done():
		return a.report, context.Cause(ctx)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("not finished after %s", timeout))
	defer cancel()
	err := a.run(ctx, dir)
	if failed, ok := errors.AsType[*gitError](err); ok {
		a.report.Stderr = failed.stderr
	}
	return a.report, err
}

// attempt is one call of [Commit].
type attempt struct {
	diff, message string
	report        Report

	git   git
	root  *os.Root
	index *draftIndex
	// before and patched hold the touched paths on either side of git apply.
	before, patched snapshot
	// dirty is the user's uncommitted work at the start.
	dirty map[string]stamp
}

func (a *attempt) run(ctx context.Context, dir string) (err error) {
	if a.git, err = openRepository(ctx, dir); err != nil {
		return err
	}
	// Head is read early for the report, and again once the lock holds it still.
	a.report.Head, _ = a.git.resolve(ctx, "HEAD")
	if a.report.Touched, err = touchedPaths(ctx, a.git, a.diff); err != nil {
		return err
	}
	if err := checkConfined(a.diff, a.report.Touched); err != nil {
		return err
	}
	gitDir, err := a.git.line(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return err
	}
	if a.root, err = os.OpenRoot(a.git.dir); err != nil {
		return err
	}
	defer a.root.Close()
	if a.index, err = lockIndex(ctx, gitDir); err != nil {
		return err
	}
	defer a.index.release()
	a.git.index = a.index.path

	if err := a.preflight(ctx, gitDir); err != nil {
		return err
	}
	a.report.Phase = Checking
	if _, err := a.git.apply(ctx, a.diff, "--index", "--check"); err != nil {
		return fmt.Errorf("the patch does not apply to this checkout (%w); "+
			"check out its base commit, or make the change by hand", err)
	}
	return a.change(ctx)
}

func (a *attempt) preflight(ctx context.Context, gitDir string) (err error) {
	if a.report.Head, err = a.git.resolve(ctx, "HEAD"); err != nil {
		return fmt.Errorf("the current branch has no commit (%w); check out the code that the finding is about", err)
	}
	if err := checkIdle(ctx, a.git, gitDir); err != nil {
		return err
	}
	if err := checkNothingStaged(ctx, a.git); err != nil {
		return err
	}
	// Without a refresh, git apply takes a file that was only touched for a changed one.
	if _, err := a.git.run(ctx, "", "update-index", "-q", "--refresh"); err != nil {
		return err
	}
	if a.before, err = takeSnapshot(a.root, a.report.Touched); err != nil {
		return err
	}
	if a.dirty, err = a.readDirty(ctx); err != nil {
		return err
	}
	return a.checkUnmodified(ctx)
}

// change makes the commit, or else undoes what was done towards it.
func (a *attempt) change(ctx context.Context) error {
	staged, err := a.stage(ctx)
	if err == nil {
		a.report.Phase = Committing
		err = a.commit(ctx, staged)
	}
	if err != nil {
		return fmt.Errorf("%w. %s", err, a.rollBack(ctx))
	}
	a.report.Changed = staged
	if err := a.index.publish(); err != nil {
		return fmt.Errorf("the patch is committed, but the index could not be updated (%w); run git reset", err)
	}
	return nil
}

// stage patches the files and the draft index, and lists what that changed.
func (a *attempt) stage(ctx context.Context) ([]string, error) {
	a.report.Phase = Applying
	_, err := a.git.apply(ctx, a.diff, "--index")
	if err != nil {
		return nil, err
	}
	if a.patched, err = takeSnapshot(a.root, a.report.Touched); err != nil {
		return nil, err
	}
	staged, err := a.git.staged(ctx)
	if err == nil && len(staged) == 0 {
		err = errors.New("the patch changes nothing, so there is nothing to commit")
	}
	return staged, err
}

// cleanupContext is for work that must happen even though ctx has ended.
func cleanupContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
}
