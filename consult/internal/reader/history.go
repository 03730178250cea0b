package reader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
)

// history is a call that asks about the project's repository.
type history struct {
	*call
	repo *git.Repo
	// reviewed is the commit that the tools show, which HEAD then stands for. It is "" for the disk and the index.
	reviewed string
	// scope holds the paths, relative to the top, that the call is about. With none, it is about everything.
	scope []string
	// refused says which files of a diff were not shown, and why.
	refused []string
}

func openHistory(ctx context.Context, c *call) (*history, error) {
	repo, err := c.files.Repo(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w. There is no history to read; use the files as they are", err)
	}
	h := &history{call: c, repo: repo}
	if version := c.files.Version(); version != snapshot.Disk && version != snapshot.Index {
		h.reviewed = string(version)
	}
	return h, nil
}

// choosePaths sets the scope. In a repository that reaches above the project, it is at most the project.
func (h *history) choosePaths() error {
	named := h.Paths
	if h.narrowed() && len(named) == 0 {
		named = h.files.Policy().Roots()[:1]
	}
	for _, path := range named {
		name, err := h.below(path)
		if err != nil {
			return err
		}
		// Git would take it literally and find no change, which the model would believe.
		if _, err := h.files.Lstat(path); err != nil && (path[0] == ':' || strings.ContainsAny(path, "*?")) {
			return fmt.Errorf("%.100q is a pattern, but git takes only files and directories in paths", path)
		}
		if top, _ := paths.RepositoryTop(filepath.Dir(h.abs(name))); name != "." && len(top) > len(h.repo.Top) {
			return fmt.Errorf("%s is in a submodule, whose own history cannot be read. Name %s", path, h.name(top))
		}
		h.scope = append(h.scope, name)
	}
	return nil
}

// narrowed reports whether the policy allows only a part of the repository.
func (h *history) narrowed() bool { return h.files.Policy().Root(h.repo.Top) == "" }

// below returns the name below the top of a path that the policy allows.
func (h *history) below(path string) (string, error) {
	abs := h.files.Policy().Abs(path)
	if err := h.files.Policy().Check(abs); err != nil {
		return "", explain(h.files, path, err)
	} else if !paths.Within(h.repo.Top, abs) {
		return "", fmt.Errorf("%s is not in the project's repository, and only that has a history", path)
	}
	return paths.Rel(h.repo.Top, abs), nil
}

// abs returns the absolute path of a name that git gave.
func (h *history) abs(name string) string { return filepath.Join(h.repo.Top, name) }

func (h *history) allows(name string) bool {
	return name != "" && h.files.Policy().Check(h.abs(name)) == nil
}

func (h *history) inScope(name string) bool {
	holds := func(dir string) bool { return dir == "." || paths.Within(dir, name) }
	return len(h.scope) == 0 || slices.ContainsFunc(h.scope, holds)
}

// errNoCommit reports a revision that is unknown, or whose commit may not be read. It does not tell which.
var errNoCommit = errors.New("names no commit on a branch or a tag")

// resolve returns the commit that a revision names. A stash, or a checkpoint that some tool made, can hold files
// that were never staged, so the commit must be in the history of a branch, a tag or the version that is shown.
func (h *history) resolve(ctx context.Context, revision string) (git.Commit, error) {
	if strings.HasPrefix(revision, "-") {
		return git.Commit{}, fmt.Errorf("%.100q is not a revision, and git's options cannot be passed", revision)
	}
	name := cmp.Or(revision, "HEAD")
	for _, head := range []string{"HEAD", "@"} {
		steps, ok := strings.CutPrefix(name, head)
		if ok && h.reviewed != "" && (steps == "" || steps[0] == '~' || steps[0] == '^') {
			name = h.reviewed + steps
		}
	}
	var commit git.Commit
	if !strings.Contains(name, ":") {
		commits, err := h.repo.Resolve(ctx, name)
		if err != nil {
			return git.Commit{}, err
		}
		commit = commits[0]
	}
	if commit.ID != "" {
		if ok, err := h.repo.Reachable(ctx, commit.ID, cmp.Or(h.reviewed, "HEAD")); ok || err != nil {
			return commit, err
		}
	}
	return git.Commit{}, fmt.Errorf("%.100q %w. Use a branch, a tag, or a hash from log; a file goes in paths. "+
		"Stashes and the hashes of files cannot be read", cmp.Or(revision, "HEAD"), errNoCommit)
}

// resolveRange returns the two ends of "A..B" or "A...B" by ID, and the dots. For one revision, it returns that in to.
func (h *history) resolveRange(ctx context.Context, revision string) (from, dots, to string, err error) {
	ends := []string{revision}
	for _, dots = range []string{"...", "..", ""} {
		if dots != "" && strings.Contains(revision, dots) {
			ends = strings.SplitN(revision, dots, 2)
			break
		}
	}
	for _, end := range ends {
		commit, err := h.resolve(ctx, end)
		if err != nil {
			return "", "", "", err
		}
		from, to = to, commit.ID
	}
	return from, dots, to, nil
}

// revsOrHead returns the argument revs, or its default.
func (h *history) revsOrHead() []string {
	if len(h.Revs) == 0 {
		return []string{"HEAD"}
	}
	return h.Revs
}
