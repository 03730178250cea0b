package login_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/login"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func jwt(claims string) string {
	return "SECRET." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".SECRET"
}

func tokens(token, account string) string {
	return `{"OPENAI_API_KEY":null,"tokens":{"access_token":"` + token + `","account_id":"` + account + `"}}`
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestReadsTheFileAfresh(t *testing.T) {
	path := filepath.Join(t.TempDir(), "auth.json")
	t.Setenv("CODEX_AUTH_JSON_PATH", path)
	token := jwt(`{"exp":99999999999,"https://api.openai.com/auth":{"chatgpt_account_id":"claimed"}}`)
	for content, want := range map[string]login.Credentials{
		tokens(token, "stated"):          {AccessToken: token, AccountID: "stated"},
		tokens(token, ""):                {AccessToken: token, AccountID: "claimed"},
		"\uFEFF" + tokens("opaque", "a"): {AccessToken: "opaque", AccountID: "a"},
		tokens("not.a!.jwt", "a"):        {AccessToken: "not.a!.jwt", AccountID: "a"},
	} {
		write(t, path, content)
		if got, err := login.Read(); got != want || err != nil {
			t.Errorf("%s: got %v, %v", content, got, err)
		}
	}
}

func TestEachProblemHasItsOwnFix(t *testing.T) {
	dir := t.TempDir()
	for name, test := range map[string]struct{ content, want string }{
		"missing":    {"", "there is no Codex login at"},
		".":          {"", "not a regular file"},
		"huge":       {strings.Repeat(" ", 1<<20+1), "at most 1 MiB"},
		"garbage":    {`{"tokens": SECRET`, "not a valid Codex login file"},
		"api key":    {`{"OPENAI_API_KEY":"SECRET","tokens":null}`, "only an API key"},
		"empty":      {`{}`, "no access token"},
		"expired":    {tokens(jwt(`{"exp":86400}`), "a"), "expired at 1970-01-02T00:00:00Z"},
		"no account": {tokens(jwt(`{}`), ""), "names no ChatGPT account"},
	} {
		path := filepath.Join(dir, name)
		if test.content != "" {
			write(t, path, test.content)
		}
		t.Setenv("CODEX_AUTH_JSON_PATH", path)
		_, err := login.Read()
		if schema.KindOf(err) != schema.Auth || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: got %v, want %q and no secret", name, err, test.want)
		}
	}
}

func TestPrecedenceOfLocations(t *testing.T) {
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
		write(t, filepath.Join(dir, step.file), tokens("t", step.variable))
		if got, err := login.Read(); got.AccountID != step.variable {
			t.Errorf("with %s: got %v, %v", step.variable, got, err)
		}
	}
}
