package gitname_test

import (
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/gitname"
)

func TestInsideGit(t *testing.T) {
	for _, path := range []string{
		".git", "a/.git/config", `a\.GiT\config`, ".git. /x", ".git::$INDEX_ALLOCATION/x", "GIT~1/x",
		".g\u200cit/x", "\ufeff.git/x", ".gi\u200bt/x", ".gi\u00adt/x",
	} {
		assert.True(t, gitname.InsideGit(path), "%q", path)
	}
	for _, path := range []string{"", "git", ".github/x", ".gitignore", "a.git/x", "a/.git.x", "git~10"} {
		assert.False(t, gitname.InsideGit(path), "%q", path)
	}
}
