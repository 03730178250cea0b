package schema

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/invopop/jsonschema"
)

// Model is a model's name, such as gpt-5.6-sol. Empty means unset.
type Model string

// Validate refuses what cannot be a model's name, or could pass for a flag.
func (m Model) Validate() error {
	odd := func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) }
	if len(m) > 256 || strings.HasPrefix(string(m), "-") || strings.ContainsFunc(string(m), odd) {
		return fmt.Errorf("%.80q is not a model name; use one such as gpt-5.6-sol", string(m))
	}
	return nil
}

// Effort is how hard the model thinks. Empty means unset.
type Effort string

// The efforts, from least to most.
const (
	Minimal      Effort = "minimal"
	LowEffort    Effort = "low"
	MediumEffort Effort = "medium"
	HighEffort   Effort = "high"
	XHigh        Effort = "xhigh"
	Max          Effort = "max"
	Ultra        Effort = "ultra"
)

// Efforts lists every [Effort], from least to most.
var Efforts = []Effort{Minimal, LowEffort, MediumEffort, HighEffort, XHigh, Max, Ultra}

// Validate names the valid efforts if e is not one of them.
func (e Effort) Validate() error { return checkEnum(e, Efforts) }

// JSONSchema lists the valid efforts.
func (Effort) JSONSchema() *jsonschema.Schema { return Enum(Efforts...) }

// WebSearch says whether Codex may search the web. Empty means [NoSearch].
type WebSearch string

// The web search modes.
const (
	NoSearch     WebSearch = "disabled"
	CachedSearch WebSearch = "cached"
	LiveSearch   WebSearch = "live"
)

// WebSearches lists every [WebSearch] mode.
var WebSearches = []WebSearch{NoSearch, CachedSearch, LiveSearch}

// Validate names the valid modes if w is not one of them.
func (w WebSearch) Validate() error { return checkEnum(w, WebSearches) }

// JSONSchema lists the valid modes.
func (WebSearch) JSONSchema() *jsonschema.Schema { return Enum(WebSearches...) }
