package cloud_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/cloud"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// chatGPTLogin returns a login file whose access token makes the given claims.
func chatGPTLogin(claims, account string) string {
	token := "SECRET." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".SECRET"
	return `{"tokens":{"access_token":"` + token + `","account_id":"` + account + `"}}`
}

func TestEachProblemWithTheLoginIsNamed(t *testing.T) {
	dir := t.TempDir()
	for name, test := range map[string]struct{ content, want string }{
		"missing":    {"", "there is no Codex login at"},
		"garbage":    {`{"tokens": SECRET`, "not a valid Codex login file"},
		"api key":    {`{"OPENAI_API_KEY":"SECRET","tokens":null}`, "only an API key"},
		"empty":      {`{}`, "no access token"},
		"expired":    {chatGPTLogin(`{"exp":86400}`, "a"), "expired at 1970-01-02T00:00:00Z"},
		"no account": {chatGPTLogin(`{}`, ""), "names no ChatGPT account"},
	} {
		path := filepath.Join(dir, name)
		if test.content != "" {
			assert.NoError(t, os.WriteFile(path, []byte(test.content), 0o600))
		}
		t.Setenv("CODEX_AUTH_JSON_PATH", path)
		_, err := cloud.CurrentLogin()
		assert.Equal(t, schema.Auth, schema.KindOf(err), name)
		ct.Contains(t, err.Error(), test.want, "`codex login`")
		ct.Lacks(t, err.Error(), "SECRET")
	}
}

func TestTheMostSpecificVariableLocatesTheLogin(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("CODEX_HOME", "")
	t.Setenv("CODEX_AUTH_JSON_PATH", "")
	t.Setenv("USERPROFILE", dir)
	for _, step := range []struct{ variable, value, file string }{
		{"HOME", "", ".codex/auth.json"},
		{"CODEX_HOME", "codex", "codex/auth.json"},
		{"CODEX_AUTH_JSON_PATH", "other.json", "other.json"},
	} {
		t.Setenv(step.variable, filepath.Join(dir, step.value))
		path := filepath.Join(dir, step.file)
		assert.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		assert.NoError(t, os.WriteFile(path, []byte(chatGPTLogin(`{"exp":99999999999}`, step.variable)), 0o600))
		user, err := cloud.CurrentLogin()
		assert.NoError(t, err)
		assert.Equal(t, step.variable, user.AccountID)
	}
}
