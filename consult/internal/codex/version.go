package codex

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// The range of Codex versions on which the lock is tested. An older Codex
// could ignore a part of the lock without a word, so it is refused.
const (
	OldestVersion = "0.153.0"
	NewestTested  = "0.177.4"
)

// UpdateFix says how to get a newer Codex.
const UpdateFix = "Update Codex, for example with `npm install -g @openai/codex@latest`"

// Version returns Codex's version, or an error if it is older than [OldestVersion].
func (c *CLI) Version(ctx context.Context, cfg *config.Config) (string, error) {
	return c.version.get(ctx, func() (string, error) {
		version := c.packagedVersion()
		if version == "" {
			var err error
			if version, err = c.askVersion(ctx, cfg); err != nil {
				return "", err
			}
		}
		if compareVersions(version, OldestVersion) < 0 {
			return "", schema.Failf(schema.CodexFailed,
				"Codex %s is too old to be locked to read-only; the oldest supported is %s. %s", version, OldestVersion, UpdateFix)
		}
		return version, nil
	})
}

// packagedVersion reads the manifest that is installed with the binary, which saves a process.
func (c *CLI) packagedVersion() string {
	var manifest struct {
		Version    string `json:"version"`
		Entrypoint string `json:"entrypoint"`
	}
	data, _ := os.ReadFile(c.packaged("codex-package.json"))
	if json.Unmarshal(data, &manifest) != nil || c.packaged(manifest.Entrypoint) != c.Path {
		return ""
	}
	return manifest.Version
}

func (c *CLI) askVersion(ctx context.Context, cfg *config.Config) (string, error) {
	out, err := c.command(cfg, "--version").Output(ctx)
	if ctx.Err() != nil {
		return "", err
	} else if err != nil {
		return "", schema.Failf(schema.CodexMissing, "%s does not run: %s. %s", c.Path, brief(err.Error()), installFix)
	}
	_, version, _ := strings.Cut(string(out), "codex-cli ")
	if version, _, _ = strings.Cut(version, "\n"); len(versionNumbers(version)) < 3 {
		return "", schema.Failf(schema.CodexMissing, "%s is not the Codex CLI: its version is %.80q. %s", c.Path, out, installFix)
	}
	return strings.TrimSpace(version), nil
}

// Untested reports whether version is newer than [NewestTested].
func Untested(version string) bool { return compareVersions(version, NewestTested) > 0 }

func compareVersions(a, b string) int { return slices.Compare(versionNumbers(a), versionNumbers(b)) }

// versionNumbers returns the first three numbers in a version.
func versionNumbers(version string) []int {
	var numbers []int
	for digits := range strings.FieldsFuncSeq(version, func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.Atoi(digits)
		numbers = append(numbers, n)
	}
	return numbers[:min(3, len(numbers))]
}
