package login

import (
	"encoding/base64"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/assert/v2"
)

var token = "SECRET." + base64.RawURLEncoding.EncodeToString(
	[]byte(`{"exp":86400,"https://api.openai.com/auth":{"chatgpt_account_id":"claimed"}}`)) + ".SECRET"

func TestRead(t *testing.T) {
	expiry := time.Date(1970, 1, 2, 0, 0, 0, 0, time.UTC)
	for name, test := range map[string]struct {
		content string
		want    Login
		problem string
	}{
		"an API key": {content: `{"OPENAI_API_KEY":"key","tokens":null}`, want: Login{APIKey: "key"}},
		"ChatGPT": {
			content: `{"OPENAI_API_KEY":null,"last_refresh":"2026-12-01T10:00:00.5Z","tokens":` +
				`{"id_token":"id","access_token":"` + token + `","refresh_token":"refresh","account_id":"stated"}}`,
			want: Login{
				IDToken: "id", AccessToken: token, RefreshToken: "refresh", AccountID: "stated",
				Expiry: expiry, LastRefresh: time.Date(2026, 12, 1, 10, 0, 0, 5e8, time.UTC),
			},
		},
		"an account that only the token names": {
			content: `{"tokens":{"access_token":"` + token + `"}}`,
			want:    Login{AccessToken: token, AccountID: "claimed", Expiry: expiry},
		},
		"a BOM, and a token that is no JWT": {
			content: "\uFEFF" + `{"tokens":{"access_token":"not.a!.jwt"}}`,
			want:    Login{AccessToken: "not.a!.jwt"},
		},
		"one mistyped field": {
			content: `{"last_refresh":7,"OPENAI_API_KEY":"SECRET"}`,
			want:    Login{APIKey: "SECRET"},
			problem: "is not a valid Codex login file",
		},
		"not JSON":  {content: `{"tokens": SECRET`, problem: "is not a valid Codex login file"},
		"too large": {content: strings.Repeat(" ", maxFileBytes+1), problem: "is not a regular file of at most 1 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), FileName)
			assert.NoError(t, os.WriteFile(path, []byte(test.content), 0o600))
			got, err := Read(path)
			assert.Equal(t, test.want, got)
			if test.problem == "" {
				assert.NoError(t, err)
			} else {
				assert.EqualError(t, err, path+" "+test.problem)
			}
		})
	}
}

func TestReadTellsAMissingFileFromADirectory(t *testing.T) {
	dir := t.TempDir()
	_, err := Read(filepath.Join(dir, FileName))
	assert.IsError(t, err, fs.ErrNotExist)
	_, err = Read(dir)
	assert.EqualError(t, err, dir+" is not a regular file of at most 1 MiB")
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"last_refresh":"2026-12-01T10:00:00Z","tokens":{"access_token":"` + token + `"}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if login, _ := parse(data); login.AccessToken == "" {
			assert.Zero(t, login.Expiry)
		}
	})
}
