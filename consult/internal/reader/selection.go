package reader

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
)

// selectionProperties are the arguments that choose files.
const selectionProperties = `"paths":{"type":"array","items":{"type":"string"}},` +
	`"globs":{"type":"array","items":{"type":"string"}}`

// A glob's alternatives are limited, since matching tries every combination of them.
const maxBraces, maxCommas = 4, 40

// glob is a pattern as ripgrep's --glob takes it.
type glob struct {
	pattern string
	// excludes is set by a leading "!". A pattern with no slash is not anchored, and matches a name at any depth.
	excludes, anchored bool
}

func parseGlob(text string) (glob, error) {
	pattern, excludes := strings.CutPrefix(text, "!")
	if strings.HasSuffix(pattern, "/") && !excludes {
		pattern += "**"
	}
	pattern = strings.TrimSuffix(pattern, "/")
	anchored := strings.Contains(pattern, "/")
	pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
	if strings.Count(pattern, "{") > maxBraces || strings.Count(pattern, ",") > maxCommas {
		return glob{}, fmt.Errorf("%.100q has too many alternatives. Split it into several globs", text)
	} else if !doublestar.ValidatePattern(pattern) {
		return glob{}, fmt.Errorf("%.100q is not a glob. Try one such as *.go, src/**/*.{ts,tsx} or !*_test.go", text)
	}
	return glob{pattern, excludes, anchored}, nil
}

// matches reports whether the glob names a file, by its relative path. One that excludes may name a directory above.
func (g glob) matches(file string) bool {
	for name := range paths.Ancestors(file) {
		if name == "." {
			break
		} else if !g.anchored {
			name = name[strings.LastIndexByte(name, '/')+1:]
		}
		if matched := doublestar.MatchUnvalidated(g.pattern, name); matched || !g.excludes {
			return matched
		}
	}
	return false
}

// selection turns the arguments paths and globs into a selection. A path may be a glob, as it could in a shell.
func (c *call) selection() (snapshot.Selection, error) {
	policy := c.files.Policy()
	var selection snapshot.Selection
	var globs []glob
	for _, text := range c.Globs {
		g, err := parseGlob(text)
		if err != nil {
			return selection, err
		}
		globs = append(globs, g)
	}
	// expansions[i] is what must match below selection.Paths[i].
	var expansions []glob
	filtered := len(globs) > 0
	for _, path := range c.pathsOrDir() {
		dir, rest := policy.Abs(path), "**"
		if _, err := c.files.Lstat(path); errors.Is(err, snapshot.ErrMissing) && strings.ContainsAny(path, "*?{") {
			dir, rest = doublestar.SplitPattern(filepath.ToSlash(path))
			rest, filtered = strings.TrimSuffix(rest, "/")+"{,/**}", true
		}
		g, err := parseGlob("./" + rest)
		if err != nil {
			return selection, err
		}
		selection.Paths, expansions = append(selection.Paths, policy.Abs(dir)), append(expansions, g)
	}
	if !filtered {
		return selection, nil
	}
	starts := startsOf(selection)
	selection.Keep = func(path string) bool {
		for i, start := range starts {
			if !paths.Within(start, path) {
				continue
			}
			name := filepath.ToSlash(strings.TrimLeft(path[len(start):], string(os.PathSeparator)))
			if expansions[i].matches(name) && keeps(globs, name, func() string { return policy.Name(path) }) {
				return true
			}
		}
		return false
	}
	return selection, nil
}

// keeps applies globs, of which the last that matches decides. A glob with a slash may start at the directory that
// was named, below which the file is name, or at the policy's, from which it is shown.
func keeps(globs []glob, name string, shown func() string) bool {
	for _, g := range slices.Backward(globs) {
		if g.matches(name) || g.anchored && g.matches(strings.TrimPrefix(shown(), "/")) {
			return !g.excludes
		}
	}
	return !slices.ContainsFunc(globs, func(g glob) bool { return !g.excludes })
}

func (c *call) pathsOrDir() []string {
	if len(c.Paths) == 0 {
		return []string{"."}
	}
	return c.Paths
}

// startsOf returns where the files of each of a selection's paths will be, which for a link is at its target.
func startsOf(selection snapshot.Selection) []string {
	var starts []string
	for _, path := range selection.Paths {
		starts = append(starts, paths.Resolve(path))
	}
	return starts
}

// explainOmissions adds notes on what a listing or a search left out. If none of the paths that were named could be
// read, that is an error.
func (c *call) explainOmissions(selection snapshot.Selection, leftOut []snapshot.Omission) error {
	var failures []error
	var unread []string
	ignored := false
	for _, o := range leftOut {
		switch {
		case o.Named:
			failures = append(failures, explain(c.files, c.name(o.Path), o.Reason))
		case errors.Is(o.Reason, snapshot.ErrIgnored):
			ignored = true
		case !access.Refused(o.Reason) && !errors.Is(o.Reason, snapshot.ErrNotRegular):
			unread = append(unread, c.name(o.Path)+" "+o.Reason.Error())
		}
	}
	if len(failures) >= len(selection.Paths) && c.count == 0 {
		return errors.Join(failures...)
	}
	for _, failure := range failures {
		c.note("%v.", failure)
	}
	if len(unread) > 0 {
		c.note("Left out: %s.", firstFew(unread))
	}
	if ignored && c.count == 0 {
		c.note("What git ignores was skipped. To include dependencies, name their directory in paths.")
	}
	return nil
}

// maxNamed limits the names in a note.
const maxNamed = 8

// firstFew joins the first few items, and counts the rest.
func firstFew(items []string) string {
	if len(items) > maxNamed {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:maxNamed], ", "), len(items)-maxNamed)
	}
	return strings.Join(items, ", ")
}
