package consult

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/codex"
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

// adviseModel says, in an error for a refused model, which setting to change.
func (c *call) adviseModel(ctx context.Context, cli *codex.CLI, model schema.Model, err error) error {
	failure, ok := errors.AsType[*schema.Failure](err)
	if !ok || failure.Kind != schema.ModelRefused {
		return err
	}
	fix := "Set ASK_CODEX_MODEL, or pass `model`, to choose one that your account offers"
	switch model {
	case c.models.fallback:
		fix = "Set ASK_CODEX_FALLBACK_MODEL to a model that your account offers, or to none"
	case c.settings.Model:
		fix = "Choose another model or effort"
	}
	catalog, _ := cli.Catalog(ctx, c.config) // without it, the advice is only shorter
	if entry, _ := catalog.Lookup(model); entry.Upgrade.Successor != "" {
		fix += fmt.Sprintf("; Codex names %s as its successor", entry.Upgrade.Successor)
	}
	return schema.Failf(schema.ModelRefused, "%s at %s effort was refused: %s. %s", model, c.models.effort, strings.TrimSuffix(failure.Message, "."), fix)
}
