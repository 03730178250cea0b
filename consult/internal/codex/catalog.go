package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/login"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// catalogAge is the longest that a catalog is used before Codex is asked again.
const catalogAge = 5 * time.Minute

// tiers are the endings of the models' names, heaviest first.
var tiers = []string{"astra", "sol", "terra", "luna"}

// Catalog lists the models that an account can use, the one that Codex prefers first.
type Catalog []CatalogModel

// CatalogModel is an entry of a [Catalog].
type CatalogModel struct {
	Name       schema.Model `json:"slug"`
	Priority   int          `json:"priority"`
	Visibility string       `json:"visibility"`
	InAPI      bool         `json:"supported_in_api"`
	Upgrade    struct {
		Successor schema.Model `json:"model"`
	} `json:"upgrade"`
	// Levels go from the least effort to the most.
	Levels []Level `json:"supported_reasoning_levels"`
}

// Level is an effort that a model supports.
type Level struct {
	Effort schema.Effort `json:"effort"`
}

// Supports reports whether the model lists an effort.
func (m CatalogModel) Supports(effort schema.Effort) bool {
	return slices.Contains(m.Levels, Level{effort})
}

// Lookup finds a model by name.
func (c Catalog) Lookup(name schema.Model) (CatalogModel, bool) {
	if i := slices.IndexFunc(c, func(m CatalogModel) bool { return m.Name == name }); i >= 0 {
		return c[i], true
	}
	return CatalogModel{}, false
}

// Default returns the model that Codex uses when none is named, or "" if it lists none.
func (c Catalog) Default() schema.Model { return c.first("") }

// Lighter returns the best model of the next tier below a model's, or "" if there is none.
func (c Catalog) Lighter(than schema.Model) schema.Model {
	own := slices.IndexFunc(tiers, func(tier string) bool { return strings.HasSuffix(string(than), "-"+tier) })
	if own < 0 {
		return ""
	}
	var lighter schema.Model
	for _, tier := range tiers[own+1:] {
		lighter = cmp.Or(lighter, c.first("-"+tier))
	}
	return lighter
}

// first returns the first model that Codex offers its users whose name has this ending.
func (c Catalog) first(ending string) schema.Model {
	for _, m := range c {
		if m.Visibility == "list" && strings.HasSuffix(string(m.Name), ending) {
			return m.Name
		}
	}
	return ""
}

// Catalog returns the account's catalog. Codex gives the one that it was built with if it is offline.
func (c *Client) Catalog(ctx context.Context, cfg *config.Config) (Catalog, error) {
	b, err := c.ready(ctx, cfg)
	if err != nil {
		return nil, err
	}
	stored, _ := login.Read(cfg.LoginFile())
	usesKey := cfg.Variable(cfg.KeyVariable()) != "" || stored.APIKey != ""
	key := fmt.Sprint(time.Now().Truncate(catalogAge), stored.AccountID, usesKey)
	if info, err := os.Stat(cfg.UserFile()); err == nil {
		key += info.ModTime().String()
	}
	return b.catalog.get(ctx, key, func() (Catalog, error) {
		defer c.logStep("catalog", time.Now())
		out, err := probe(ctx, b.command(cfg, outsideProjects(), "debug", "models"))
		if err != nil {
			return nil, err
		}
		var listing struct {
			Models Catalog `json:"models"`
		}
		if err := json.Unmarshal(out, &listing); err != nil {
			return nil, schema.Failf(schema.CodexFailed, "`codex debug models` printed no catalog: %v", err).
				WithFix("Name a model with %s", schema.FieldDefaultModel)
		}
		models := slices.DeleteFunc(listing.Models, func(m CatalogModel) bool { return usesKey && !m.InAPI })
		slices.SortStableFunc(models, func(a, b CatalogModel) int { return cmp.Compare(a.Priority, b.Priority) })
		return models, nil
	})
}
