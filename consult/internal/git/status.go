package git

import (
	"context"
	"slices"
	"strings"
)

// Status is the state of the working tree, in git's short format.
type Status struct {
	// Branch is a line such as "main...origin/main [ahead 1]".
	Branch string
	Files  []FileStatus
}

// FileStatus is a line of a [Status]. An untracked directory's Path ends with a slash.
type FileStatus struct {
	// Staged and Unstaged are each a letter, "?" or a space.
	Staged, Unstaged byte
	Path             string
}

// statusQuery does not look into submodules, where git would run under their configuration.
var statusQuery = []string{"status", "-z", "--no-renames", "--ignore-submodules=dirty"}

// Status returns the status of what is at or below paths.
func (r *Repo) Status(ctx context.Context, paths []string) (Status, error) {
	options := []string{"--porcelain=v1", "--branch", "--untracked-files=normal", "--"}
	out, err := r.output(ctx, slices.Concat(statusQuery, options, paths)...)
	var status Status
	for _, record := range records(out) {
		if branch, ok := strings.CutPrefix(record, "## "); ok {
			status.Branch = branch
		} else if len(record) > 3 {
			status.Files = append(status.Files, FileStatus{Staged: record[0], Unstaged: record[1], Path: record[3:]})
		}
	}
	return status, err
}

// Edited is [Repo.Working] for tracked files alone. It looks on the disk only at or below paths.
func (r *Repo) Edited(ctx context.Context, from string, paths []string) ([]Entry, error) {
	staged, err := r.Staged(ctx, from)
	if err != nil {
		return nil, err
	}
	options := []string{"--porcelain=v2", "--untracked-files=no", "--"}
	out, err := r.output(ctx, slices.Concat(statusQuery, options, paths)...)
	if err != nil {
		return nil, err
	}
	unstaged, err := parseStatus(out)
	return compose(staged, unstaged), err
}
