package reader

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
)

// diff compares two revisions, or one with the version that the tools show. With none, it shows that version's own
// change: what is uncommitted, what is staged, or the commit.
func (h *history) diff(ctx context.Context) error {
	to := h.files.Version()
	// These two words are the only way that a model knows to ask for what is staged. They never reach git.
	staged := func(word string) bool { return word == "--cached" || word == "--staged" }
	revisions := slices.DeleteFunc(slices.Clone(h.Revs), staged)
	if len(revisions) < len(h.Revs) && to == snapshot.Disk {
		to = snapshot.Index
	}
	var ends []string
	for _, revision := range revisions {
		first, dots, last, err := h.resolveRange(ctx, revision)
		if err == nil && dots == "..." {
			if first, err = h.repo.MergeBase(ctx, first, last); err == nil && first == "" {
				err = errors.New(revision + " has no merge base. Use two dots")
			}
		}
		if err != nil {
			return err
		} else if dots != "" {
			ends = append(ends, first)
		}
		ends = append(ends, last)
	}
	switch len(ends) {
	case 0:
		base := "HEAD"
		if h.reviewed != "" {
			base = "HEAD^"
			h.note("Nothing is uncommitted in this version, so this is its last commit. For more, pass revs.")
		}
		commit, err := h.resolve(ctx, base)
		if err != nil && !errors.Is(err, errNoCommit) {
			return err
		}
		ends = append(ends, cmp.Or(commit.ID, h.repo.EmptyTree()))
	case 1:
	case 2:
		to = snapshot.Version(ends[1])
	default:
		return errors.New("diff takes two revisions at most. Files go in paths")
	}
	change, err := h.between(ctx, snapshot.Version(ends[0]), to)
	if err != nil {
		return err
	}
	if h.printChange(ctx, change); h.count == 0 && to == snapshot.Disk {
		h.note("No differences to show. For untracked files, use status.")
	} else if h.count == 0 {
		h.note("No differences to show.")
	}
	return nil
}

// comparison is the files that differ between two versions, as far as the policy and the scope go.
type comparison struct {
	from, to snapshot.Version
	entries  []git.Entry
}

func (h *history) between(ctx context.Context, from, to snapshot.Version) (comparison, error) {
	var entries []git.Entry
	var err error
	switch to {
	case snapshot.Disk:
		entries, err = h.repo.Edited(ctx, string(from), h.scope)
	case snapshot.Index:
		entries, err = h.repo.Staged(ctx, string(from))
	default:
		entries, err = h.repo.Between(ctx, string(from), string(to))
	}
	change := comparison{from: from, to: to}
	for _, e := range entries {
		// A file that was moved from or to a refused place shows as added or deleted.
		if !h.allows(e.Old.Path) {
			e.Old = git.Version{}
		}
		if !h.allows(e.New.Path) {
			e.New = git.Version{}
		}
		e.Path = cmp.Or(e.New.Path, e.Old.Path)
		if e.Path != "" && (h.inScope(e.Path) || e.Old.Exists() && h.inScope(e.Old.Path)) {
			change.entries = append(change.entries, e)
		}
	}
	slices.SortFunc(change.entries, func(a, b git.Entry) int { return strings.Compare(a.Path, b.Path) })
	return change, err
}

// changedFile is the two sides of an entry, as the model may see them.
type changedFile struct {
	git.Entry
	// before and after are masked. Both are empty if the file is binary or err is set.
	before, after string
	binary        bool
	// sameBytes is whether the two sides are the same, but for CRLF that git may have added in the working tree.
	sameBytes bool
	// err is why a side cannot be read.
	err error
}

func (h *history) compare(ctx context.Context, change comparison, e git.Entry) changedFile {
	if e.Old.ID != "" && e.Old.ID == e.New.ID {
		return changedFile{Entry: e, sameBytes: true}
	}
	old, oldErr := h.side(ctx, change.from, e.Old)
	current, err := h.side(ctx, change.to, e.New)
	if err = cmp.Or(err, oldErr); err != nil {
		return changedFile{Entry: e, err: err}
	}
	before, after := old.Text(), current.Text()
	file := changedFile{Entry: e, binary: before.Binary() || after.Binary()}
	file.sameBytes = bytes.Equal(old.Data, current.Data) || e.New.OnDisk() && !file.binary && before == after
	if !file.binary {
		file.before, file.after = h.files.Policy().Mask(before.Body), h.files.Policy().Mask(after.Body)
	}
	return file
}

// side reads one side of an entry.
func (h *history) side(ctx context.Context, version snapshot.Version, v git.Version) (snapshot.File, error) {
	switch {
	case !v.Exists():
		return snapshot.File{}, nil
	case v.Mode == git.Submodule:
		return snapshot.File{Data: []byte("Subproject commit " + cmp.Or(v.ID, "(as checked out)") + "\n")}, nil
	case v.Mode == git.Symlink && v.OnDisk():
		target, err := h.files.ReadLink(h.abs(v.Path))
		return snapshot.File{Data: []byte(target)}, err
	case version == snapshot.Disk && !v.OnDisk():
		// Git would compare the staged content too, which for an encrypted file is not the working file's.
		version = snapshot.Index
	}
	return h.files.At(version).Read(ctx, h.abs(v.Path), maxFileBytes)
}

// eachChange calls do for each file that differs and may be shown, while there is room.
func (h *history) eachChange(ctx context.Context, change comparison, do func(changedFile)) {
	for _, e := range change.entries {
		if h.full || ctx.Err() != nil {
			return
		}
		switch file := h.compare(ctx, change, e); {
		case access.Refused(file.err):
			h.refused = append(h.refused, h.name(h.abs(e.Path))+" "+file.err.Error())
		case !file.sameBytes || e.Old.Path != e.New.Path || e.Old.Mode != e.New.Mode:
			do(file)
		}
	}
}
