package main

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/servetest"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

func TestMCPServerMatchesTheOriginal(t *testing.T) {
	r := newRig(t, parrot, "TALON_CODEX_SANDBOX=read-only")
	r.Configure("model = 'gpt-5.6-luna'\nmodel_reasoning_effort = 'low'")
	start := func(bin string) *servetest.Session {
		cmd := r.command("sh", "-c",
			`exec "$TALON_CODEX_BIN" mcp-server -c approval_policy="never" -c sandbox_mode="$TALON_CODEX_SANDBOX"`)
		cmd.Env = append(cmd.Env, "TALON_CODEX_BIN="+bin)
		return servetest.Connect(t, &mcp.CommandTransport{Command: cmd}, servetest.Handshake)
	}
	original, ours := start(ct.Native(t, ct.OldestCodex)), start("ask-codex-mcp")

	var missing []string
	for name, tool := range original.Tools {
		properties := func(tool *mcp.Tool) []string {
			return append(servetest.Properties(tool.InputSchema), servetest.Properties(tool.OutputSchema)...)
		}
		for _, property := range properties(tool) {
			if !slices.Contains(properties(ours.Tools[name]), property) {
				missing = append(missing, property)
			}
		}
	}
	slices.Sort(missing)
	assert.Equal(t, "compact-prompt conversationId", strings.Join(missing, " "), "what is left out on purpose")

	var thread string
	for _, s := range []*servetest.Session{original, ours} {
		first := s.Call("codex", `{"prompt":"say one","sandbox":"read-only","approval-policy":"never",
"config":{"model_reasoning_effort":"high"}}`)
		assert.Equal(t, "one", first.Field("content"), "content")
		reply := s.Call("codex-reply", `{"prompt":"say two","threadId":%q}`, first.Field("threadId"))
		assert.Equal(t, "two", reply.Field("content"))
		assert.Equal(t, first.Field("threadId"), reply.Field("threadId"))
		assert.Equal(t, "gpt-5.6-luna", r.lastChoice().Model)
		assert.Equal(t, "high", r.lastChoice().Effort)
		thread = cmp.Or(thread, first.Field("threadId"))
	}
	assert.NoError(t, original.Close())
	inherited := ours.Call("codex-reply", `{"prompt":"say three","threadId":%q}`, thread)
	assert.Equal(t, "three", inherited.Field("content"), "a thread that the original began")
}

func TestMCPServerKeepsAThreadsSettingsAfterARestart(t *testing.T) {
	r := newRig(t, parrot)
	dir := filepath.Dir(r.Write("sub/x", ""))
	first := r.serve("mcp-server", "-c", `model="gpt-5.6-luna"`, "--config", "model_reasoning_effort='xhigh'")
	first.Client.AddRoots(&mcp.Root{URI: "file:///usr"})
	id := first.Call("codex", `{"prompt":"q","cwd":"sub",
"base-instructions":"You are a parrot.","developer-instructions":"Squawk."}`).Field("threadId")
	for _, args := range []string{`"sandbox":"workspace-write"`, `"config":{"sandbox_mode":"danger-full-access"}`} {
		refusal := first.Refused("codex", `{"prompt":"q",%s}`, args)
		ct.Contains(t, refusal, "invalid_input", "is refused", "Set it to read-only")
	}
	ct.Contains(t, first.Refused("codex", `{"prompt":"q","config":{"notify":["x"]}}`), "sandbox_mode, approval_policy")
	assert.NoError(t, first.Close())

	reply := r.serve("mcp-server", "-c", "model=gpt-5.6-terra").Call("codex-reply", `{"prompt":"q","threadId":%q}`, id)
	assert.Equal(t, choice{"gpt-5.6-luna", "xhigh", ct.Key}, r.lastChoice())
	assert.Equal(t, dir, reply.Field("cwd"))
	ct.Contains(t, r.Model.Last().Body, "You are a parrot.", "Squawk.")
	ct.Lacks(t, r.Model.Last().Body, "You are Codex")
}
