package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// RepositoryTop returns the nearest directory at or above dir that is a
// repository, or dir if there is none.
func RepositoryTop(dir string) string {
	for _, ancestor := range ancestors(dir) {
		// Git passes over a .git directory that is not a repository.
		git := filepath.Join(ancestor, ".git")
		if info, err := os.Stat(git); err == nil && (!info.IsDir() || exists(filepath.Join(git, "HEAD"))) {
			return ancestor
		}
	}
	return dir
}

// RepositoryPrefix returns dir's path below its repository's top, as git spells
// it: "sub/dir/", or "" at the top.
func RepositoryPrefix(dir string) string {
	dir = resolve(dir)
	rel, _ := filepath.Rel(RepositoryTop(dir), dir)
	return strings.TrimPrefix(filepath.ToSlash(rel)+"/", "./")
}

// HasProjectDocs reports whether Codex could find an AGENTS.md, or a file
// configured in its place, at or above the directory.
func (c *Config) HasProjectDocs() bool {
	names := []string{"AGENTS.md", "AGENTS.override.md"}
	for _, l := range c.layers {
		names = append(names, l.DocFallback...)
	}
	return slices.ContainsFunc(ancestors(c.Dir), func(dir string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return exists(filepath.Join(dir, name)) })
	})
}

// trustedProjectFiles lists the project's config files, outermost first. An
// untrusted project has none, so a repository cannot hide a file from review.
func (c *Config) trustedProjectFiles() []string {
	dir := resolve(c.Dir)
	top := RepositoryTop(dir)
	if !c.trusts(slices.Concat(ancestors(dir), ancestors(c.Dir), ancestors(mainGitDir(top)))) {
		return nil
	}
	var files []string
	for _, ancestor := range slices.Backward(ancestors(dir)) {
		file := filepath.Join(ancestor, ".codex", "config.toml")
		if within(top, ancestor) && exists(file) && resolve(file) != resolve(c.UserFile()) {
			files = append(files, file)
		}
	}
	return files
}

// trusts follows the first of dirs that the config has an opinion on.
func (c *Config) trusts(dirs []string) bool {
	for _, dir := range dirs {
		for _, l := range slices.Backward(c.layers) {
			for path, project := range l.Projects {
				if fold(filepath.Clean(path)) == fold(dir) && project.Trust != "" {
					return project.Trust == "trusted"
				}
			}
		}
	}
	return false
}

// mainGitDir returns where a linked worktree's .git file points, else top.
// Codex trusts a worktree if it trusts the main checkout.
func mainGitDir(top string) string {
	link, _ := os.ReadFile(filepath.Join(top, ".git"))
	target, ok := strings.CutPrefix(strings.TrimSpace(string(link)), "gitdir: ")
	if !ok {
		return top
	}
	return Env{}.Abs(top, target)
}
