package consult

import (
	"path/filepath"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
)

// RepositoryTop returns the top of the git worktree that holds dir, with links resolved, and whether there is one.
func RepositoryTop(dir string) (top string, found bool) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", false
	}
	return paths.RepositoryTop(paths.Resolve(dir))
}
