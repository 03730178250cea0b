package config

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Reads is what the user's permission profile lets Codex read, with Codex's
// keys denied as well. It has no way to express a write.
type Reads struct {
	// Everywhere is false for a profile that lists all that may be read.
	Everywhere bool
	// Custom says that the user's profile has entries.
	Custom bool
	// Entries says of each place whether it may be read.
	Entries map[Place]bool
	// Roots are the workspace roots besides the working directory.
	Roots []string
	// GlobDepth is how deep Codex expands **, or 0 for its default.
	GlobDepth int64
}

// Place is a key of a profile's filesystem table: a path, a pattern or a token
// such as :workspace_roots, and optionally a path or pattern below that.
// A base with something below it is never a pattern.
type Place struct{ Base, Sub string }

// profile is a [permissions.NAME] table.
type profile struct {
	Extends    string          `toml:"extends"`
	Roots      map[string]bool `toml:"workspace_roots"`
	Filesystem map[string]any  `toml:"filesystem"`
}

func (c *Config) reads() (Reads, error) {
	var name string
	for _, l := range c.layers {
		name = cmp.Or(l.Profile, name)
	}
	r := Reads{Entries: map[Place]bool{}}
	var chain []profile // lowest precedence first
	for seen := map[string]bool{}; name != "" && !strings.HasPrefix(name, ":") && !seen[name]; {
		seen[name] = true
		parts, parent := c.profile(name)
		if parts == nil {
			return r, schema.Failf(schema.CodexFailed,
				"Codex's config selects the permission profile %q, which it does not define, so what it denies is unknown. Correct %s",
				name, c.UserFile())
		}
		chain, name = append(parts, chain...), parent
	}
	for _, p := range chain {
		r.add(p)
	}
	// Every built-in profile reads everywhere. One that grants nothing can only
	// be meant as a list of exceptions.
	r.Everywhere = strings.HasPrefix(name, ":") || !slices.Contains(slices.Collect(maps.Values(r.Entries)), true)
	r.Custom = len(r.Entries) > 0
	// Codex's workspace is our directory. From a subdirectory, what is denied at
	// the repository's top must stay so.
	if top := repositoryTop(c.Dir); top != c.Dir {
		for place, readable := range maps.Clone(r.Entries) {
			if !readable && place.inWorkspace() && place.Sub != "" {
				r.Entries[Place{top, place.Sub}] = false
			}
		}
	}
	return r, nil
}

// profile returns each layer's part of a profile, and the name of its parent.
func (c *Config) profile(name string) (parts []profile, parent string) {
	for _, l := range c.layers {
		if p, ok := l.Profiles[name]; ok {
			parts, parent = append(parts, p), cmp.Or(p.Extends, parent)
		}
	}
	return parts, parent
}

func (r *Reads) add(p profile) {
	readable := func(access any) bool { return access == "read" || access == "write" }
	for key, value := range p.Filesystem {
		switch value := value.(type) {
		case int64:
			r.GlobDepth = value
		case map[string]any:
			for sub, access := range value {
				r.Entries[Place{key, strings.TrimPrefix(filepath.ToSlash(sub), "./")}.plain()] = readable(access)
			}
		default:
			r.Entries[Place{Base: key}] = readable(value)
		}
	}
	for root, enabled := range p.Roots {
		r.Roots = slices.DeleteFunc(r.Roots, func(other string) bool { return other == root })
		if enabled {
			r.Roots = append(r.Roots, root)
		}
	}
}

func (p Place) inWorkspace() bool { return p.Base == ":workspace_roots" || p.Base == ":project_roots" }

// plain gives a base itself one spelling.
func (p Place) plain() Place {
	if p.Sub == "." {
		p.Sub = ""
	}
	return p
}

// denyKeyFiles denies those that exist. Any denial makes Codex start its
// sandbox before its first request, so none is added without need.
func (c *Config) denyKeyFiles() {
	paths := slices.DeleteFunc(c.profileRules(nil), func(r rule) bool { return r.pattern != "" })
	for _, file := range c.keyFiles() {
		// The sandbox cannot start with a denial inside a denied directory.
		if file = resolve(file); exists(file) && !denies(paths, true, file) {
			c.Reads.Entries[Place{filepath.Dir(file), filepath.Base(file)}] = false
		}
	}
}

// KeepDenials adds what another directory's config denies, for a call that began there.
func (c *Config) KeepDenials(other *Config) {
	for place, readable := range other.Reads.Entries {
		if readable {
			continue
		}
		if place.inWorkspace() {
			place.Base = other.Dir
		}
		c.Reads.Entries[place] = false
	}
	c.Reads.Custom = c.Reads.Custom || other.Reads.Custom
}
