package consult

import (
	"cmp"
	"context"
	"errors"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/codex"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// advise gives a turn's failure the fix that depends on the plan.
func advise(ctx context.Context, client *codex.Client, p plan, turn codex.Turn, fallback bool, err error) error {
	failure, ok := errors.AsType[*schema.Failure](err)
	provider := p.config.Provider
	switch {
	case !ok:
		return err
	case failure.Kind == schema.Auth && provider != nil && !provider.NeedsLogin:
		return failure.WithFix("Check the key of the provider %s, in %s", provider.ID,
			cmp.Or(provider.EnvKey, p.config.UserFile()))
	case failure.Kind == schema.Auth:
		return failure.WithFix("%s", p.aboutUnusedKey(failure.Fix))
	case failure.Kind != schema.ModelRefused:
		return err
	}

	setting := schema.Textf("%s or %s", schema.FieldDefaultModel, schema.FieldModel)
	if names := p.settings.Names; names.Of(schema.FieldModel) == names.Of(schema.FieldDefaultModel) {
		setting = schema.Textf("%s", schema.FieldModel) // The caller has only one way to choose a model.
	}
	refused := failure.WithFix("Set %s to a model that your account offers, or choose another effort", setting)
	if fallback {
		refused = failure.WithFix("Set %s to a model that your account offers, or to none", schema.FieldFallbackModel)
	} else if p.settings.Model != "" {
		refused = failure.WithFix("Choose another model or effort")
	}
	refused.Cause = schema.Textf("%s at %s effort was refused: %s", turn.Model, turn.Effort, failure.Cause)
	if provider != nil {
		return refused.WithFix("%s, and check the provider's base_url", refused.Fix)
	}
	catalog, _ := client.Catalog(ctx, p.config) // Without it, the advice is only shorter.
	if entry, _ := catalog.Lookup(turn.Model); entry.Upgrade.Successor != "" {
		return refused.WithFix("%s; Codex names %s as its successor", refused.Fix, entry.Upgrade.Successor)
	}
	return refused
}

// aboutUnusedKey adds to the fix for a login that Codex ignores OPENAI_API_KEY, if the user has set that.
func (p plan) aboutUnusedKey(fix schema.Text) schema.Text {
	if p.config.Env.Get("OPENAI_API_KEY") == "" {
		return fix
	}
	return schema.Textf("%s (Codex does not use OPENAI_API_KEY)", fix)
}
