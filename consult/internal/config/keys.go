package config

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joho/godotenv"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/login"
)

// variablesFile, in Codex's home, sets variables for Codex.
const variablesFile = ".env"

// LoginFile returns the path of the file in which Codex keeps its login.
func (c *Config) LoginFile() string { return filepath.Join(c.Env.CodexHome(), login.FileName) }

// Variable returns a variable as Codex sees it: the .env in its home can set any but its own.
func (c *Config) Variable(name string) string {
	if strings.HasPrefix(name, "CODEX_") {
		return c.Env.Get(name)
	}
	fromFile, _ := godotenv.Read(filepath.Join(c.Env.CodexHome(), variablesFile)) // It is usually absent.
	return cmp.Or(fromFile[name], c.Env.Get(name))
}

// Keys collects Codex's keys from the environment, the config and the login file, and adds more to them.
func (c *Config) Keys(more ...string) access.Keys {
	stored, _ := login.Read(c.LoginFile()) // A login that cannot be read is Codex's to report.
	given := []string{
		stored.APIKey, stored.IDToken, stored.AccessToken, stored.RefreshToken,
		c.Env.Get("CODEX_API_KEY"), c.Variable("OPENAI_API_KEY"), c.Env.Get("CODEX_ACCESS_TOKEN"), c.replacedKey,
	}
	given = append(given, more...)
	for _, f := range slices.Concat(c.user, c.administrator) {
		for _, provider := range f.Providers {
			given = append(given, provider.BearerToken)
			if provider.EnvKey != "" {
				given = append(given, c.Env.Get(provider.EnvKey), c.Variable(provider.EnvKey))
			}
		}
	}
	// A key from a secret store often ends with a line break. It must be masked without that, and masking must never
	// join two lines.
	var keys access.Keys
	for line := range strings.Lines(strings.Join(given, "\n")) {
		keys = append(keys, strings.TrimSpace(line))
	}
	slices.SortFunc(keys, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return keys
}
