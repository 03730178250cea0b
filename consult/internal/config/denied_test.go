//go:build unix

package config

import (
	"os"
	"path/filepath"
	"testing"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

func TestTmpdirIsThatOfCodexsEnvironment(t *testing.T) {
	home, project, tmp := t.TempDir(), t.TempDir(), t.TempDir()
	ct.Must(t, os.WriteFile(filepath.Join(home, "config.toml"),
		[]byte("default_permissions = 'p'\npermissions.p = {extends = ':read-only', filesystem = {':tmpdir' = 'deny'}}"), 0o600))
	t.Setenv("TMPDIR", project)
	c, err := Load(Env{"CODEX_HOME=" + home, "TMPDIR=" + tmp}, project)
	ct.Must(t, err)
	ct.Equal(t, "denied in Codex's TMPDIR", c.Denied()(filepath.Join(tmp, "a")), true)
	ct.Equal(t, "denied in this process's", c.Denied()(filepath.Join(project, "a")), false)
}
