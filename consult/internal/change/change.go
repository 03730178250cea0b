// Package change gathers a change from git, renders it for a reviewer, and
// finds the code that the reviewer quotes.
//
// Git only says which files differ. Both versions of each are read and
// compared here, so what is rendered is what quotes are checked against, and
// no setting or attribute of the change's own can hide a line.
package change

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/tree"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// The limits. A skipped file counts towards none of them.
const (
	// MaxPartBytes bounds a [Part]. A file whose own diff is longer is skipped.
	MaxPartBytes = 400 << 10
	// MaxFileBytes bounds each version of a file. A larger file is skipped.
	MaxFileBytes = 8 << 20
	// MaxDiffBytes bounds all parts together. A larger change is refused.
	MaxDiffBytes = 8 << 20
	// MaxHeldBytes bounds both versions of all reviewed files together, which
	// stay in memory for [Change.Locate]. A larger change is refused.
	MaxHeldBytes = 256 << 20
)

// Spec says which change to gather. At most one of Base, Commit and Staged may
// be set; with none, it is everything uncommitted, untracked files included.
type Spec struct {
	// Dir is an absolute directory anywhere in a working tree.
	Dir string
	// Env is the whole environment for git, PATH included.
	Env []string
	// Base compares the working tree, untracked files included, with the merge
	// base of this revision and HEAD.
	Base string
	// Commit compares this revision with its first parent.
	Commit string
	// Staged compares the index with HEAD.
	Staged bool
	// Paths narrows the change to these files and directories, each absolute or
	// relative to Dir. They are literal names, not patterns.
	Paths []string
	// Denied, if not nil, names the files that must not be read.
	Denied tree.Denied
}

// Change is a gathered change. With no changes, it has neither Parts nor
// skipped files.
type Change struct {
	// Top is the top of the working tree. Every file name is relative to it.
	Top string
	// Subject names the change for the model and, where the working tree is not
	// what is reviewed, says how to read what is.
	Subject  string
	Coverage schema.Coverage
	// Incomplete is whether a file that deserves review was skipped: for its size,
	// because it could not be read, or by a denial that may be the change's own.
	Incomplete bool
	Parts      []Part

	repo     *git.Repo
	tree     *tree.Tree
	dir      string               // Spec.Dir
	from     string               // the commit or empty tree compared against
	entries  map[string]git.Entry // by new and old path, Spec.Paths notwithstanding
	reviewed map[string]*file     // by new and old path
	withheld map[string]bool      // skipped to keep their content private
}

// Part is as much of a change as fits one request.
type Part struct {
	Files []string
	// Text is the diff of Files: valid UTF-8, in the form that [Legend] describes.
	Text string
}

// Gather reads the change that spec names, and writes nothing. It fails with
// ctx's cause or with a [schema.Failure]. The caller closes the result.
func Gather(ctx context.Context, spec Spec) (*Change, error) {
	c := &Change{dir: spec.Dir, entries: map[string]git.Entry{}, reviewed: map[string]*file{}, withheld: map[string]bool{}}
	err := c.gather(ctx, spec)
	if err == nil {
		return c, nil
	}
	c.Close()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return nil, explain(err, spec.Dir)
}

// Touches reports whether the whole change, whatever Spec.Paths says, has a path that matches.
func (c *Change) Touches(matches func(path string) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(c.entries)), matches)
}

// Close releases the working tree.
func (c *Change) Close() {
	if c.tree != nil {
		c.tree.Close()
	}
}

func (c *Change) gather(ctx context.Context, spec Spec) error {
	entries, err := c.list(ctx, spec)
	if err != nil {
		return err
	}
	entries = c.pairMoves(entries)
	slices.SortFunc(entries, func(a, b git.Entry) int { return strings.Compare(a.Path, b.Path) })
	for _, e := range entries {
		index(c.entries, e, e)
	}
	if entries, err = c.narrow(ctx, entries, spec.Paths); err != nil {
		return err
	}
	if i := slices.IndexFunc(entries, func(e git.Entry) bool { return e.Unmerged }); i >= 0 && spec.Staged {
		return invalid("%q has an unresolved conflict, so it has no staged version; resolve it and run `git add`, or review without `staged`", entries[i].Path)
	}
	files, err := c.load(ctx, entries)
	if err != nil {
		return err
	}
	c.split(files)
	return nil
}

// index files value under e's path, and under its old path unless that is taken.
func index[T any](byPath map[string]T, e git.Entry, value T) {
	byPath[e.Path] = value
	if _, taken := byPath[e.Old.Path]; !taken && e.Old.Exists() {
		byPath[e.Old.Path] = value
	}
}

// split accounts for every file, and packs the reviewed ones in order, so that
// neighbours tend to share a part.
func (c *Change) split(files []*file) {
	c.Coverage.Files, c.Coverage.Skipped = []string{}, []schema.SkippedFile{}
	editsDenials := c.Touches(func(path string) bool { return strings.Contains(strings.ToLower("/"+path+"/"), "/.codex/") })
	var names []string
	var text strings.Builder
	flush := func() {
		if len(names) > 0 {
			c.Parts = append(c.Parts, Part{Files: names, Text: text.String()})
			c.Coverage.Files = append(c.Coverage.Files, names...)
		}
		names = nil
		text.Reset()
	}
	for _, f := range files {
		switch {
		case f.skip != keep:
			c.Coverage.Skipped = append(c.Coverage.Skipped, schema.SkippedFile{File: f.Path, Reason: string(f.skip)})
			c.Incomplete = c.Incomplete || f.skip == tooLarge || f.skip == unreadable || f.skip == denied && editsDenials
			c.withheld[f.Path] = f.skip == secret || f.skip == encrypted
		case f.diff != "":
			if text.Len()+len(f.diff) > MaxPartBytes {
				flush()
			}
			names = append(names, f.Path)
			text.WriteString(f.diff)
			f.diff = ""
			index(c.reviewed, f.Entry, f)
		}
	}
	flush()
}

func invalid(format string, args ...any) error {
	return schema.Failf(schema.InvalidInput, format, args...)
}

// errMissingObject reports a file's content that the repository lacks.
var errMissingObject = errors.New("git lacks the content of a changed file")

// explain turns an error into a failure that says what to do.
func explain(err error, dir string) error {
	says := func(words string) bool { return strings.Contains(err.Error(), words) }
	switch {
	case schema.KindOf(err) != "":
		return err
	case errors.Is(err, git.ErrNotInstalled):
		return invalid("%v; install git 2.31 or later to review changes", err)
	case says("not a git repository"), says("must be run in a work tree"):
		return invalid("%s is not in a git repository's working tree; pass a `cwd` that is", dir)
	case errors.Is(err, errMissingObject), says("promisor remote"), says("lazy fetching"):
		return invalid("%v; a review fetches nothing, so in a partial clone first run `git diff` or `git show` on the same change", err)
	}
	return invalid("cannot read the change in %s: %v", dir, err)
}
