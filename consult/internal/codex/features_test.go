//go:build linux

package codex

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
)

func TestOnlyAPersonalLoginIsUnmanaged(t *testing.T) {
	if _, err := os.Stat(config.Env{}.SystemDir()); err == nil {
		t.Skip("this machine has an administrator's settings")
	}
	chatGPT := func(plan string) string {
		claims := fmt.Appendf(nil, `{"https://api.openai.com/auth":{"chatgpt_plan_type":%q}}`, plan)
		return fmt.Sprintf(`{"OPENAI_API_KEY":"key","tokens":{"id_token":"a.%s.c","access_token":"token"}}`,
			base64.RawURLEncoding.EncodeToString(claims))
	}
	for login, want := range map[string]bool{
		`{"OPENAI_API_KEY":"key"}`: true, chatGPT("plus"): true,
		chatGPT("enterprise"): false, chatGPT("business"): false, chatGPT(""): false,
		`{"personal_access_token":"token"}`: false, `{"OPENAI_API`: false,
	} {
		home := t.TempDir()
		assert.NoError(t, os.WriteFile(filepath.Join(home, "auth.json"), []byte(login), 0o600))
		assert.Equal(t, want, unmanaged(&config.Config{Env: config.Env{"CODEX_HOME=" + home}}), "%s", login)
	}
}
