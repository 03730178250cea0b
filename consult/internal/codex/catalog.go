package codex

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Catalog lists the models that a build of Codex knows.
type Catalog []CatalogModel

// CatalogModel is an entry of a [Catalog].
type CatalogModel struct {
	Name    schema.Model `json:"slug"`
	Upgrade struct {
		Successor schema.Model `json:"model"`
	} `json:"upgrade"`
	Levels []Level `json:"supported_reasoning_levels"`
}

// Level is an effort that a model supports.
type Level struct {
	Effort schema.Effort `json:"effort"`
}

// Lookup finds a model by name.
func (c Catalog) Lookup(name schema.Model) (CatalogModel, bool) {
	if i := slices.IndexFunc(c, func(m CatalogModel) bool { return m.Name == name }); i >= 0 {
		return c[i], true
	}
	return CatalogModel{}, false
}

// Catalog returns the catalog built into Codex, which needs no network.
func (c *CLI) Catalog(ctx context.Context, cfg *config.Config) (Catalog, error) {
	return c.catalog.get(ctx, func() (Catalog, error) {
		out, err := c.command(cfg, "debug", "models", "--bundled").Output(ctx)
		if err != nil {
			return nil, errors.New(brief(withoutNoise(err.Error())))
		}
		var listing struct {
			Models Catalog `json:"models"`
		}
		err = json.Unmarshal(out, &listing)
		return listing.Models, err
	})
}
