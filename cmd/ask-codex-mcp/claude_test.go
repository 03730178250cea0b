package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

// assistant is a scripted model for Claude Code. It makes one tool call, then stops.
type assistant struct {
	mu         sync.Mutex
	tool, args string
	// heard is all that the model was sent.
	heard strings.Builder
	// resumed is closed once the model has been sent a tool's result.
	resumed   chan struct{}
	hadResult bool
}

func (a *assistant) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/v1/messages" {
		http.NotFound(w, r)
		return
	}
	var request struct{ Messages, System json.RawMessage }
	body, _ := io.ReadAll(r.Body)
	_ = json.Unmarshal(body, &request)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.heard.Write(request.Messages)
	a.heard.Write(request.System)

	hasResult := strings.Contains(string(request.Messages), "tool_result")
	if hasResult && !a.hadResult {
		a.hadResult = true
		close(a.resumed)
	}

	block, delta, stop := `{"type":"text","text":""}`, `{"type":"text_delta","text":"done"}`, "end_turn"
	if strings.Contains(string(body), `"name":"`+a.tool+`"`) && !hasResult {
		block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_1","name":%q,"input":{}}`, a.tool)
		delta, stop = `{"type":"input_json_delta","partial_json":`+ct.JSON(a.args)+`}`, "tool_use"
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range [][2]string{
		{"message_start", `,"message":{"id":"msg_1","type":"message","role":"assistant","model":"scripted",` +
			`"content":[],"usage":{"input_tokens":1,"output_tokens":1}}`},
		{"content_block_start", `,"index":0,"content_block":` + block},
		{"content_block_delta", `,"index":0,"delta":` + delta},
		{"content_block_stop", `,"index":0`},
		{"message_delta", `,"delta":{"stop_reason":"` + stop + `"},"usage":{"output_tokens":1}`},
		{"message_stop", ""},
	} {
		_, _ = fmt.Fprintf(w, "event: %[1]s\ndata: {\"type\":%[1]q%s}\n\n", event[0], event[1])
	}
}

// claudeCode is the real Claude Code, in the rig's account.
type claudeCode struct {
	rig
	bin   string
	model *assistant
}

// newClaudeCode gives Codex a scripted model. Asked for an edit, that answers only
// once Claude Code has stopped waiting, and has moved the call to the background.
func newClaudeCode(t *testing.T, script ct.Script) claudeCode {
	model := &assistant{resumed: make(chan struct{})}
	r := newRig(t, func(request ct.Request) ct.Reply {
		if strings.Contains(string(request.Schema), "oldCode") {
			select {
			case <-model.resumed:
			case <-request.Context.Done():
			}
		}
		return script(request)
	})
	server := httptest.NewServer(model)
	t.Cleanup(server.Close)
	r.Env = append(r.Env, "CLAUDE_CONFIG_DIR="+r.Dir+"/.claude", "ANTHROPIC_BASE_URL="+server.URL,
		"ANTHROPIC_API_KEY=made-up", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "ENABLE_TOOL_SEARCH=false")
	r.withChange()
	return claudeCode{r, ct.Tool(t, "clients/node_modules/@anthropic-ai/claude-code-*/claude"), model}
}

// typed runs a prompt to which the model replies with a tool call, and returns what the model was sent.
func (c claudeCode) typed(prompt, tool, args string, flags ...string) string {
	c.model.mu.Lock()
	c.model.tool, c.model.args = tool, args
	c.model.heard.Reset()
	c.model.mu.Unlock()
	c.run(c.bin, append([]string{"-p", prompt}, flags...)...)
	c.model.mu.Lock()
	defer c.model.mu.Unlock()
	return c.model.heard.String()
}

func TestClaudeCodeCallsTheServer(t *testing.T) {
	c := newClaudeCode(t, parrot)
	c.run(c.bin, "mcp", "add", "codex", "--", "ask-codex-mcp")
	ask := func(prompt string) string {
		return c.typed("go", "mcp__codex__ask-codex", `{"prompt":`+prompt+`}`, "--allowedTools", "mcp__codex")
	}
	heard := ask(read("a.txt"))
	ct.Contains(t, heard, "tool_result", `1|old`, "inputTokens", "second opinion from OpenAI Codex")

	heard = c.typed("/mcp__codex__codex-review the retry logic", "mcp__codex__ask-codex-review",
		`{"focus":`+say(oneFinding)+`}`, "--allowedTools", "mcp__codex")
	ct.Contains(t, heard, "Get a code review from Codex", "the retry logic", "use all of them", "needs_attention")

	long := strings.Repeat("0123456789", 12_000) + "the end"
	ct.Contains(t, ask(say(long)), `\"response\":\"`+long)
}

func TestClaudeCodeIsToldThatItEscapedABackgroundedEdit(t *testing.T) {
	c := newClaudeCode(t, parrot)
	c.Env = append(c.Env, "CLAUDE_AUTO_BACKGROUND_TASKS=1", "CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS=1000")
	c.run(c.bin, "mcp", "add", "codex", "--", "ask-codex-mcp")
	edit := strings.Replace(oneEdit, `"newCode":"new"`, `"newCode":"a < b"`, 1)
	heard := c.typed("go", "mcp__codex__ask-codex-edit", `{"prompt":`+say(edit)+`}`, "--allowedTools", "mcp__codex")
	ct.Contains(t, heard, "a &lt; b", "If you see XML entities here: &lt; &gt; &amp;")
}

func TestClaudeCodePlugin(t *testing.T) {
	c := newClaudeCode(t, parrot)
	for _, dir := range []string{ct.ModuleDir(), ct.ModuleDir() + "/prompts/plugin"} {
		ct.Contains(t, c.run(c.bin, "plugin", "validate", dir), "Validation passed")
	}
	c.run(c.bin, "plugin", "marketplace", "add", ct.ModuleDir())
	c.run(c.bin, "plugin", "install", "ask-codex@ask-codex-mcp")
	// The command itself allows the tool, under either of its names.
	challenge := func(tool string) {
		heard := c.typed("/ask-codex:codex-challenge the retry logic, twice", tool,
			`{"adversarial":true,"focus":`+say(oneFinding)+`}`)
		ct.Contains(t, heard, "which may be empty: the retry logic, twice", "needs_attention")
	}
	challenge("mcp__plugin_ask-codex_codex__ask-codex-review")
	c.run(c.bin, "mcp", "add", "codex", "--", "ask-codex-mcp")
	challenge("mcp__codex__ask-codex-review")
}
