package codex

import (
	"context"
	"errors"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
)

// LoginFix says how to log in.
const LoginFix = "Run `codex login`, or set CODEX_API_KEY"

// LoginStatus returns how Codex is logged in. It knows nothing of a key in the
// environment, and does not ask the server whether the login still holds.
func (c *CLI) LoginStatus(ctx context.Context, cfg *config.Config) (string, error) {
	stderr, err := c.command(cfg, "login", "status").Run(ctx)
	switch {
	case err != nil:
		return "", errors.New(brief(withoutNoise(err.Error())))
	case strings.Contains(stderr, "ChatGPT"):
		return "a ChatGPT login", nil
	}
	return "a stored login", nil // stderr would show a part of the key
}
