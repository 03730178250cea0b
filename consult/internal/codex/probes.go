package codex

import (
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// ProbeTimeout limits a command of Codex's that involves no model.
const ProbeTimeout = 20 * time.Second

// SandboxFix says how to let Codex's sandbox start.
func SandboxFix() string {
	if runtime.GOOS != "linux" {
		return "Run `codex` once in a terminal to set up its sandbox, and do not start this server inside another sandbox"
	}
	return "Allow unprivileged user namespaces. On Ubuntu 24.04, run `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0` " +
		"or give bwrap an AppArmor profile; in a container, use a seccomp profile that permits them"
}

// Sandbox runs a command that does nothing in Codex's sandbox. Where that
// cannot start, a turn still succeeds, and its events do not show it.
func (c *CLI) Sandbox(ctx context.Context, cfg *config.Config) error {
	ctx, cancel := context.WithTimeout(ctx, ProbeTimeout)
	defer cancel()
	nothing := []string{"--", "true"}
	if runtime.GOOS == "windows" {
		nothing = []string{"--", "cmd", "/c", "exit"}
	}
	args := slices.Concat([]string{"sandbox"}, flags(sandboxSettings(config.Reads{Everywhere: true})), nothing)
	if _, err := c.command(cfg, args...).Run(ctx); err != nil {
		return errors.New(brief(err.Error()))
	}
	return nil
}

// sandboxWorks is [CLI.Sandbox] until that has succeeded once.
func (c *CLI) sandboxWorks(ctx context.Context, cfg *config.Config) error {
	_, err := c.sandbox.get(ctx, func() (struct{}, error) { return struct{}{}, c.Sandbox(ctx, cfg) })
	return err
}

// LoginStatus returns how Codex is logged in. It knows nothing of a key in the
// environment, and does not ask the server whether the login still holds.
func (c *CLI) LoginStatus(ctx context.Context, cfg *config.Config) (string, error) {
	stderr, err := c.command(cfg, "login", "status").Run(ctx)
	switch {
	case err != nil:
		return "", errors.New(brief(err.Error()))
	case strings.Contains(stderr, "ChatGPT"):
		return "a ChatGPT login", nil
	}
	return "a stored login", nil // stderr would show a part of the key
}

// Catalog lists the models that a build of Codex knows.
type Catalog []CatalogModel

// CatalogModel is an entry of a [Catalog].
type CatalogModel struct {
	Name    schema.Model `json:"slug"`
	Upgrade struct {
		Successor schema.Model `json:"model"`
	} `json:"upgrade"`
	Levels []Level `json:"supported_reasoning_levels"`
}

// Level is an effort that a model supports.
type Level struct {
	Effort schema.Effort `json:"effort"`
}

// Lookup finds a model by name.
func (c Catalog) Lookup(name schema.Model) (CatalogModel, bool) {
	if i := slices.IndexFunc(c, func(m CatalogModel) bool { return m.Name == name }); i >= 0 {
		return c[i], true
	}
	return CatalogModel{}, false
}

// Catalog returns the catalog built into Codex, which needs no network.
func (c *CLI) Catalog(ctx context.Context, cfg *config.Config) (Catalog, error) {
	return c.catalog.get(ctx, func() (Catalog, error) {
		out, err := c.command(cfg, "debug", "models", "--bundled").Output(ctx)
		if err != nil {
			return nil, errors.New(brief(err.Error()))
		}
		var listing struct {
			Models Catalog `json:"models"`
		}
		err = json.Unmarshal(out, &listing)
		return listing.Models, err
	})
}
