package config

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// repositoryTop returns the nearest directory at or above dir that is a
// repository, or dir if there is none.
func repositoryTop(dir string) string { return nearest(dir, []string{".git"}) }

// RepositoryPrefix returns dir's path below its repository's top, as git spells
// it: "sub/dir/", or "" at the top.
func RepositoryPrefix(dir string) string {
	dir = resolve(dir)
	rel, _ := filepath.Rel(repositoryTop(dir), dir)
	return strings.TrimPrefix(filepath.ToSlash(rel)+"/", "./")
}

// nearest returns the first directory at or above dir that holds a marker, or dir.
func nearest(dir string, markers []string) string {
	for _, ancestor := range ancestors(dir) {
		if slices.ContainsFunc(markers, func(marker string) bool {
			// Git passes over a .git directory that is not a repository.
			info, err := os.Stat(filepath.Join(ancestor, marker))
			return err == nil && (marker != ".git" || !info.IsDir() || exists(filepath.Join(ancestor, marker, "HEAD")))
		}) {
			return ancestor
		}
	}
	return dir
}

// projectDirs lists the directories from the project's root down to ours, with links resolved.
func (c *Config) projectDirs() []string {
	markers := []string{".git"}
	for _, l := range c.layers {
		if l.RootMarkers != nil {
			markers = *l.RootMarkers
		}
	}
	dirs := ancestors(resolve(c.Dir))
	dirs = dirs[:slices.Index(dirs, nearest(dirs[0], markers))+1]
	slices.Reverse(dirs)
	return dirs
}

// trustedProjectFiles lists the project's config files, outermost first. It must
// agree with Codex: an untrusted file could cancel the user's denials.
func (c *Config) trustedProjectFiles() (files []string) {
	for _, dir := range c.project {
		file := filepath.Join(dir, ".codex", "config.toml")
		if exists(file) && resolve(file) != resolve(c.UserFile()) && c.trust(dir) == "trusted" {
			files = append(files, file)
		}
	}
	return files
}

// trust returns the level that the user gave a directory of the project, else
// its root, else its main checkout. Trust in any other ancestor does not count.
func (c *Config) trust(dir string) string {
	for _, key := range []string{dir, c.project[0], mainCheckout(repositoryTop(dir))} {
		for _, l := range slices.Backward(c.layers) {
			for path, project := range l.Projects {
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
	path = filepath.Clean(path)
	return fold(path) == fold(dir) || within(path, c.Dir) && fold(resolve(path)) == fold(dir)
}

// mainCheckout returns the checkout of which top is a linked worktree, else top.
// Anyone can point at a checkout, so its own git directory must point back.
func mainCheckout(top string) string {
	own := gitDir(top) // MAIN/.git/worktrees/NAME
	shared := filepath.Dir(filepath.Dir(own))
	main := filepath.Dir(shared)
	if filepath.Base(filepath.Dir(own)) != "worktrees" || gitDir(main) != shared ||
		pointedAt(filepath.Join(own, "gitdir"), "") != filepath.Join(top, ".git") {
		return top
	}
	return main
}

// gitDir returns a checkout's .git, or what that points at, with links resolved.
func gitDir(checkout string) string {
	dotGit := filepath.Join(checkout, ".git")
	return cmp.Or(pointedAt(dotGit, "gitdir: "), resolve(dotGit))
}

// pointedAt returns the resolved path that follows prefix in one of git's
// pointer files, or "". It reads only a small regular file, since a project can
// put a link to an endless one in its place.
func pointedAt(file, prefix string) string {
	const maxBytes = 64 << 10
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxBytes {
		return ""
	}
	text, _ := os.ReadFile(file)
	path, ok := strings.CutPrefix(strings.TrimSpace(string(text)), prefix)
	if !ok || path == "" {
		return ""
	}
	return resolve(Env{}.Abs(filepath.Dir(file), path))
}
