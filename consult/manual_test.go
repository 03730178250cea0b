package consult_test

import (
	"fmt"
	"testing"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/attach"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/change"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/codex"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/edits"
)

func TestManualStatesTheLimits(t *testing.T) {
	kib := func(bytes int) string { return fmt.Sprint(bytes>>10, " KiB") }
	mib := func(bytes int) string { return fmt.Sprint(bytes>>20, " MiB") }
	ct.Contains(t, ct.Page(t, "settings.md"),
		codex.OldestVersion+" to "+codex.NewestTested,
		"instructions | "+ct.Thousands(consult.MaxPromptChars), "an answer | "+mib(codex.MaxLineBytes),
		"`files` | "+ct.Thousands(attach.MaxFiles), "line numbers | "+kib(attach.MaxTotalBytes), "a range | "+mib(attach.MaxFileBytes),
		"one answer | "+ct.Thousands(edits.MaxEdits), "new text | "+mib(edits.MaxFileBytes), "unique | "+mib(edits.MaxContextBytes),
		"request | "+kib(change.MaxPartBytes), "reviewed file | "+mib(change.MaxFileBytes),
		"whole diff | "+mib(change.MaxDiffBytes), "reviewed files | "+mib(change.MaxHeldBytes))
}
