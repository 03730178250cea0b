package changes

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/diff"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/skip"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const (
	// MaxDiffBytes bounds the diff of one file. A file with a longer one is skipped.
	MaxDiffBytes = 400 << 10
	// maxFileBytes bounds each version of a file. A larger file is skipped.
	maxFileBytes = 8 << 20
	// maxHeldBytes bounds both versions of all reviewed files, which stay in memory. A larger change is refused.
	maxHeldBytes = 256 << 20
)

// File is a changed file. One that is skipped has only an Entry.
type File struct {
	git.Entry
	Skip skip.Reason
	// Before and After are the two versions as the model may see them: decoded and masked.
	Before, After string
	// Edits come from the text before it was masked. A file that is reviewed whole has none.
	Edits []diff.Edit
	// Notes say what differs apart from the lines, such as their endings.
	Notes []string
	// Garbled means that some of the new version could not be decoded.
	Garbled bool
	// Digest identifies the content of the new version. It is empty if the file is gone.
	Digest string

	// normalized means that git turns CRLF into LF as it stores the file.
	normalized bool
	stamp      stamp
}

// load fills in Files, and leaves out the entries that turn out not to differ.
func (c *Change) load(ctx context.Context, entries []git.Entry) error {
	unmerged := slices.IndexFunc(entries, func(e git.Entry) bool { return e.Unmerged })
	if unmerged >= 0 && c.Target.Version == snapshot.Index {
		return schema.Failf(schema.InvalidInput, "%q has an unresolved conflict, so it has no staged version",
			entries[unmerged].Path).WithFix("Resolve it and run `git add`, or review without %s", schema.FieldStaged)
	}
	files, denial := make([]*File, len(entries)), c.denial()
	var blobs []string
	var failed error
	attribute := func(name, attribute string) string {
		value, err := c.Base.Attribute(ctx, c.Path(name), attribute)
		failed = cmp.Or(failed, err)
		return value
	}
	for i, e := range entries {
		f := &File{Entry: e, Skip: c.skipUnread(c.judged(e), attribute)}
		if files[i] = f; f.Skip == skip.Denied || f.Skip == skip.Outside && denial == skip.AllIsDenied {
			f.Skip = denial
		} else if f.Skip == skip.None {
			blobs = append(blobs, blobIDs(e)...)
		}
		if f.Skip == skip.None && e.New.OnDisk() {
			text := attribute(f.Path, "text")
			f.normalized = text != git.Unset && (text != "" || c.Repo.AutoCRLF || attribute(f.Path, "eol") != "")
		}
	}
	if failed != nil {
		return failed
	}
	err := c.Repo.Blobs(ctx, blobs, maxFileBytes, func(next func() (git.Object, error)) error {
		return c.compareAll(ctx, files, next)
	})
	if err != nil {
		return err
	}
	c.Files = slices.DeleteFunc(files, func(f *File) bool { return f == nil })
	lacking := slices.IndexFunc(c.Files, func(f *File) bool { return f.Skip == skip.NotFetched })
	if lacking >= 0 && !slices.ContainsFunc(c.Files, func(f *File) bool { return f.Skip == skip.None }) {
		return fmt.Errorf("%w, %q", errNoObject, c.Files[lacking].Path)
	}
	return nil
}

// denial returns the reason for a file that a profile denies. A review passes
// over it only if the denial is older than the change, and leaves something to review.
func (c *Change) denial() skip.Reason {
	switch policy := c.Reviewed.Policy(); {
	case policy.Check(filepath.Join(c.spec.Dir, "any file")) != nil:
		return skip.AllIsDenied
	case c.Touches(func(name string) bool { return strings.Contains(strings.ToLower("/"+name+"/"), "/.codex/") }):
		return skip.OwnDenial
	}
	return skip.Denied
}

func blobIDs(e git.Entry) (ids []string) {
	for _, v := range []git.Version{e.Old, e.New} {
		if v.ID != "" && v.Mode != git.Submodule {
			ids = append(ids, v.ID)
		}
	}
	return ids
}

// judged returns an entry as the rules for skipping see it. A file that is
// reviewed whole has no change that could exempt it, so its own marks count.
func (c *Change) judged(e git.Entry) git.Entry {
	if c.Target.Whole {
		e.Old = e.New
	}
	return e
}

