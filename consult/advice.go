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

// advise adds to a run's error the fix that depends on the call's settings.
func (c *call) advise(ctx context.Context, cli *codex.CLI, model schema.Model, err error) error {
	failure, ok := errors.AsType[*schema.Failure](err)
	switch provider := c.config.Provider; {
	case !ok:
	case failure.Kind == schema.ModelRefused:
		return schema.Failf(schema.ModelRefused, "%s at %s effort was refused: %s. %s",
			model, c.models.effort, strings.TrimSuffix(failure.Cause.String(), "."), c.modelFix(ctx, cli, model))
	case failure.Kind == schema.Auth && provider != nil && !provider.NeedsLogin:
		fix := fmt.Sprintf("Check the key of the provider %s, in %s", provider.ID, cmp.Or(provider.EnvKey, c.config.UserFile()))
		return failure.WithFix("%s", fix)
	}
	return err
}

func (c *call) modelFix(ctx context.Context, cli *codex.CLI, model schema.Model) string {
	fix := "Set ASK_CODEX_MODEL, or pass `model`, to choose one that your account offers"
	switch model {
	case c.models.fallback:
		fix = "Set ASK_CODEX_FALLBACK_MODEL to a model that your account offers, or to none"
	case c.settings.Model:
		fix = "Choose another model or effort"
	}
	if c.config.Provider != nil {
		return fix + ", and check the provider's base_url"
	}
	catalog, _ := cli.Catalog(ctx, c.config) // without it, the advice is only shorter
	if entry, _ := catalog.Lookup(model); entry.Upgrade.Successor != "" {
		fix += fmt.Sprintf("; Codex names %s as its successor", entry.Upgrade.Successor)
	}
	return fix
}
