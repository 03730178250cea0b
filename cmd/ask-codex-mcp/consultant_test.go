package main

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/alecthomas/assert/v2"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/servetest"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

func TestCatalogues(t *testing.T) {
	t.Parallel()
	const common = " get-usage-stats ping"
	for name, c := range map[string]struct {
		args, env []string
		// tools are all the tools, and own those whose snapshots are in this server's folder.
		tools, own string
	}{
		"consultant": {
			tools: "ask-codex ask-codex-edit ask-codex-review continue_conversation" + common +
				" start_new_conversation",
		},
		"long-calls": {env: []string{"ASK_CODEX_WAIT_MS=1000"}, own: "wait-for-codex"},
		"agents": {
			args:  []string{"agents"},
			tools: "codex codex_reply create_codex_mcp" + common, own: "codex codex_reply create_codex_mcp",
		},
		"mcp-server": {args: []string{"mcp-server"}, tools: "codex codex-reply" + common, own: "codex codex-reply"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newRig(t, parrot, c.env...).serve(c.args...)
			if c.tools != "" {
				assert.Equal(t, c.tools, s.ToolNames(), "tools")
			}
			s.MatchSnapshots(name, strings.Fields(cmp.Or(c.own, c.tools))...)
			for name, tool := range s.Tools {
				assert.True(t, tool.Annotations.ReadOnlyHint, name+" is read-only")
			}
			if n := len(s.InitializeResult().Instructions); n == 0 || n > 4096 {
				t.Errorf("the instructions have %d characters; clients keep 4,096", n)
			}
		})
	}
}

func TestTextAndStructureAreEachComplete(t *testing.T) {
	r := newRig(t, parrot)
	r.withChange()
	s := r.serve()

	ask := s.Call("ask-codex", `{"prompt":"quota %s","sessionId":""}`, ct.DefaultModel)
	id := ask.Field("sessionId")
	assert.Equal(t, "echo: quota "+ct.DefaultModel, ask.Field("response"))
	ct.Contains(t, ask.Text, "**Warning:** "+ct.FallbackModel+" answered", "echo: quota",
		ct.FallbackModel+": 100 tokens in", r.Project)
	assert.HasSuffix(t, ask.Text, "[Thread ID: "+id+"]")

	edit := s.Call("ask-codex-edit", `{"prompt":%s}`, say(oneEdit))
	ct.Contains(t, edit.Text, "Renamed", "replace `a.txt:1`: Rename it", "```diff\n"+edit.Field("patch")+"```")
	ct.Lacks(t, edit.Text+edit.JSON, "Thread ID", "sessionId")

	review := s.Call("ask-codex-review", `{"focus":%s}`, say(oneFinding))
	ct.Contains(t, review.Text, "**Verdict: needs_attention**", "[high] It is old",
		"`a.txt:1`", "Because", "Reviewed `a.txt`")
	ct.Contains(t, review.JSON, `"endLine":1`, `"inDiff":true`, `"unverified":[]`)

	s.Refused("ask-codex", `{"prompt":"quota"}`)
	stats := s.Call("get-usage-stats", `null`)
	ct.Contains(t, stats.JSON, `"totalCalls":3`, `"totalInputTokens":300`, `"fallbackCount":1`, `"failedCalls":1`, id)
	ct.Contains(t, stats.Text, "| Total (codex) | 3 | 300 | 30 | 60 | 15 |", id)
	resource, err := s.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "usage://current-session"})
	assert.NoError(t, err)
	ct.Contains(t, resource.Contents[0].Text, `"totalCalls": 3`)
}

func TestANoteOnEscapingComesOnlyWithTheCharactersThatNeedIt(t *testing.T) {
	r := newRig(t, parrot)
	r.withChange()
	s := r.serve()
	for _, call := range []struct{ tool, argument, answer, plain, special string }{
		{"ask-codex", "prompt", "a or b", "or", "&&"},
		{"ask-codex-edit", "prompt", oneEdit, `"new"`, `"a < b"`},
		{"ask-codex-review", "focus", oneFinding, `"replacement":null`, `"replacement":"a > b"`},
	} {
		result := func(answer string) servetest.Result {
			return s.Call(call.tool, `{%q:%s}`, call.argument, say(answer))
		}
		assert.Equal(t, "", result(call.answer).Field("note"), call.tool)
		noted := result(strings.Replace(call.answer, call.plain, call.special, 1))
		ct.Contains(t, noted.Field("note"), "XML entities")
		ct.Lacks(t, noted.Text, "XML entities")
	}
}

func TestConversationSurvivesARestart(t *testing.T) {
	r := newRig(t, parrot)
	dir := filepath.Dir(r.Write("sub/x", ""))
	first := r.serve()
	id := first.Call("start_new_conversation", `{"prompt":"the walrus","working_directory":%q}`, dir).Field("thread_id")
	assert.NoError(t, first.Close())

	next := r.serve().Call("continue_conversation", `{"prompt":"and?","thread_id":%q}`, id)
	assert.Equal(t, id, next.Field("thread_id"))
	assert.Equal(t, dir, next.Field("cwd"))
	ct.Contains(t, next.JSON, `"inputTokens":100`)
	ct.Contains(t, r.Model.Last().Body, "the walrus")
}

