package codex

import (
	"context"
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/login"
)

// confirmFeatures refuses the two features that act outside Codex even when it has no place to run a command.
// Only a script or an administrator can force them on, so where there is neither, Codex is asked only once.
func (b *binary) confirmFeatures(ctx context.Context, cfg *config.Config, dir string, locked []string) error {
	free := b.packagedVersion != "" && unmanaged(cfg)
	if free && b.featuresObeyed.Load() {
		return nil
	}
	out, err := probe(ctx, b.command(cfg, dir, append([]string{"features", "list"}, locked...)...))
	if err != nil {
		return err
	}
	states := map[string]string{}
	for line := range strings.Lines(string(out)) {
		if fields := strings.Fields(line); len(fields) > 1 {
			states[fields[0]] = fields[len(fields)-1]
		}
	}
	for _, feature := range []string{"hooks", "apps"} {
		switch states[feature] {
		case "false":
		case "true":
			return lockFailure("an administrator's settings keep Codex's %s on, which can change files", feature).
				WithFix("Ask for `%s = true` to be removed from [features], as in %s", feature, cfg.Env.SystemDir())
		default:
			return lockFailure("`codex features list` does not say whether %s are off", feature).WithFix(supportedFix)
		}
	}
	if free {
		b.featuresObeyed.Store(true)
	}
	return nil
}

// unmanaged reports whether it is certain that no administrator's settings reach Codex. On Linux they come from
// the system's directory or with an organisation's login. Other systems have more sources, which are not examined.
func unmanaged(cfg *config.Config) bool {
	if _, err := os.Lstat(cfg.Env.SystemDir()); runtime.GOOS != "linux" || !errors.Is(err, os.ErrNotExist) ||
		cfg.LoginInKeyring || cfg.Env.Get("CODEX_ACCESS_TOKEN") != "" {
		return false
	}
	stored, err := login.Read(cfg.LoginFile())
	if err != nil {
		return errors.Is(err, os.ErrNotExist)
	}
	return stored.APIKey != "" && stored.AccessToken == "" ||
		slices.Contains([]string{"free", "go", "plus", "pro"}, stored.Plan)
}
