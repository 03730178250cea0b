package config

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/joho/godotenv"
)

const redacted = "[redacted]"

// The files in Codex's home that hold keys.
const (
	loginFile     = "auth.json"
	variablesFile = ".env"
	mcpLoginsFile = ".credentials.json"
)

func (c *Config) keyFiles() []string {
	home := c.Env.CodexHome()
	return []string{filepath.Join(home, loginFile), filepath.Join(home, variablesFile), filepath.Join(home, mcpLoginsFile)}
}

// Variable returns a variable as Codex sees it: the .env in its home can set
// any but its own.
func (c *Config) Variable(name string) string {
	if strings.HasPrefix(name, "CODEX_") {
		return c.Env.Get(name)
	}
	fromFile, _ := godotenv.Read(filepath.Join(c.Env.CodexHome(), variablesFile)) // usually absent
	return cmp.Or(fromFile[name], c.Env.Get(name))
}

// Secrets are the keys and tokens that Codex can use, longest first.
type Secrets []string

// Secrets collects the keys in the environment, the config and the login file.
func (c *Config) Secrets() Secrets {
	var login struct {
		Key    string `json:"OPENAI_API_KEY"`
		Tokens struct {
			ID      string `json:"id_token"`
			Access  string `json:"access_token"`
			Refresh string `json:"refresh_token"`
		} `json:"tokens"`
	}
	data, _ := os.ReadFile(filepath.Join(c.Env.CodexHome(), loginFile))
	_ = json.Unmarshal(data, &login) // a login that cannot be read is Codex's to report
	secrets := Secrets{
		login.Key, login.Tokens.ID, login.Tokens.Access, login.Tokens.Refresh,
		c.Env.Get("CODEX_API_KEY"), c.Variable("OPENAI_API_KEY"), c.Env.Get("CODEX_ACCESS_TOKEN"),
	}
	for _, l := range c.layers {
		for _, p := range l.Providers {
			secrets = append(secrets, p.BearerToken)
			if p.EnvKey != "" {
				secrets = append(secrets, c.Env.Get(p.EnvKey), c.Variable(p.EnvKey))
			}
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return secrets
}

// RedactAnswer hides the secrets in a model's answer. It spares short ones,
// which are placeholders such as "ollama" and may be words of the answer.
func (s Secrets) RedactAnswer(text string) string { return s.redact(text, 16) }

var keyShaped = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bsk-[\w*-]{8,}|\beyJ[\w-]+\.[\w-]+\.[\w-]*|(?i:\bbearer +[\w.~+/=-]{16,})|(?i:(key|token|secret)=)[^&\s]+`)
})

// RedactMessage hides the secrets, and whatever looks like one, in a message.
func (s Secrets) RedactMessage(text string) string {
	return keyShaped().ReplaceAllString(s.redact(text, 8), redacted)
}

func (s Secrets) redact(text string, shortest int) string {
	for _, secret := range s {
		if len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, redacted)
		}
	}
	return text
}
