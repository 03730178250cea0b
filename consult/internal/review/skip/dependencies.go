package skip

import (
	"path"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
)

const (
	// toolDirs are the names of directories that only tools write.
	toolDirs words = `node_modules bower_components jspm_packages .pnpm-store .next .nuxt .svelte-kit .parcel-cache
		.turbo .venv site-packages __pycache__ .tox .nox .mypy_cache .pytest_cache .ruff_cache .gradle .terraform
		.dart_tool`
	// toolMarks are the names of files with which a tool marks a directory as its own.
	toolMarks words = `pyvenv.cfg CACHEDIR.TAG CMakeCache.txt`
	// outputDirs are names that people use too.
	outputDirs words = `vendor Pods deps target build _build dist out obj coverage`
)

// manyFiles is how many untracked files make one of outputDirs a tool's.
const manyFiles = 100

// ToolDirs returns the directories whose untracked files are dependencies or
// build output that someone forgot to ignore. Tracked files in them still count.
func ToolDirs(entries []git.Entry) map[string]bool {
	found, counts := map[string]bool{}, map[string]int{}
	for _, e := range entries {
		if !e.Untracked {
			continue
		}
		if toolMarks.has(path.Base(e.Path)) {
			found[path.Dir(e.Path)] = true
		}
		for dir := range paths.Ancestors(path.Dir(e.Path)) {
			counts[dir]++
		}
	}
	for dir, count := range counts {
		if toolDirs.has(path.Base(dir)) || count >= manyFiles && outputDirs.has(path.Base(dir)) {
			found[dir] = true
		}
	}
	delete(found, ".")
	return found
}

// IsThirdParty reports whether a path is in a directory of other people's code, or is minified.
func IsThirdParty(name string) bool {
	for dir := range strings.SplitSeq(path.Dir(name), "/") {
		if toolDirs.has(dir) || dir == "vendor" || dir == "third_party" || dir == "dist" {
			return true
		}
	}
	return minified(name)
}
