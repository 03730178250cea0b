package config

import (
	"cmp"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const redacted = "[redacted]"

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
	data, _ := os.ReadFile(c.LoginFile())
	_ = json.Unmarshal(data, &login) // a login that cannot be read is Codex's to report
	secrets := Secrets{
		login.Key, login.Tokens.ID, login.Tokens.Access, login.Tokens.Refresh,
		c.Env.Get("CODEX_API_KEY"), c.Env.Get("OPENAI_API_KEY"), c.Env.Get("CODEX_ACCESS_TOKEN"),
	}
	for _, l := range c.layers {
		for _, p := range l.Providers {
			secrets = append(secrets, p.BearerToken)
			if p.EnvKey != "" {
				secrets = append(secrets, c.Env.Get(p.EnvKey))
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
