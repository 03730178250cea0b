package codex

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
)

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

// sandboxWorks is a cheaper [CLI.Sandbox] for every call, which remembers a success.
func (c *CLI) sandboxWorks(ctx context.Context, cfg *config.Config) error {
	_, err := c.sandbox.get(ctx, func() (struct{}, error) {
		if c.bwrapWorks(ctx, cfg) {
			return struct{}{}, nil
		}
		return struct{}{}, c.Sandbox(ctx, cfg)
	})
	return err
}

// bwrapWorks tries the namespaces of Codex's Linux sandbox without Codex, in a
// tenth of the time. Codex prefers a bwrap on PATH to its own; one that is not
// the system's could be the repository's, and is not run.
func (c *CLI) bwrapWorks(ctx context.Context, cfg *config.Config) bool {
	bwrap := programIn(filepath.SplitList(cfg.Env.Get("PATH")), "bwrap")
	if bwrap != "" && bwrap != "/usr/bin/bwrap" {
		return false
	}
	probe := c.command(cfg, strings.Fields("--ro-bind / / --dev /dev --unshare-user --unshare-pid --unshare-ipc --unshare-net -- /bin/true")...)
	probe.Path = cmp.Or(bwrap, c.packaged("codex-resources/bwrap"))
	_, err := probe.Run(ctx)
	return err == nil
}
