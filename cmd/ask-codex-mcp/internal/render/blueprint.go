package render

import (
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/agents"
)

// Blueprint renders a new agent's configuration as Markdown.
func Blueprint(b agents.Blueprint) string {
	var d document
	d.add("Add this to `.mcp.json`:\n\n%s", fence("json", b.MCPJSON))
	d.add("Or add this to the file that `ask-codex-mcp agents FILE` serves:\n\n%s", fence("toml", b.TOML))
	d.add("Its tools: %s.", strings.Join(b.Tools, ", "))
	d = append(d, b.Notes...)
	if len(b.Unset) > 0 {
		d.add("Options not yet set: %s.", strings.Join(b.Unset, ", "))
	}
	return d.String()
}
