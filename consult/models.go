package consult

import (
	"cmp"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/codex"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// models is who answers a call, and how hard they think. An empty model is left to Codex's catalog.
type models struct {
	primary, fallback schema.Model
	effort            schema.Effort
}

// chooseModels applies the sources of a model and an effort, weakest first.
func chooseModels(o Options, s Settings, cfg *config.Config, thread codex.Thread, defaultEffort schema.Effort) models {
	m := models{fallback: o.FallbackModel, effort: defaultEffort}
	prefer := func(model schema.Model, effort schema.Effort) {
		m.primary, m.effort = cmp.Or(model, m.primary), cmp.Or(effort, m.effort)
	}
	prefer(cfg.Model, cfg.Effort)
	prefer(o.Model, o.Effort)
	if s.Defaults >= FromCodexConfig {
		prefer(cfg.Model, cfg.Effort)
	}
	if s.Defaults >= FromThread {
		prefer(thread.Model, thread.Effort)
	}
	prefer(s.Model, s.Effort)
	if cfg.Managed.Model != "" {
		m.primary, m.fallback = cfg.Managed.Model, NoFallback
	}
	// Another provider has other names for its models.
	if cfg.Provider != nil {
		m.fallback = cmp.Or(m.fallback, NoFallback)
	}
	return m
}

// from returns m with the catalog's choice for each model that is empty, and with [NoFallback] where there is none.
func (m models) from(catalog codex.Catalog) models {
	m.primary = cmp.Or(m.primary, catalog.Default())
	if m.fallback = cmp.Or(m.fallback, catalog.Lighter(m.primary), NoFallback); m.fallback == m.primary {
		m.fallback = NoFallback
	}
	return m
}

// fallbackEffort returns m's effort, or the fallback's greatest if only the primary model goes that far.
func (m models) fallbackEffort(catalog codex.Catalog) schema.Effort {
	primary, _ := catalog.Lookup(m.primary)
	fallback, _ := catalog.Lookup(m.fallback)
	if primary.Supports(m.effort) && !fallback.Supports(m.effort) && len(fallback.Levels) > 0 {
		return fallback.Levels[len(fallback.Levels)-1].Effort
	}
	return m.effort
}
