package paths

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// RepositoryTop returns the nearest directory at or above the absolute
// directory dir that is a git checkout, and whether there is one.
func RepositoryTop(dir string) (top string, found bool) {
	for ancestor := range Ancestors(dir) {
		info, err := os.Stat(filepath.Join(ancestor, ".git"))
		if err == nil && info.IsDir() {
			// Git passes over a .git directory that is not a repository.
			_, err = os.Lstat(filepath.Join(ancestor, ".git", "HEAD"))
		}
		if err == nil {
			return ancestor, true
		}
	}
	return dir, false
}

// GitDir returns a checkout's .git, or what that points at, with links resolved.
func GitDir(checkout string) string {
	dotGit := filepath.Join(checkout, ".git")
	return cmp.Or(pointedAt(dotGit, "gitdir: "), Resolve(dotGit))
}

// CommonGitDir returns the git directory that a checkout shares with its other worktrees.
func CommonGitDir(checkout string) string {
	own := GitDir(checkout)
	return cmp.Or(pointedAt(filepath.Join(own, "commondir"), ""), own)
}

// MainCheckout returns the checkout of which top is a linked worktree, else top.
// Anyone can point at a checkout, so its own git directory must point back.
func MainCheckout(top string) string {
	own := GitDir(top) // MAIN/.git/worktrees/NAME
	shared := filepath.Dir(filepath.Dir(own))
	main := filepath.Dir(shared)
	if filepath.Base(filepath.Dir(own)) != "worktrees" || GitDir(main) != shared ||
		pointedAt(filepath.Join(own, "gitdir"), "") != filepath.Join(top, ".git") {
		return top
	}
	return main
}

// pointedAt returns the resolved path that follows prefix in one of git's pointer files, or "".
func pointedAt(file, prefix string) string {
	text, _ := ReadSmall(file, 64<<10)
	target, ok := strings.CutPrefix(strings.TrimSpace(string(text)), prefix)
	if !ok || target == "" {
		return ""
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	return Resolve(filepath.Clean(target))
}