// compareAll compares files as their blobs arrive, so that only what is reviewed
// stays in memory. It sets to nil each file whose versions do not differ.
func (c *Change) compareAll(ctx context.Context, files []*File, next func() (git.Object, error)) error {
	var held atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for i, f := range files {
		if f.Skip != skip.None {
			continue
		}
		blobs := map[string]git.Object{}
		for _, id := range blobIDs(f.Entry) {
			blob, err := next()
			if err != nil || ctx.Err() != nil {
				return cmp.Or(group.Wait(), err, ctx.Err())
			}
			blob.Data = bytes.Clone(blob.Data) // the next blob overwrites it
			blobs[id] = blob
		}
		group.Go(func() error {
			if !c.compare(ctx, f, blobs) {
				files[i] = nil
			}
			if held.Add(int64(len(f.Before)+len(f.After))) > maxHeldBytes {
				return schema.Failf(schema.InvalidInput, "the changed files hold more than %d MiB of text",
					maxHeldBytes>>20).WithFix("Review them in pieces with %s", schema.FieldPaths)
			}
			return nil
		})
	}
	return group.Wait()
}

// compare fills f in or skips it, and reports whether its versions may differ.
func (c *Change) compare(ctx context.Context, f *File, blobs map[string]git.Object) (differs bool) {
	before, beforeErr := c.read(ctx, &f.Old, blobs[f.Old.ID])
	after, afterErr := c.read(ctx, &f.New, blobs[f.New.ID])
	if err := cmp.Or(afterErr, beforeErr); err != nil {
		f.Skip = reasonFor(f.Entry, err)
		return true
	}
	if f.New.OnDisk() {
		after, f.stamp = after.asStored(before, f.normalized), after.stamp
		if after.same(before) && f.Old.Path == f.Path && f.Old.Mode == f.New.Mode && !f.Untracked && !f.Unmerged {
			return false
		}
	} else if c.Target.Version == snapshot.Disk {
		f.stamp = stampOf(c.Reviewed.Lstat(c.Path(f.Path)))
	}
	past := before
	if c.Target.Whole {
		past = after
	}
	if f.Skip = skip.ByContent(c.judged(f.Entry), past.Content, after.Content); f.Skip == skip.None {
		f.fill(before, after, c.Target.Whole, c.Reviewed.Policy())
	}
	return true
}

// skipUnread applies the rules that do not need a file's content.
func (c *Change) skipUnread(e git.Entry, attribute func(name, attribute string) string) skip.Reason {
	if c.Excludes(e.Path) {
		return skip.Excluded
	}
	for _, name := range e.Paths() {
		if err := c.Reviewed.Policy().Check(c.Path(name)); err != nil {
			return reasonFor(e, err)
		}
	}
	if isToolDir(e) {
		return skip.Dependencies
	}
	reason := cmp.Or(skip.ByAttributes(e, attribute), skip.ByName(e))
	filtered := func(name string) bool { return snapshot.Hides(attribute(name, "filter")) }
	if reason == skip.None && e.New.OnDisk() && slices.ContainsFunc(e.Paths(), filtered) {
		return skip.Filtered
	}
	return reason
}

// reasonFor says why a file is skipped that could not be read.
func reasonFor(e git.Entry, err error) skip.Reason {
	switch {
	case errors.Is(err, access.ErrSecret) && e.Untracked:
		return skip.Secret
	case errors.Is(err, access.ErrSecret):
		return skip.EditedSecret
	case errors.Is(err, access.ErrFiltered):
		return skip.OwnFilter // the base's filters were applied before
	case errors.Is(err, access.ErrDenied):
		return skip.Denied
	case access.Refused(err):
		return skip.Outside
	case notFetched(err):
		return skip.Unfetched(e)
	}
	return skip.Unreadable
}

// fill gives f its text and edits, or skips it for its size.
func (f *File) fill(before, after version, whole bool, policy *access.Policy) {
	var notes []string
	switch {
	case f.Old.ID == f.New.ID && before.Cut:
		before, after = version{}, version{digest: after.digest} // only the name or mode differs
	case skip.IsBinary(f.Old.Path, before.Content):
		before, notes = version{}, []string{"was binary"}
	}
	if before.Cut || after.Cut {
		f.Skip = skip.TooLarge
		return
	}
	a, b := before.comparableLines(), after.comparableLines()
	edits := diff.Lines(a, b)
	size := 0
	for _, e := range edits {
		for _, line := range slices.Concat(a[e.Removed.Start:e.Removed.End], b[e.Added.Start:e.Added.End]) {
			size += len(line) + 1
		}
	}
	if size > MaxDiffBytes {
		f.Skip = skip.TooLarge
		return
	}
	if f.New.Mode != git.Symlink {
		notes = append(notes, formNotes(before, after, len(edits) > 0)...)
	}
	if !whole {
		f.Edits = edits
	}
	f.Before, f.After = policy.Mask(before.text.Body), policy.Mask(after.text.Body)
	f.Notes, f.Garbled, f.Digest = notes, after.garbled(), after.digest
}
