package config

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// rule is an entry of a profile, made absolute. With a pattern, it denies what
// matches that below dir.
type rule struct {
	dir, pattern string
	readable     bool
}

// Denied returns a test for the absolute paths that Codex's shell may not read,
// so that nothing attached to a prompt gets round the profile. Denials that
// are relative to the workspace also hold below the repository's top and others.
func (c *Config) Denied(others ...string) func(path string) bool {
	rules := c.profileRules(append(slices.Clip(others), repositoryTop(c.Dir)))
	for _, file := range c.keyFiles() {
		rules = append(rules, rulesAt(file, "", false)...)
	}
	return func(path string) bool { return denies(rules, c.Reads.Everywhere, path) }
}

// denies applies rules to a path that is readable, or not, where none says otherwise.
func denies(rules []rule, readable bool, path string) bool {
	// The longest directory decides, and a denial wins a tie.
	longest := -1
	for _, r := range rules {
		switch {
		case !within(r.dir, path):
		case r.pattern != "":
			if r.matches(path) {
				return true
			}
		case len(r.dir) > longest || len(r.dir) == longest && !r.readable:
			readable, longest = r.readable, len(r.dir)
		}
	}
	return !readable
}

func (c *Config) profileRules(others []string) (rules []rule) {
	for _, path := range c.Managed.deniedReads {
		rules = append(rules, c.placeRules(Place{Base: path}, false, nil)...)
	}
	for place, readable := range c.Reads.Entries {
		rules = append(rules, c.placeRules(place, readable, others)...)
	}
	return rules
}

func (c *Config) placeRules(place Place, readable bool, others []string) []rule {
	var dirs []string
	switch place.Base {
	case ":root":
		dirs = []string{filepath.VolumeName(c.Dir) + string(filepath.Separator)}
	case ":tmpdir":
		dirs = []string{cmp.Or(c.Env.Get("TMPDIR"), os.TempDir())}
	case ":slash_tmp":
		dirs = []string{"/tmp"}
	case ":workspace_roots", ":project_roots":
		dirs = append([]string{c.Dir}, c.Reads.Roots...)
		if !readable {
			dirs = append(dirs, others...)
		}
	default:
		if strings.HasPrefix(place.Base, ":") {
			return nil // such as :minimal, the system's own files
		}
		if place.Sub == "" {
			place.Base, place.Sub = splitGlob(place.Base)
		}
		dirs = []string{place.Base}
	}
	var rules []rule
	sub, pattern := splitGlob(place.Sub)
	for _, dir := range dirs {
		rules = append(rules, rulesAt(filepath.Join(c.Env.Abs(c.Dir, dir), sub), pattern, readable)...)
	}
	return rules
}

// rulesAt makes a rule for both spellings of dir: as given, and with links resolved.
func rulesAt(dir, pattern string, readable bool) []rule {
	if pattern != "" && readable {
		return nil // Codex's patterns can only deny
	}
	return []rule{{dir, fold(pattern), readable}, {resolve(dir), fold(pattern), readable}}
}

// splitGlob splits a path before its first element that is a pattern.
func splitGlob(path string) (dir, pattern string) {
	magic := strings.IndexAny(path, "*?[")
	if magic < 0 {
		return path, ""
	}
	cut := strings.LastIndexAny(path[:magic], "/"+string(filepath.Separator)) + 1
	return filepath.Clean(path[:cut]), path[cut:]
}

// matches reports whether the pattern names path or a directory above it. A
// pattern that cannot be understood matches everything.
func (r rule) matches(path string) bool {
	rel := strings.TrimPrefix(fold(path)[len(fold(r.dir)):], "/")
	matched, err := doublestar.Match(strings.TrimSuffix(r.pattern, "/")+"{,/**}", rel)
	return matched || err != nil
}
