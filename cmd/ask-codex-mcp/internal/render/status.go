package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Ping renders a ping's checks, as text that reads well plain or as Markdown.
func Ping(r schema.PingResponse) string {
	var b strings.Builder
	if !r.Ready {
		b.WriteString("Not ready: a check failed, so Codex cannot be consulted.\n\n")
	}
	fmt.Fprintf(&b, "%s (ask-codex-mcp %s)\n", r.Message, r.Version)
	for _, c := range r.Checks {
		fmt.Fprintf(&b, "\n- [%s] %s: %s", c.Status, c.Name, c.Detail)
		if c.Fix != "" {
			fmt.Fprintf(&b, "\n  Fix: %s", c.Fix)
		}
	}
	return b.String()
}

// Stats renders the usage totals as Markdown.
func Stats(s schema.UsageStats) string {
	var b strings.Builder
	fmt.Fprintf(&b,
		"Since this server started: %d calls answered, %d of them by the fallback model, and %d failed.\n\n",
		s.TotalCalls, s.FallbackCount, s.FailedCalls)
	b.WriteString("| | Calls | Input | Cached | Output | Thinking | ms | Fell back |\n")
	b.WriteString("|---|---|---|---|---|---|---|---|\n")
	row := func(name string, t schema.Totals) {
		fmt.Fprintf(&b, "| %s | %d | %d | %d | %d | %d | %d | %d |\n",
			strings.ReplaceAll(name, "|", `\|`), t.Calls,
			t.InputTokens, t.CachedTokens, t.OutputTokens, t.ThinkingTokens, t.DurationMs, t.FellBack)
	}
	row("Total ("+schema.Provider+")", s.ByProvider[schema.Provider])
	for _, group := range []map[string]schema.Totals{s.ByModel, s.BySession} {
		for _, name := range slices.Sorted(maps.Keys(group)) {
			row(code(name), group[name])
		}
	}
	return b.String()
}
