package codex

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// The range of Codex versions on which the lock is tested. An older Codex
// could ignore a part of the lock without a word, so it is refused.
const (
	OldestVersion = "0.153.0"
	NewestTested  = "0.177.4"
)

const updateFix = "Update Codex, for example with `npm install -g @openai/codex@latest`"

// checkVersion returns Codex's version, or an error if it is older than [OldestVersion].
func (b *binary) checkVersion(ctx context.Context, cfg *config.Config) (string, error) {
	return b.version.get(ctx, "", func() (version string, err error) {
		if version = b.packagedVersion; version == "" {
			if version, err = b.askVersion(ctx, cfg); err != nil {
				return "", err
			}
		}
		if compareVersions(version, OldestVersion) < 0 {
			return "", schema.Failf(schema.CodexFailed,
				"Codex %s is too old to be kept read-only; the oldest supported is %s",
				version, OldestVersion).WithFix(updateFix)
		}
		return version, nil
	})
}

// packageDir returns the directory of the package that holds the binary at path.
func packageDir(path string) string { return filepath.Dir(filepath.Dir(paths.Resolve(path))) }

// packagedVersion reads the manifest that is installed with the binary at path. It returns "" if there is none.
func packagedVersion(path string) string {
	var manifest struct {
		Version    string `json:"version"`
		Entrypoint string `json:"entrypoint"`
	}
	data, _ := os.ReadFile(filepath.Join(packageDir(path), "codex-package.json"))
	if json.Unmarshal(data, &manifest) != nil ||
		filepath.Join(packageDir(path), manifest.Entrypoint) != paths.Resolve(path) {
		return ""
	}
	return manifest.Version
}

func (b *binary) askVersion(ctx context.Context, cfg *config.Config) (string, error) {
	out, err := probe(ctx, b.command(cfg, "", "--version"))
	if failure, ok := errors.AsType[*schema.Failure](err); ok {
		return "", notInstalled("%s does not run: %s", b.path, failure.Cause)
	} else if err != nil {
		return "", err
	}
	_, version, _ := strings.Cut(string(out), "codex-cli ")
	if version, _, _ = strings.Cut(version, "\n"); len(versionNumbers(version)) < 3 {
		return "", notInstalled("%s is not the Codex CLI: its version is %.80q", b.path, string(out))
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
