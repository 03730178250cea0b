package reader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
)

const defaultCommits = 20

func (h *history) log(ctx context.Context) error {
	chosen := git.History{Paths: h.scope, Search: string(h.Search)}
	for _, revision := range h.revsOrHead() {
		positive, negated := strings.CutPrefix(revision, "^")
		from, dots, to, err := h.resolveRange(ctx, positive)
		if err != nil {
			return err
		} else if negated {
			from, dots = "^", ""
		}
		chosen.Revisions = append(chosen.Revisions, from+dots+to)
	}
	limit, shown := h.Limit.or(defaultCommits), 0
	var failure error
	err := h.repo.Log(ctx, chosen, func(commit git.LogEntry) bool {
		var change comparison
		if h.Search != "" || h.Stat {
			if change, failure = h.changeOf(ctx, commit); failure != nil {
				return false
			}
		}
		if h.Search != "" && !h.changesCount(ctx, change, string(h.Search)) {
			return true
		} else if shown++; shown > limit {
			h.note("There are more than %d commits. For the rest, raise limit, or pass revs=[%q].", limit, commit.ID)
			return false
		}
		if h.printCommit(commit); h.Stat && len(commit.Parents) < 2 {
			h.line("")
			h.printStat(ctx, change)
		}
		return !h.full
	})
	if shown == 0 {
		h.note("No commits.")
	}
	return cmp.Or(failure, err)
}

// changesCount reports whether a change alters how often some text occurs in what the model may see. Git finds the
// commits for a search, but looks at refused files and masked keys too, and would confirm any guess about them.
func (h *history) changesCount(ctx context.Context, change comparison, text string) bool {
	for _, entry := range change.entries {
		file := h.compare(ctx, change, entry)
		if strings.Count(file.before, text) != strings.Count(file.after, text) {
			return true
		}
	}
	return false
}

func (h *history) show(ctx context.Context) error {
	for _, revision := range h.revsOrHead() {
		show := h.showCommit
		if strings.Contains(revision, ":") {
			show = h.showFile
		}
		if err := show(ctx, revision); err != nil {
			return err
		}
	}
	return nil
}

func (h *history) showCommit(ctx context.Context, revision string) error {
	if strings.Contains(revision, "..") {
		return errors.New("show takes single commits. For a range, use log or diff")
	}
	resolved, err := h.resolve(ctx, revision)
	if err != nil {
		return err
	}
	var commit git.LogEntry
	err = h.repo.Log(ctx, git.History{Revisions: []string{resolved.ID}}, func(first git.LogEntry) bool {
		commit = first
		return false
	})
	if err != nil {
		return err
	}
	change, err := h.changeOf(ctx, commit)
	if err != nil {
		return err
	} else if len(change.entries) == 0 && h.narrowed() {
		return fmt.Errorf("%s changes nothing in the project. Find a commit that does with log", revision)
	}
	h.printCommit(commit)
	h.line("")
	h.printChange(ctx, change)
	if resolved.Shallow {
		h.note("This shallow clone lacks the commit's parent, so every file shows as new.")
	}
	return nil
}

// showFile shows "REV:PATH". As in git, the path starts at the top unless it starts with a dot and a slash.
func (h *history) showFile(ctx context.Context, spec string) error {
	revision, path, _ := strings.Cut(spec, ":")
	if !strings.HasPrefix(path, "./") && !strings.HasPrefix(path, "../") && !filepath.IsAbs(path) {
		path = h.files.Policy().Name(h.abs(path))
	}
	if _, err := h.below(path); err != nil {
		return err
	}
	version := snapshot.Version(cmp.Or(h.reviewed, git.Index))
	if revision != "" {
		commit, err := h.resolve(ctx, revision)
		if err != nil {
			return err
		}
		version = snapshot.Version(commit.ID)
	}
	file, text, err := readText(ctx, h.files.At(version), path)
	if err != nil {
		return err
	}
	defer h.counting(file.Path)()
	for line := range strings.Lines(text.Body) {
		if !h.line(strings.TrimSuffix(line, "\n")) {
			break
		}
	}
	return nil
}

// changeOf compares a commit with its first parent.
func (h *history) changeOf(ctx context.Context, commit git.LogEntry) (comparison, error) {
	parent := h.repo.EmptyTree()
	if len(commit.Parents) > 0 {
		parent = commit.Parents[0]
	}
	return h.between(ctx, snapshot.Version(parent), snapshot.Version(commit.ID))
}

func (h *history) printCommit(commit git.LogEntry) {
	if h.count > 0 {
		h.line("")
	}
	if commit.Refs != "" {
		commit.ID += " (" + commit.Refs + ")"
	}
	h.line("commit " + commit.ID)
	if len(commit.Parents) > 1 {
		h.line("Merge: " + strings.Join(commit.Parents, " "))
	}
	h.line("Author: " + commit.Author)
	h.line("Date:   " + commit.Date)
	h.line("")
	for line := range strings.Lines(h.files.Policy().Mask(commit.Message)) {
		h.line("    " + strings.TrimRight(line, "\r\n"))
	}
}
