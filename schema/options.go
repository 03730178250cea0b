package schema

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/invopop/jsonschema"
)

// Model is a model's name, such as gpt-6.2-sol. Empty means unset.
type Model string

// Validate refuses what cannot be a model's name, or could pass for a flag.
func (m Model) Validate() error {
	odd := func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) }
	if len(m) > 256 || strings.HasPrefix(string(m), "-") || strings.ContainsFunc(string(m), odd) {
		return fmt.Errorf("%.80q is not a model name; use one such as gpt-6.2-sol", string(m))
	}
	return nil
}

// Effort is how hard the model thinks. Empty means unset.
type Effort string

// The usual efforts, from least to most.
const (
	Minimal      Effort = "minimal"
	LowEffort    Effort = "low"
	MediumEffort Effort = "medium"
	HighEffort   Effort = "high"
	XHigh        Effort = "xhigh"
	Max          Effort = "max"
	Ultra        Effort = "ultra"
)

// Efforts lists the usual efforts, from least to most. A model may have others.
var Efforts = []Effort{Minimal, LowEffort, MediumEffort, HighEffort, XHigh, Max, Ultra}

// Validate accepts any plain word, since each model has its own efforts.
func (e Effort) Validate() error {
	odd := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
	}
	if len(e) > 32 || strings.HasPrefix(string(e), "-") || strings.ContainsFunc(string(e), odd) {
		return fmt.Errorf("%.80q is not an effort; use a word such as low, medium, high or xhigh", string(e))
	}
	return nil
}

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
