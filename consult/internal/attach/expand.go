package attach

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
)

// maxNamed is how many of the paths that were left out a message names.
const maxNamed = 20

var (
	errNoMatch = errors.New("matches no file")
	errBadGlob = errors.New("does not exist, and is not a valid glob")
	errImage   = errors.New("is an image, which is attached only if it is named")
)

// splitGlob splits a path that does not exist at the last directory that does, so that
// app/[id]/*.tsx means what it seems to. The pattern is empty if the rest is no glob.
func (l *loader) splitGlob(ctx context.Context, path string) (dir, pattern string) {
	for _, step := range slices.Backward(slices.Collect(paths.Ancestors(path))) {
		if l.policy.Check(step) != nil {
			continue
		}
		if _, err := l.files.Read(ctx, step, 0); !errors.Is(err, snapshot.ErrDirectory) {
			break
		}
		dir = step
	}
	if pattern = paths.Rel(dir, path); dir == "" || !strings.ContainsAny(pattern, "*?[{") {
		return path, ""
	}
	return dir, pattern
}

// expand attaches the text files below a directory: all of them, or those that match a pattern.
func (l *loader) expand(ctx context.Context, dir, pattern string) error {
	if !doublestar.ValidatePattern(pattern) {
		return errBadGlob
	}
	dir = paths.Resolve(dir)
	listing, err := l.files.List(ctx, snapshot.Selection{Paths: []string{dir}, Keep: func(path string) bool {
		return pattern == "" || doublestar.MatchUnvalidated(pattern, paths.Rel(dir, path))
	}})
	if err != nil {
		return fmt.Errorf("cannot be listed: %w", err)
	}
	leftOut := slices.DeleteFunc(listing.LeftOut, func(o snapshot.Omission) bool {
		return o.Dir && pattern != "" && !o.Named && !reaches(pattern, paths.Rel(dir, o.Path))
	})
	found := false
	for _, entry := range listing.Files {
		switch err := l.addFound(ctx, entry.Path); {
		case err == nil:
			found = true
		case errors.Is(err, errTooMuch), ctx.Err() != nil:
			return fmt.Errorf("%w, at %q", err, l.policy.Name(entry.Path))
		default:
			leftOut = append(leftOut, snapshot.Omission{Path: entry.Path, Reason: err})
		}
	}
	l.leftOut = append(l.leftOut, leftOut...)
	switch names := l.describe(leftOut); {
	case found, names == "" && len(leftOut) > 0:
		return nil
	case names != "":
		return fmt.Errorf("has no text file that can be attached: %s", names)
	case pattern == "":
		return errors.New("is an empty directory")
	}
	return errNoMatch
}

// addFound attaches a file that the caller did not name, if it is text.
func (l *loader) addFound(ctx context.Context, path string) error {
	if l.done[excerpt{path: path}] {
		return nil
	}
	// UTF-16 takes two bytes for one. Of a larger file, the start is enough to say why it is not attached.
	file, err := l.files.Read(ctx, path, 2*maxTextBytes)
	switch large := errors.Is(err, snapshot.ErrTooLarge); {
	case err != nil && !large:
		return err
	case isImage(file.Data):
		return errImage
	case large && file.Text().Binary():
		return errBinary
	case large:
		return errTooMuch
	}
	return l.addText(excerpt{path: path}, file)
}

// reaches reports whether a pattern may match something below a directory.
func reaches(pattern, dir string) bool {
	for name := range strings.SplitSeq(dir, "/") {
		part, rest, deeper := strings.Cut(pattern, "/")
		matched, err := doublestar.Match(part, name)
		if part == "**" || err != nil || strings.Count(part, "{") != strings.Count(part, "}") {
			return true
		} else if !matched || !deeper {
			return false
		}
		pattern = rest
	}
	return true
}

// describe names the first of the paths that were left out and that no other entry attached, and counts the rest.
// What git ignores comes last, since the caller expects that.
func (l *loader) describe(leftOut []snapshot.Omission) string {
	var first, last []string
	seen := map[string]bool{}
	for _, o := range leftOut {
		if seen[o.Path] || l.done[excerpt{path: o.Path}] && !o.Named {
			continue
		}
		seen[o.Path] = true
		if text := fmt.Sprintf("%q %v", l.policy.Name(o.Path), o.Reason); errors.Is(o.Reason, snapshot.ErrIgnored) {
			last = append(last, text)
		} else {
			first = append(first, text)
		}
	}
	names := slices.Concat(first, last)
	if more := len(names) - maxNamed; more > 0 {
		names = append(names[:maxNamed], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, "; ")
}
