package settings

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Overrides are the keys of Codex's config that our `mcp-server` command takes.
// Only the model and the effort have any effect.
type Overrides struct {
	Sandbox  string        `json:"sandbox_mode,omitempty" jsonschema_description:"Only read-only."`
	Approval string        `json:"approval_policy,omitempty"`
	Model    schema.Model  `json:"model,omitempty"`
	Effort   schema.Effort `json:"model_reasoning_effort,omitempty" jsonschema_description:"Such as low, medium, high or xhigh."`
}

// ParseOverrides reads key=value pairs as Codex's -c does: a value is a TOML
// string, or else plain text.
func ParseOverrides(pairs []string) (o Overrides, err error) {
	fields := map[string]*string{
		"sandbox_mode": &o.Sandbox, "approval_policy": &o.Approval,
		"model": (*string)(&o.Model), "model_reasoning_effort": (*string)(&o.Effort),
	}
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		field := fields[strings.TrimSpace(key)]
		if !ok || field == nil {
			return o, fmt.Errorf("-c %.80s: write key=value, "+
				"where key is sandbox_mode, approval_policy, model or model_reasoning_effort. "+
				"Put other settings in Codex's config.toml", key)
		}
		quoted := struct{ V string }{strings.TrimSpace(value)}
		_ = toml.Unmarshal([]byte("V="+value), &quoted) // On failure, the plain text stands.
		*field = quoted.V
		if err := o.Check(); err != nil {
			return o, fmt.Errorf("-c %w", err)
		}
	}
	return o, nil
}

// Check refuses a write mode and any bad value.
func (o Overrides) Check() error {
	const advice = "For changes, the ask-codex-edit tool of plain `ask-codex-mcp` returns a checked patch"
	return cmp.Or(
		Named("sandbox_mode", CheckSandbox(o.Sandbox, advice)),
		Named("approval_policy", CheckApproval(o.Approval)),
		Named("model", o.Model.Validate()),
		Named("model_reasoning_effort", o.Effort.Validate()),
	)
}
