package config

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
)

// The levels of trust that a user can give a project.
const (
	trusted   = "trusted"
	untrusted = "untrusted"
)

// ProjectFiles lists where a trusted project may have config files, outermost
// first and whether or not they exist. It is empty for any other project.
func (c *Config) ProjectFiles() (files []string) {
	dirs := c.projectDirs()
	for _, dir := range dirs {
		path := filepath.Join(dir, ".codex", "config.toml")
		if c.trust(dir, dirs[0]) == trusted && paths.Resolve(path) != paths.Resolve(c.UserFile()) {
			files = append(files, path)
		}
	}
	return files
}

// Before returns the config for reviewing a change. earlier holds what some of
// the [Config.ProjectFiles] were before that change, with nil for one that did
// not exist. The model and the effort are the earlier ones, and a path is
// denied if either version denies it.
func (c *Config) Before(earlier map[string][]byte) (*Config, error) {
	before := *c
	before.earlier = slices.Clone(c.project)
	for i, now := range c.project {
		if data, changed := earlier[now.path]; changed {
			var err error
			if before.earlier[i], err = parse(now.path+" (before the change)", data); err != nil {
				return nil, err
			}
		}
	}
	return &before, before.chooseModel(before.earlier)
}

// ProjectKeys lists every directory through which Codex could come to trust the project.
func (c *Config) ProjectKeys() []string {
	top, _ := paths.RepositoryTop(paths.Resolve(c.dir))
	keys := slices.AppendSeq([]string{paths.MainCheckout(top)}, paths.Ancestors(c.dir))
	keys = slices.AppendSeq(keys, paths.Ancestors(paths.Resolve(c.dir)))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// projectDirs lists the directories from the project's root down to ours, with links resolved.
func (c *Config) projectDirs() []string {
	markers := []string{".git"}
	for _, f := range c.user {
		if f.RootMarkers != nil {
			markers = *f.RootMarkers
		}
	}
	dirs := slices.Collect(paths.Ancestors(paths.Resolve(c.dir)))
	top, inRepository := paths.RepositoryTop(dirs[0])
	root := slices.IndexFunc(dirs, func(dir string) bool {
		return slices.ContainsFunc(markers, func(marker string) bool {
			if marker == ".git" {
				return inRepository && dir == top
			}
			_, err := os.Stat(filepath.Join(dir, marker))
			return err == nil
		})
	})
	dirs = dirs[:max(root, 0)+1]
	slices.Reverse(dirs)
	return dirs
}

// trust returns the level that the user gave a directory of the project, else
// its root, else its main checkout. As in Codex, trust in any other ancestor does not count.
func (c *Config) trust(dir, root string) string {
	top, _ := paths.RepositoryTop(dir)
	for _, key := range []string{dir, root, paths.MainCheckout(top)} {
		for _, f := range slices.Backward(c.user) {
			for path, project := range f.Projects {
				if project.Trust != "" && c.leadsTo(path, key) {
					return project.Trust
				}
			}
		}
	}
	return ""
}

// leadsTo reports whether path is the resolved directory dir, or is the way that the caller reached it.
func (c *Config) leadsTo(path, dir string) bool {
	path, dir = filepath.Clean(path), paths.Fold(dir)
	return paths.Fold(path) == dir || paths.Within(path, c.dir) && paths.Fold(paths.Resolve(path)) == dir
}
