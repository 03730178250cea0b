package git

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
)

// Commit is a resolved revision. The zero value is one that names no commit.
type Commit struct {
	ID string
	// Parent is the first parent; it is empty for a root commit.
	Parent string
	// Shallow is whether a shallow clone's history ends before Parent.
	Shallow bool
	// HoldsUntracked is whether it is a stash with untracked files, or the commit in which a stash keeps those.
	HoldsUntracked bool
}

// Resolve finds the commit that each revision names. A revision may be any
// text: it never reaches git's command line.
func (r *Repo) Resolve(ctx context.Context, revisions ...string) ([]Commit, error) {
	commits := make([]Commit, len(revisions))
	for i, revision := range revisions {
		object, err := r.lookUp(ctx, revision+"^{commit}", cutBytes)
		if err != nil {
			return nil, err
		}
		if object.Type != "commit" {
			continue
		}
		commits[i].ID, commits[i].HoldsUntracked = object.ID, holdsUntracked(string(object.Data))
		// The object names its parent even where git's history hides it.
		_, afterTree, _ := strings.Cut(string(object.Data), "\n")
		line, _, _ := strings.Cut(afterTree, "\n")
		if id, ok := strings.CutPrefix(line, "parent "); ok {
			parent, err := r.lookUp(ctx, object.ID+"^", 0)
			if err != nil {
				return nil, err
			}
			commits[i].Parent, commits[i].Shallow = id, parent.ID == ""
		}
	}
	return commits, nil
}

// holdsUntracked goes by the form that git gives a stash, since a dropped one is in no list.
func holdsUntracked(commit string) bool {
	header, message, _ := strings.Cut(commit, "\n\n")
	parents := strings.Count(header, "\nparent ")
	return parents == 0 && strings.HasPrefix(message, "untracked files on ") ||
		parents == 3 && (strings.HasPrefix(message, "WIP on ") || strings.HasPrefix(message, "On "))
}

// MergeBase returns the best common ancestor of two commits, by ID, or "" if they have none.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	out, err := r.output(ctx, "merge-base", "--end-of-options", a, b)
	if foundNothing(err) {
		return "", nil
	}
	return strings.TrimSpace(out), err
}

// DefaultBranch returns the full name of the branch that a remote's HEAD names,
// origin's first. Failing that it returns main, master or trunk, on origin or else local, or "".
func (r *Repo) DefaultBranch(ctx context.Context) (string, error) {
	var usual []string
	for _, name := range []string{"main", "master", "trunk"} {
		usual = append(usual, "refs/remotes/origin/"+name, "refs/heads/"+name)
	}
	query := []string{"for-each-ref", "--format=%(refname) %(symref)", "refs/remotes/*/HEAD"}
	out, err := r.output(ctx, append(query, usual...)...)
	var found []string
	remote := ""
	for line := range strings.Lines(out) {
		name, branch, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if branch != "" && strings.HasSuffix(name, "/HEAD") && (remote == "" || name == "refs/remotes/origin/HEAD") {
			remote = branch
		}
		found = append(found, name)
	}
	usual = slices.DeleteFunc(usual, func(name string) bool { return !slices.Contains(found, name) })
	return cmp.Or(remote, cmp.Or(usual...)), err
}

// Detached reports whether HEAD is on no branch.
func (r *Repo) Detached(ctx context.Context) bool {
	_, err := r.output(ctx, "symbolic-ref", "--quiet", "HEAD")
	return foundNothing(err)
}

// Messages returns the messages of the newest commits that head has and base
// lacks, newest first. Both are IDs, and base may be empty.
func (r *Repo) Messages(ctx context.Context, base, head string, limit int) ([]string, error) {
	args := []string{"rev-list", "--encoding=UTF-8", "--format=%B%x00", "--max-count=" + strconv.Itoa(limit), head}
	if base != "" {
		args = append(args, "^"+base)
	}
	out, err := r.output(ctx, append(args, "--")...)
	messages := records(out)
	for i, record := range messages {
		_, message, _ := strings.Cut(strings.TrimPrefix(record, "\n"), "\n") // the first line is "commit ID"
		messages[i] = strings.TrimSpace(message)
	}
	return messages, err
}