func TestSloppyAndBadArguments(t *testing.T) {
	r := newRig(t, parrot)
	r.Write(filepath.Join(r.Dir, "p/a.txt"), "attached\n")
	s := r.serve()
	got := s.Call("ask-codex", `{"prompt":"q","cwd":"~/p","files":"[\"a.txt\"]","includeDirs":"",
"sessionId":null,"model":"","reasoningEffort":"","sandbox":"read-only"}`)
	assert.Equal(t, filepath.Join(r.Dir, "p"), got.Field("cwd"))
	assert.Equal(t, "", got.Field("sessionId"))
	ct.Contains(t, r.Model.Last().Prompt, "attached")

	for args, want := range map[string]string{
		`{"prompt":"q","sandbox":"workspace-write"}`: "ask-codex-edit",
		`{"prompt":"q","session_id":"new"}`:          "sessionId, model",
		`{"prompt":"q","sessionId":"--last"}`:        "not a thread id",
		`{}`:                                         "prompt is required",
	} {
		text := s.Refused("ask-codex", args)
		assert.HasPrefix(t, text, "invalid_input: ")
		ct.Contains(t, text, want)
	}
	ct.Contains(t, s.Refused("continue_conversation", `{"prompt":"q","thread_id":"new"}`), "not a thread id")
	assert.Equal(t, 1, len(r.Model.Requests()), "requests")
}

func TestCallsFollowTheClientsRoot(t *testing.T) {
	r := newRig(t, parrot)
	one, two := filepath.Dir(r.Write("one/sub/x", "")), filepath.Dir(r.Write("two/x", "the second\n"))
	for _, protocol := range []string{servetest.Handshake, servetest.Stateless} {
		s := servetest.Connect(t, &mcp.CommandTransport{Command: r.command("ask-codex-mcp")}, protocol)
		s.Client.AddRoots(&mcp.Root{URI: "file://" + filepath.Dir(one)})
		first := s.Call("ask-codex", `{"prompt":"q","cwd":"sub","sessionId":"new"}`)
		assert.Equal(t, one, first.Field("cwd"), "a relative cwd")
		s.Client.RemoveRoots("file://" + filepath.Dir(one))
		s.Client.AddRoots(&mcp.Root{URI: two})
		ct.Contains(t, s.Call("ask-codex", `{"prompt":%s}`, read("x")).Field("response"), "the second")
		resumed := s.Call("ask-codex", `{"prompt":"q","sessionId":%q}`, first.Field("sessionId"))
		assert.Equal(t, one, resumed.Field("cwd"), "a thread's cwd")
		ct.Contains(t, s.Call("get-usage-stats", `{}`).JSON, `"totalCalls":3`)
	}
}

func TestProgressSaysWhatCodexDoes(t *testing.T) {
	r := newRig(t, parrot)
	r.Write("a.txt", "text\n")
	p := r.start("{}")
	p.Send(servetest.CallLine(1, "ask-codex", `{"prompt":`+read("a.txt")+`}`, true))
	ct.Contains(t, p.Until(`"id":1`), "Codex is thinking", "reading a.txt", `"filesRead":["a.txt"]`)
}

func TestReconnectingIsReportedAndSurvived(t *testing.T) {
	var failed atomic.Bool
	r := newRig(t, func(r ct.Request) ct.Reply {
		if !failed.Swap(true) {
			return ct.Reply{}.Failing("server_error", "a hiccup")
		}
		return ct.Echo(r)
	}, "PROVIDER_KEY=k")
	r.Configure(strings.Replace(ct.Provider(r.Model.URL), "stream_max_retries = 0", "", 1))
	p := r.start("{}")
	p.Send(servetest.CallLine(1, "ask-codex", `{"prompt":"q"}`, true))
	ct.Contains(t, p.Until(`"id":1`), "Reconnecting", "echo: q")
}

func TestLongAnswerArrivesWhole(t *testing.T) {
	long := strings.Repeat("Ünïcode and \"quotes\"\n", 200_000)
	got := newRig(t, ct.Always(ct.Say(long))).serve().Call("ask-codex", `{"prompt":"q"}`)
	assert.True(t, got.Field("response") == long && strings.Contains(got.Text, long), "whole")
}

func TestServerStartsWithoutCodex(t *testing.T) {
	s := newRig(t, parrot, "ASK_CODEX_BIN=/nowhere/codex").serve()
	ping := s.Call("ping", `{"message":"hello"}`)
	ct.Contains(t, ping.JSON, `"ready":false`, `"message":"hello"`, "npm install", "ASK_CODEX_BIN")
	assert.HasPrefix(t, ping.Text, "Not ready")
	assert.HasPrefix(t, s.Refused("ask-codex", `{"prompt":"q"}`), "codex_missing: ")
}

func TestCodexRunsWithoutNodeOnPATH(t *testing.T) {
	r := newRig(t, parrot, "ASK_CODEX_BIN=", "PATH=/nowhere")
	assert.NoError(t, os.MkdirAll(r.Dir+"/.local/bin", 0o755))
	assert.NoError(t, os.Symlink(r.Bin, r.Dir+"/.local/bin/codex"))
	assert.Equal(t, "echo: q", r.serve().Call("ask-codex", `{"prompt":"q"}`).Field("response"), "response")
}

func TestSlashCommandsAreThePluginsTexts(t *testing.T) {
	s := newRig(t, parrot).serve()
	for _, name := range []string{"codex-review", "codex-challenge", "codex-plan", "brainstorm"} {
		arguments := map[string]string{"request": "the retry logic, $1"}
		prompt, err := s.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: name, Arguments: arguments})
		assert.NoError(t, err)
		text := prompt.Messages[0].Content.(*mcp.TextContent).Text
		ct.Contains(t, text, "the retry logic, $1", "`high`", "heck", "disagree")
		ct.Lacks(t, text, "$ARGUMENTS", "allowed-tools")
		file, err := os.ReadFile(filepath.Join(ct.ModuleDir(), "prompts/plugin/commands", name+".md"))
		assert.NoError(t, err)
		ct.Contains(t, string(file), "description: "+prompt.Description, text[:50])
	}
}
