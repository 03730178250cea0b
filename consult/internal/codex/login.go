package codex

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/login"
)

// Codex refreshes a ChatGPT login this long before it expires or, if it has no expiry, at this age.
const (
	refreshMargin = 5 * time.Minute
	refreshAge    = 8 * 24 * time.Hour
)

// refreshTimeout ends a refresh that has hung. It is long, since a refresh that is cut short can lose the login.
const refreshTimeout = 2 * time.Minute

// refreshLogin has one Codex process refresh a login that is due, before any other starts.
//
// Every Codex process refreshes such a login, and a refresh token works only once. So processes that
// start together spoil each other's refresh, and one that is killed midway loses the new token.
func (c *Client) refreshLogin(ctx context.Context, b *binary, cfg *config.Config) error {
	if !dueForRefresh(cfg) {
		return nil
	}
	defer c.logStep("login refresh", time.Now())
	refreshed := c.refreshes.DoChan(cfg.LoginFile(), func() (any, error) {
		// The lock keeps out our other processes. The refresh holds it as its stdin, and so also after our exit.
		file, err := os.Open(cfg.LoginFile())
		if err != nil {
			file, err = os.Open(cfg.UserFile())
		}
		if err != nil {
			return nil, err
		}
		defer file.Close()
		if lockFile(file); !dueForRefresh(cfg) {
			return nil, nil
		}
		cmd := b.command(cfg, outsideProjects(), "features", "list")
		cmd.Stdin = file
		return nil, cmd.RunDetached(refreshTimeout)
	})
	select {
	case <-refreshed:
		return nil // If it failed, the turn will too, and Codex then says why.
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func dueForRefresh(cfg *config.Config) bool {
	stored, err := login.Read(cfg.LoginFile())
	switch {
	case errors.Is(err, os.ErrNotExist):
		return cfg.LoginInKeyring
	case err != nil:
		// Codex rewrites the file in place, so this may be the middle of another process's refresh.
		return true
	case stored.RefreshToken == "":
		return false
	case !stored.Expiry.IsZero():
		return time.Until(stored.Expiry) < refreshMargin
	}
	return time.Since(stored.LastRefresh) > refreshAge
}

// LoginStatus returns how Codex is logged in. It knows nothing of a key in the
// environment, and does not ask the provider whether the login still holds.
func (c *Client) LoginStatus(ctx context.Context, cfg *config.Config) (string, error) {
	b, err := c.ready(ctx, cfg)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	stderr, err := b.command(cfg, outsideProjects(), "login", "status").Run(ctx)
	switch {
	case err != nil:
		return "", errors.New(brief(withoutNoise(err.Error())))
	case strings.Contains(stderr, "ChatGPT"):
		return "a ChatGPT login", nil
	}
	return "a stored login", nil // Codex's own words would show a part of the key.
}
