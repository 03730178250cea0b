package consult

import (
	"cmp"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// models is who answers a call, and how hard they think.
type models struct {
	primary schema.Model
	// fallback is empty if there is no retry.
	fallback schema.Model
	effort   schema.Effort
}

func (c *call) chooseModels(defaultEffort schema.Effort) models {
	m := models{primary: DefaultModel, fallback: DefaultFallbackModel, effort: defaultEffort}
	prefer := func(model schema.Model, effort schema.Effort) {
		m.primary, m.effort = cmp.Or(model, m.primary), cmp.Or(effort, m.effort)
	}
	// Another provider has other names for its models.
	if c.config.Provider != nil {
		m.primary, m.fallback = cmp.Or(c.config.Model, m.primary), NoFallback
	}
	prefer(c.options.Model, c.options.Effort)
	if c.settings.Defaults >= FromCodexConfig {
		prefer(c.config.Model, c.config.Effort)
	}
	if c.settings.Defaults >= FromThread {
		prefer(c.thread.Model, c.thread.Effort)
	}
	prefer(c.settings.Model, c.settings.Effort)
	if m.fallback = cmp.Or(c.options.FallbackModel, m.fallback); m.fallback == NoFallback || m.fallback == m.primary {
		m.fallback = ""
	}
	return m
}
