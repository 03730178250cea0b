package cloud

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/login"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// CurrentLogin returns the user's ChatGPT login, if the service could accept it.
// Its errors are of kind [schema.Auth] and name the fix.
func CurrentLogin() (login.Login, error) {
	refuse := func(fix, cause string, args ...any) (login.Login, error) {
		return login.Login{}, schema.Failf(schema.Auth, cause, args...).WithFix("%s", fix)
	}
	const signIn = "Run `codex login` and sign in with ChatGPT"

	path, err := loginPath()
	if err != nil {
		return refuse("Set CODEX_HOME or CODEX_AUTH_JSON_PATH", "cannot look for the Codex login: %v", err)
	}
	user, err := login.Read(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return refuse("Run `codex login`, or set CODEX_AUTH_JSON_PATH. If Codex keeps its login in a keyring, "+
			`first set cli_auth_credentials_store = "file" in its config.toml`, "there is no Codex login at %s", path)
	case err != nil:
		return refuse("Check the path and its permissions, or run `codex login` to write the file again",
			"cannot read the Codex login: %v", err)
	case user.AccessToken == "" && user.APIKey != "":
		return refuse("Run `codex logout`, then `codex login`, and sign in with ChatGPT",
			"%s holds only an API key, and Codex Security Cloud needs a ChatGPT login", path)
	case user.AccessToken == "":
		return refuse(signIn, "%s holds no access token", path)
	case !user.Expiry.IsZero() && !time.Now().Before(user.Expiry):
		return refuse("Use Codex once so that it refreshes the login, or run `codex login`; "+
			"this server needs no restart", "the Codex login expired at %s", user.Expiry.Format(time.RFC3339))
	case user.AccountID == "":
		return refuse(signIn, "%s names no ChatGPT account", path)
	}
	return user, nil
}

func loginPath() (string, error) {
	if path := os.Getenv("CODEX_AUTH_JSON_PATH"); path != "" {
		return path, nil
	}
	if dir := os.Getenv("CODEX_HOME"); dir != "" {
		return filepath.Join(dir, login.FileName), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".codex", login.FileName), err
}
