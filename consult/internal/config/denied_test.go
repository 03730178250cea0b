//go:build unix

package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/alecthomas/assert/v2"
)

func TestTmpdirIsThatOfCodexsEnvironment(t *testing.T) {
	home, project, tmp := t.TempDir(), t.TempDir(), t.TempDir()
	assert.NoError(t, os.WriteFile(filepath.Join(home, "config.toml"),
		[]byte("default_permissions = 'p'\npermissions.p = {extends = ':read-only', filesystem = {':tmpdir' = 'deny'}}"), 0o600))

	t.Setenv("TMPDIR", project)
	c, err := Load(Env{"CODEX_HOME=" + home, "TMPDIR=" + tmp}, project)
	assert.NoError(t, err)
	assert.Equal(t, true, c.Denied()(filepath.Join(tmp, "a")), "denied in Codex's TMPDIR")
	assert.Equal(t, false, c.Denied()(filepath.Join(project, "a")), "denied in this process's")
}
