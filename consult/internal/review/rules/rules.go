// Package rules reads a team's rules for reviews. They come from the base
// revision, so that a change can neither drop nor rewrite them.
package rules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/changes"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/page"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/skip"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const (
	// reviewFile, at the top, holds what is meant for reviews alone. It is cut at maxReviewBytes.
	reviewFile     = "REVIEW.md"
	maxReviewBytes = 32 << 10
	// claudeFile counts in a directory that has none of Codex's own files.
	claudeFile   = "CLAUDE.md"
	maxFileBytes = 8 << 20
	maxLinks     = 4
)

// Book is the rules that govern the files of one change.
type Book struct {
	// Warnings say which rules the model does not get.
	Warnings []schema.Text

	change   *changes.Change
	maxBytes int
	review   file
	byDir    map[string]file
}

// file is one file of rules. The zero value is none.
type file struct{ name, text, digest string }

// Load reads the rules for every file of a change that is not skipped. The directories along each file's path are
// searched in place of docs.Dirs, and docs.MaxBytes holds for each request.
func Load(ctx context.Context, change *changes.Change, docs config.Docs) *Book {
	b := &Book{change: change, maxBytes: docs.MaxBytes, byDir: map[string]file{}}
	b.review = b.cut(b.first(ctx, ".", reviewFile), maxReviewBytes)
	names := slices.Concat(docs.Names, []string{claudeFile})
	dirs := []string{"."}
	for _, f := range change.Files {
		if f.Skip == skip.None {
			dirs = append(dirs, above(f.Paths())...)
		}
	}
	for _, dir := range dirs {
		if _, loaded := b.byDir[dir]; !loaded && docs.MaxBytes > 0 {
			b.byDir[dir] = b.first(ctx, dir, names...)
		}
	}
	return b
}

// above returns the directories along some paths, those nearer the top first.
func above(names []string) []string {
	dirs := map[string]bool{".": true}
	for _, name := range names {
		for dir := range paths.Ancestors(path.Dir(name)) {
			dirs[dir] = true
		}
	}
	depth := func(dir string) int { return strings.Count(path.Clean("top/"+dir), "/") }
	return slices.SortedFunc(maps.Keys(dirs), func(a, b string) int {
		return cmp.Or(depth(a)-depth(b), strings.Compare(a, b))
	})
}

// Digest identifies the rules that govern some paths.
func (b *Book) Digest(names []string) string {
	digests := []string{b.review.digest}
	for _, dir := range above(names) {
		digests = append(digests, b.byDir[dir].digest)
	}
	return changes.Digest(digests...)
}

// For returns the rules that govern some paths, each under a line that says which.
func (b *Book) For(names []string) string {
	var out strings.Builder
	write := func(f file, scope string) {
		if strings.TrimSpace(f.text) != "" {
			fmt.Fprintf(&out, "From %s, for %s:\n%s\n\n", page.QuoteName(f.name), scope, strings.TrimSpace(f.text))
		}
	}
	write(b.review, "every file")
	left := b.maxBytes
	for _, dir := range above(names) {
		f := b.cut(b.byDir[dir], left)
		if left -= len(f.text); dir == "." {
			write(f, "every file")
		} else {
			write(f, "the files under "+page.QuoteName(dir+"/"))
		}
	}
	return out.String()
}

func (b *Book) cut(f file, limit int) file {
	if len(f.text) > limit {
		b.Warnings = append(b.Warnings, schema.Textf(
			"The rules in %q are cut at the size limit: Codex got %d of their %d bytes.", f.name, limit, len(f.text)))
		f.text = strings.ToValidUTF8(f.text[:limit], "")
	}
	return f
}

// first returns the first of the named files that a directory has.
func (b *Book) first(ctx context.Context, dir string, names ...string) file {
	for _, name := range names {
		name = path.Join(dir, name)
		switch text, err := b.read(ctx, name, maxLinks); {
		case errors.Is(err, snapshot.ErrMissing), errors.Is(err, snapshot.ErrDirectory):
		case err == nil:
			return file{name, text, changes.Digest(name, text)}
		case b.exists(ctx, name):
			b.Warnings = append(b.Warnings, schema.Textf("Codex did not get the rules in %q: it %v.", name, err))
			return file{}
		}
	}
	return file{}
}

// exists tells a file that the policy refuses from a name that it would refuse.
func (b *Book) exists(ctx context.Context, name string) bool {
	object, err := b.change.Repo.Object(ctx, string(b.change.Base.Version())+":"+name, 0)
	return err != nil || object.ID != ""
}

// read returns the base's copy of a file, else the user's own. It follows links to other Markdown files.
func (b *Book) read(ctx context.Context, name string, links int) (string, error) {
	c := b.change
	found, err := c.Base.Read(ctx, c.Path(name), maxFileBytes)
	if errors.Is(err, snapshot.ErrMissing) && belongsToUser(ctx, c, name) {
		disk := c.Base.At(snapshot.Disk)
		target, notLink := disk.ReadLink(c.Path(name))
		if found, err = (snapshot.File{Data: []byte(target)}), nil; notLink != nil {
			found, err = disk.Read(ctx, c.Path(name), maxFileBytes)
		}
	}
	text := found.Text().Body
	// Git stores a link as its target's name, and on Windows checks it out as that too.
	if err == nil && links > 0 && !strings.Contains(text, "\n") && strings.EqualFold(path.Ext(text), ".md") {
		target, _ := c.Name(c.Path(path.Dir(name)), text)
		if linked, err := b.read(ctx, target, links-1); err == nil || !strings.Contains(text, " ") {
			return linked, err
		}
	}
	return c.Base.Policy().Mask(text), err
}
