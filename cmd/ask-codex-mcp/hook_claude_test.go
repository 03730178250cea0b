package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

// manualBlock returns the first code block of a language in docs/reviews.md.
func manualBlock(t *testing.T, language string) string {
	_, block, _ := strings.Cut(ct.Page(t, "reviews.md"), "```"+language+"\n")
	block, _, _ = strings.Cut(block, "```")
	return block
}

func TestClaudeCodeStopHook(t *testing.T) {
	c := newClaudeCode(t, ct.Always(ct.Say(oneFinding)))
	c.Write(filepath.Join(c.Dir, ".claude", "settings.json"), manualBlock(t, "json"))

	// Claude is sent back once, and then stops although it has fixed nothing.
	ct.Contains(t, c.run(c.bin, "-p", "go", "--output-format", "json"), `"num_turns":2`)
	c.model.mu.Lock()
	ct.Contains(t, c.model.heard.String(), "Stop hook feedback", "It is old")
	c.model.mu.Unlock()
	ct.Lacks(t, c.typed("go on", "", ""), "It is old")
	assert.Equal(t, 1, len(c.Model.Requests()))

	c.Env = append(c.Env, "ASK_CODEX_TIMEOUT_MS=soon")
	events := c.run(c.bin, "-p", "go", "--output-format", "stream-json", "--verbose")
	ct.Contains(t, events, "the changes were not reviewed: ASK_CODEX_TIMEOUT_MS", `"num_turns":1`)
}

func TestClaudeCodeCritiquesAPlanInPlanMode(t *testing.T) {
	c := newClaudeCode(t, ct.Always(ct.Say("The plan misses a caller")))
	c.run(c.bin, "plugin", "marketplace", "add", ct.ModuleDir())
	c.run(c.bin, "plugin", "install", "ask-codex@ask-codex-mcp")
	heard := c.typed("/ask-codex:codex-plan the rollout order", "mcp__plugin_ask-codex_codex__ask-codex",
		`{"prompt":"Critique this plan"}`, "--permission-mode", "plan")
	ct.Contains(t, heard, "Plan mode is active", "may be empty: the rollout order", "The plan misses a caller")
}
