package access

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
)

// Profile is what one of Codex's permission profiles says about reading. The zero value denies nothing.
type Profile struct {
	// Closed means that only what a rule makes readable may be read.
	Closed bool
	Rules  []Rule
}

// Rule is about an absolute path and all below it. With a Pattern, it denies
// only what matches that below the path.
type Rule struct {
	Path, Pattern string
	Readable      bool
}

// denies follows Codex: the rule with the longest path decides, a denial wins a
// tie, and a pattern outranks them all.
func (p Profile) denies(path string) bool {
	readable, longest := !p.Closed, -1
	for _, r := range p.Rules {
		switch {
		case !paths.Within(r.Path, path):
		case r.Pattern != "":
			if r.matches(path) {
				return true
			}
		case len(r.Path) > longest || len(r.Path) == longest && !r.Readable:
			readable, longest = r.Readable, len(r.Path)
		}
	}
	return !readable
}

// matches reports whether the pattern names path or a directory above it. A
// pattern that cannot be understood matches everything.
func (r Rule) matches(path string) bool {
	rel := strings.TrimPrefix(paths.Fold(path)[len(paths.Fold(r.Path)):], "/")
	matched, err := doublestar.Match(strings.TrimSuffix(paths.Fold(r.Pattern), "/")+"{,/**}", rel)
	return matched || err != nil
}

// DeniedBelow lists the paths below dirs that are Codex's home, or that a profile denies by name or by pattern.
func (p *Policy) DeniedBelow(dirs []string) (denied []string) {
	rules := []Rule{{Path: p.spec.CodexHome}}
	for _, profile := range p.spec.Profiles {
		rules = append(rules, profile.Rules...)
	}
	for _, r := range rules {
		if r.Readable || !slices.ContainsFunc(dirs, func(dir string) bool { return paths.Within(dir, r.Path) }) {
			continue
		}
		matches := []string{"."}
		if r.Pattern != "" {
			matches, _ = doublestar.Glob(os.DirFS(r.Path), r.Pattern)
		}
		for _, match := range matches {
			denied = append(denied, paths.Resolve(filepath.Join(r.Path, match)))
		}
	}
	return denied
}
