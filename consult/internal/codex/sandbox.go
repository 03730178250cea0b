package codex

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
)

// SandboxError says why Codex can run no command, and so read no file.
type SandboxError struct{ Cause, Fix string }

// Sandbox runs a command that does nothing, as a turn would. Where the sandbox
// cannot start, a turn still succeeds, and its events do not show it.
func (c *CLI) Sandbox(ctx context.Context, cfg *config.Config) *SandboxError {
	ctx, cancel := context.WithTimeout(ctx, ProbeTimeout)
	defer cancel()
	nothing := []string{"--", "true"}
	if runtime.GOOS == "windows" {
		nothing = []string{"--", "cmd", "/c", "exit"}
	}
	args := slices.Concat([]string{"sandbox"}, flags(profileSettings(cfg.Reads)), nothing)
	if _, err := c.command(cfg, args...).Run(ctx); err != nil {
		return &SandboxError{Cause: brief(withoutNoise(err.Error())), Fix: sandboxFix(err.Error(), cfg)}
	}
	return nil
}

func sandboxFix(cause string, cfg *config.Config) string {
	switch {
	case regexp.MustCompile(`namespace|[ug]id map|loopback`).MatchString(cause):
		return "Allow unprivileged user namespaces. On Ubuntu 24.04, run `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0` " +
			"or give bwrap an AppArmor profile; in a container, use a seccomp profile that permits them"
	case cfg.Reads.Custom:
		return "Check that Codex can enforce the permission profile in " + cfg.UserFile()
	case runtime.GOOS == "windows":
		return "Run `codex` once in a terminal and set up its elevated sandbox, which is the one that can hide your login from the model"
	case runtime.GOOS == "linux" && strings.Contains(cause, "bwrap"):
		return "Check that bwrap may create user namespaces; Ubuntu 24.04 forbids that with kernel.apparmor_restrict_unprivileged_userns"
	}
	return "Fix the other failures first, if any, and do not start this server inside another sandbox"
}

// sandboxWorks is a cheaper [CLI.Sandbox] for every call, which remembers its last success.
func (c *CLI) sandboxWorks(ctx context.Context, cfg *config.Config) *SandboxError {
	tried := fmt.Sprint(profileSettings(cfg.Reads))
	if cfg.Reads.Custom {
		tried += cfg.Dir // entries can be relative to it
	}
	if c.workingSandbox.Load() == tried {
		return nil
	}
	if cfg.Reads.Custom || !c.bwrapWorks(ctx, cfg) {
		if err := c.Sandbox(ctx, cfg); err != nil {
			return err
		}
	}
	c.workingSandbox.Store(tried)
	return nil
}

// bwrapWorks tries the namespaces of Codex's Linux sandbox without starting
// Codex. Codex prefers a bwrap on PATH to its own; one that is not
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
