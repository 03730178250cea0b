// Package login reads the ChatGPT login that Codex keeps. It never writes the
// file, and none of its errors quotes it.
package login

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const maxFileBytes = 1 << 20

// Credentials are what a request needs to act as the user.
type Credentials struct {
	AccessToken string `json:"access_token"`
	AccountID   string `json:"account_id"`
}

// Read returns the current credentials. Codex refreshes them in place, so call
// it for each request. Its errors are of kind [schema.Auth] and name the fix.
func Read() (Credentials, error) {
	path, err := locate()
	if err != nil {
		return Credentials{}, err
	}
	data, err := readFile(path)
	if err != nil {
		return Credentials{}, err
	}
	var file struct {
		APIKey string      `json:"OPENAI_API_KEY"`
		Tokens Credentials `json:"tokens"`
	}
	// The decoder's error can quote the file, so it is dropped.
	if json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &file) != nil {
		return refuse("%s is not a valid Codex login file. Run `codex login` to write it again", path)
	}
	found := file.Tokens
	claims := claimsOf(found.AccessToken)
	found.AccountID = cmp.Or(found.AccountID, claims.Auth.AccountID)
	switch expiry := time.Unix(int64(claims.Expiry), 0); {
	case found.AccessToken == "" && file.APIKey != "":
		return refuse("%s holds only an API key, and Codex Security Cloud needs a ChatGPT login. "+
			"Run `codex logout`, then `codex login`, and sign in with ChatGPT", path)
	case found.AccessToken == "":
		return refuse("%s holds no access token. Run `codex login` and sign in with ChatGPT", path)
	case claims.Expiry != 0 && !time.Now().Before(expiry):
		return refuse("the Codex login expired at %s. Use Codex once so that it refreshes the login, or run `codex login`; "+
			"this server needs no restart", expiry.UTC().Format(time.RFC3339))
	case found.AccountID == "":
		return refuse("%s names no ChatGPT account. Run `codex login` and sign in with ChatGPT", path)
	}
	return found, nil
}

func refuse(format string, args ...any) (Credentials, error) {
	return Credentials{}, schema.Failf(schema.Auth, format, args...)
}

func locate() (string, error) {
	if path := os.Getenv("CODEX_AUTH_JSON_PATH"); path != "" {
		return path, nil
	}
	if dir := os.Getenv("CODEX_HOME"); dir != "" {
		return filepath.Join(dir, "auth.json"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", schema.Failf(schema.Auth, "cannot look for the Codex login: %v. Set CODEX_HOME or CODEX_AUTH_JSON_PATH", err)
	}
	return filepath.Join(home, ".codex", "auth.json"), nil
}

// readFile looks before it opens, because opening a pipe can block for ever.
func readFile(path string) (data []byte, err error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, schema.Failf(schema.Auth, "there is no Codex login at %s. Run `codex login`, or set CODEX_AUTH_JSON_PATH. "+
			`If Codex keeps its login in a keyring, first set cli_auth_credentials_store = "file" in its config.toml`, path)
	case err == nil && (!info.Mode().IsRegular() || info.Size() > maxFileBytes):
		return nil, schema.Failf(schema.Auth, "%s is not a regular file of at most %d MiB. Set CODEX_AUTH_JSON_PATH to Codex's auth.json",
			path, maxFileBytes>>20)
	case err == nil:
		data, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, schema.Failf(schema.Auth, "cannot read the Codex login: %v. Check the path and its permissions", err)
	}
	return data, nil
}

type claims struct {
	Expiry float64 `json:"exp"`
	Auth   struct {
		AccountID string `json:"chatgpt_account_id"`
	} `json:"https://api.openai.com/auth"`
}

// claimsOf reads a JWT without verifying it, which is the service's job. What
// it cannot read stays zero, so that an opaque token still gets its chance.
func claimsOf(token string) (c claims) {
	if parts := strings.Split(token, "."); len(parts) == 3 {
		payload, _ := base64.RawURLEncoding.DecodeString(strings.TrimRight(parts[1], "="))
		_ = json.Unmarshal(payload, &c)
	}
	return c
}
