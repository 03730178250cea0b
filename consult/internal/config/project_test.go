//go:build unix

package config

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/alecthomas/assert/v2"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

// Opening a named pipe blocks, so this test hangs if one is read.
func TestOnlyARegularFileIsReadAsAPointer(t *testing.T) {
	repo, other := ct.NewRepo(t, nil), t.TempDir()
	assert.NoError(t, syscall.Mkfifo(repo.Path("gitdir"), 0o600))
	assert.NoError(t, syscall.Mkfifo(filepath.Join(other, ".git"), 0o600))
	for _, top := range []string{repo.Dir, other} {
		assert.Equal(t, top, mainCheckout(top), "main checkout")
	}
}
