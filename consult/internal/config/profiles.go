package config

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// workspaceRoots stands in a profile for the directories that Codex works in.
const workspaceRoots = ":workspace_roots"

// profile is a [permissions.NAME] table.
type profile struct {
	Extends    string          `toml:"extends"`
	Roots      map[string]bool `toml:"workspace_roots"`
	Filesystem map[string]any  `toml:"filesystem"`
	// DenyRead is set only in an administrator's [permissions.filesystem], and holds under any profile.
	DenyRead []string `toml:"deny_read"`
}

// place is a key of a profile's filesystem table. Its base is a path, a pattern
// or a token such as :workspace_roots, and sub an optional path or pattern below that.
type place struct{ base, sub string }

// Profiles returns all that denies reading: the profile that the user selects,
// the one that a trusted project selects, and an administrator's. Each stands by
// itself, so none can lift another's denial.
//
// project is the directory that the profiles take for the workspace. What they
// deny below the workspace, they also deny below the config's own directory and others.
func (c *Config) Profiles(project string, others ...string) ([]access.Profile, error) {
	ws := workspace{
		env: c.Env, dir: c.dir, readable: []string{project}, denied: append([]string{project, c.dir}, others...),
	}
	profiles := []access.Profile{c.alwaysDenied(ws)}
	for _, files := range [][]file{
		c.user, slices.Concat(c.user, c.project), slices.Concat(c.user, c.earlier),
		c.administrator[:1], c.administrator,
	} {
		var name string
		for _, f := range files {
			name = cmp.Or(f.Profile, name)
		}
		if name == "" || strings.HasPrefix(name, ":") {
			continue // No built-in profile denies a read.
		}
		chain, builtIn, err := c.lineage(name, slices.Concat(c.user, files, c.administrator))
		if err != nil {
			return nil, err
		}
		profiles = append(profiles, ws.evaluate(chain, builtIn))
	}
	return profiles, nil
}

// alwaysDenied holds an administrator's deny_read entries, and Codex's key
// files, which may be links to somewhere outside its home.
func (c *Config) alwaysDenied(ws workspace) (p access.Profile) {
	for _, name := range []string{filepath.Base(c.LoginFile()), variablesFile, ".credentials.json", "config.toml"} {
		p.Rules = append(p.Rules, access.Rule{Path: paths.Resolve(filepath.Join(c.Env.CodexHome(), name))})
	}
	for _, f := range c.administrator {
		for _, path := range f.Profiles["filesystem"].DenyRead {
			p.Rules = append(p.Rules, ws.rules(place{base: path}, false)...)
		}
	}
	return p
}

// lineage returns the tables that make up a profile, weakest first, and the built-in profile that it extends, if any.
func (c *Config) lineage(name string, files []file) (chain []profile, builtIn string, err error) {
	for seen := map[string]bool{}; name != "" && !strings.HasPrefix(name, ":") && !seen[name]; {
		seen[name] = true
		var tables []profile
		var parent string
		for _, f := range files {
			if table, defined := f.Profiles[name]; defined {
				tables, parent = append(tables, table), cmp.Or(table.Extends, parent)
			}
		}
		if tables == nil {
			return nil, "", schema.Failf(schema.CodexFailed,
				"Codex's config selects the permission profile %q and does not define it, so its denials are unknown",
				name).WithFix("Correct %s", c.UserFile())
		}
		chain, name = append(tables, chain...), parent
	}
	if strings.HasPrefix(name, ":") {
		builtIn = name
	}
	return chain, builtIn, nil
}

// workspace turns a profile's places into absolute rules.
type workspace struct {
	env Env
	// dir is where a relative path starts.
	dir string
	// readable and denied are what :workspace_roots means in a grant and in a denial.
	readable, denied []string
}

func (ws workspace) evaluate(chain []profile, builtIn string) access.Profile {
	entries, roots := map[place]bool{}, map[string]bool{}
	if builtIn == ":workspace" {
		entries[place{base: workspaceRoots}] = true
	}
	for _, table := range chain {
		maps.Copy(roots, table.Roots)
		for base, value := range table.Filesystem {
			below, _ := value.(map[string]any)
			if level, plain := value.(string); plain {
				below = map[string]any{".": level}
			}
			for sub, level := range below {
				sub = strings.TrimPrefix(strings.TrimPrefix(filepath.ToSlash(sub)+"/", "./"), "/")
				at := place{strings.Replace(base, ":project_roots", workspaceRoots, 1), strings.TrimSuffix(sub, "/")}
				entries[at] = level == "read" || level == "write"
			}
		}
	}
	for root, enabled := range roots {
		if enabled {
			ws.readable, ws.denied = append(slices.Clip(ws.readable), root), append(slices.Clip(ws.denied), root)
		}
	}
	var p access.Profile
	for at, readable := range entries {
		// Every built-in profile reads everywhere. One that extends none lists all that may be read,
		// unless it grants nothing, and so can only be meant as a list of exceptions.
		p.Closed = p.Closed || readable && builtIn == ""
		p.Rules = append(p.Rules, ws.rules(at, readable)...)
	}
	return p
}

func (ws workspace) rules(at place, readable bool) (rules []access.Rule) {
	var dirs []string
	switch {
	case at.base == ":root":
		dirs = []string{filepath.VolumeName(ws.dir) + string(filepath.Separator)}
	case at.base == ":tmpdir":
		dirs = []string{cmp.Or(ws.env.Get("TMPDIR"), os.TempDir())}
	case at.base == ":slash_tmp":
		dirs = []string{"/tmp"}
	case at.base == workspaceRoots && readable:
		dirs = ws.readable
	case at.base == workspaceRoots:
		dirs = ws.denied
	case strings.HasPrefix(at.base, ":"):
		return nil // Any other token, such as :minimal, names the system's own files.
	case !filepath.IsAbs(at.base) && !strings.HasPrefix(at.base, "~"):
		return ws.rules(place{workspaceRoots, filepath.Join(at.base, at.sub)}, readable)
	case at.sub == "":
		dirs = []string{""}
		dirs[0], at.sub = splitGlob(at.base)
	default:
		dirs = []string{at.base}
	}
	sub, pattern := splitGlob(at.sub)
	if pattern != "" && readable {
		return nil // Codex's patterns can only deny.
	}
	for _, dir := range dirs {
		// The policy sees resolved paths, and a link is denied as well as its target.
		path := filepath.Join(ws.env.Abs(ws.dir, dir), sub)
		link := filepath.Join(paths.Resolve(filepath.Dir(path)), filepath.Base(path))
		rules = append(rules, access.Rule{Path: link, Pattern: pattern, Readable: readable},
			access.Rule{Path: paths.Resolve(path), Pattern: pattern, Readable: readable})
	}
	return rules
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
