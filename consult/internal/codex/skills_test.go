package codex

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
)

func TestADeepLinkToAFolderHidesNoneOfItsSkills(t *testing.T) {
	home := t.TempDir()
	skills := filepath.Join(home, ".agents", "skills")
	assert.NoError(t, os.MkdirAll(skills+"/a/b/c/d/e", 0o755))
	assert.NoError(t, os.MkdirAll(skills+"/team/deploy", 0o755))
	assert.NoError(t, os.WriteFile(skills+"/team/deploy/SKILL.md", nil, 0o600))
	assert.NoError(t, os.Symlink(skills+"/team", skills+"/a/b/c/d/e/link"))
	prompt := func() string { return "$deploy" }
	assert.Contains(t, skillsOff(config.Env{"HOME=" + home}, prompt)[0].value, "deploy")
}
