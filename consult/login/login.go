// Package login reads auth.json, the file in which Codex keeps its login. It
// never writes the file, and none of its errors quotes it.
package login

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"
)

// FileName is the name of the login file in Codex's home.
const FileName = "auth.json"

const maxFileBytes = 1 << 20

// Login is what the login file holds. A field that the file lacks is zero.
type Login struct {
	// APIKey is set by a login with an API key.
	APIKey string
	// The tokens are set by a login with ChatGPT.
	IDToken, AccessToken, RefreshToken string
	// AccountID is the ChatGPT account that the file names, else the one that the access token names.
	AccountID string
	// Plan is the ChatGPT plan that the ID token names, such as "plus" or "enterprise".
	Plan string
	// Expiry is when the access token ends, by its exp claim.
	Expiry time.Time
	// LastRefresh is when Codex last renewed the tokens.
	LastRefresh time.Time
}

// Read returns the login in the file at path. Codex renews the file in place,
// so do not keep the result for long.
//
// If the file is missing, the error wraps [io/fs.ErrNotExist]. If one field has
// the wrong type, the others are returned beside the error, so that a caller
// can still hide the keys.
func Read(path string) (Login, error) {
	// The file is examined before it is opened, because opening a pipe can block for ever.
	info, err := os.Stat(path)
	if err != nil {
		return Login{}, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return Login{}, fmt.Errorf("%s is not a regular file of at most %d MiB", path, maxFileBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return Login{}, err
	}
	login, ok := parse(data)
	if !ok {
		return login, fmt.Errorf("%s is not a valid Codex login file", path)
	}
	return login, nil
}

// parse reports only whether data is valid, because the decoder's error can quote a key.
func parse(data []byte) (login Login, ok bool) {
	var file struct {
		APIKey string `json:"OPENAI_API_KEY"`
		Tokens struct {
			ID        string `json:"id_token"`
			Access    string `json:"access_token"`
			Refresh   string `json:"refresh_token"`
			AccountID string `json:"account_id"`
		} `json:"tokens"`
		LastRefresh string `json:"last_refresh"`
	}
	ok = json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &file) == nil
	claimed := claimsOf(file.Tokens.Access)
	login = Login{
		APIKey:       file.APIKey,
		IDToken:      file.Tokens.ID,
		AccessToken:  file.Tokens.Access,
		RefreshToken: file.Tokens.Refresh,
		AccountID:    cmp.Or(file.Tokens.AccountID, claimed.Auth.AccountID),
		Plan:         claimsOf(file.Tokens.ID).Auth.Plan,
	}
	if claimed.Expiry != 0 {
		login.Expiry = time.Unix(int64(claimed.Expiry), 0).UTC()
	}
	login.LastRefresh, _ = time.Parse(time.RFC3339, file.LastRefresh) // It stays zero if it is not a time.
	return login, ok
}

type claims struct {
	Expiry float64 `json:"exp"`
	Auth   struct {
		AccountID string `json:"chatgpt_account_id"`
		Plan      string `json:"chatgpt_plan_type"`
	} `json:"https://api.openai.com/auth"`
}

// claimsOf reads a JWT without verifying it, which is the service's job. What
// it cannot read stays zero, since a token need not be a JWT.
func claimsOf(token string) (c claims) {
	if parts := strings.Split(token, "."); len(parts) == 3 {
		payload, _ := base64.RawURLEncoding.DecodeString(strings.TrimRight(parts[1], "="))
		_ = json.Unmarshal(payload, &c)
	}
	return c
}
