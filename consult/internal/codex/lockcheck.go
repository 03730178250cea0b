package codex

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// CheckLock reports whether Codex accepts the whole lock where cfg applies.
func (c *CLI) CheckLock(ctx context.Context, cfg *config.Config) error {
	servers := maps.Clone(cfg.Servers)
	for range maxStarts {
		if complete, err := c.verifyLock(ctx, cfg, servers); complete || err != nil {
			return err
		}
	}
	return errServersStayOn
}

var errServersStayOn = lockFailure("an MCP server stays enabled. Find it with `codex mcp list`, and remove or disable it")

func lockFailure(format string, args ...any) error {
	return schema.Failf(schema.CodexFailed, "cannot lock Codex to read-only, so nothing was sent: "+format, args...)
}

// verifyLock asks Codex which MCP servers are on under the lock. If there are
// any, it adds them to servers and reports that the lock was not complete.
func (c *CLI) verifyLock(ctx context.Context, cfg *config.Config, servers map[string]config.Server) (complete bool, err error) {
	if err := checkManaged(cfg.Managed); err != nil {
		return false, err
	}
	var version errgroup.Group
	version.Go(func() error {
		_, err := c.Version(ctx, cfg)
		return err
	})
	args := append([]string{"mcp", "list", "--json"}, flags(lockSettings(cfg, servers))...)
	out, err := c.command(cfg, args...).Output(ctx)
	// An old version explains any other failure, so it is reported first.
	if err := version.Wait(); err != nil {
		return false, err
	}
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	} else if err != nil {
		return false, startFailure(err.Error())
	}
	var listed []struct {
		Name    string `json:"name"`
		Enabled *bool  `json:"enabled"`
	}
	// The output holds the servers' secrets, so no error may quote it.
	if json.Unmarshal(out, &listed) != nil || listed == nil {
		return false, lockFailure("`codex mcp list --json` did not print a list. %s", supportedFix)
	}
	complete = true
	for _, server := range listed {
		if server.Enabled == nil || *server.Enabled {
			complete, servers[server.Name] = false, config.Server{}
		}
	}
	return complete, nil
}

const supportedFix = "Update ask-codex-mcp, or install a Codex from " + OldestVersion + " to " + NewestTested

// checkManaged refuses an administrator's config that would override the lock.
// Its sandbox_mode does not: our permission profile wins over that.
func checkManaged(managed config.Managed) error {
	for _, s := range append([]setting{{"default_permissions", ""}}, lock...) {
		value, set := managed.Setting(s.key)
		if set && fmt.Sprint(value) != strings.Trim(s.value, `"`) {
			return lockFailure("%s sets %s, and outranks the lock. Ask its administrator to remove that line", managed.File, s.key)
		}
	}
	return nil
}

// rejectedKey returns the setting or flag that stderr says Codex does not know.
func rejectedKey(stderr string) string {
	match := regexp.MustCompile("Unknown feature flag: (\\w+)|unknown configuration field `([\\w.-]+)` for -c|unexpected argument '([\\w-]+)").
		FindStringSubmatch(stderr)
	switch {
	case match == nil:
		return ""
	case match[1] != "":
		return off(match[1]).key
	}
	return match[2] + match[3]
}

// dropEconomies leaves out from now on the economies that stderr rejects, and
// reports whether there were any.
func (c *CLI) dropEconomies(stderr string) (dropped bool) {
	key := rejectedKey(stderr)
	for _, s := range economies {
		if strings.HasPrefix(s.key+".", key+".") {
			c.rejected.Store(s.key, true)
			dropped = true
		}
	}
	return dropped
}
