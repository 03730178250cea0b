package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/alecthomas/assert/v2"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/servetest"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/prompts"
)

func TestAgentFromVariables(t *testing.T) {
	r := newRig(t, parrot, "CODEX_TOOL_NAME=code-reviewer", "CODEX_SERVER_NAME=reviews", "CODEX_DESCRIPTION=Strict.",
		"CODEX_MODEL=gpt-5.6-luna", "CODEX_EFFORT=high", "CODEX_APPEND_INSTRUCTIONS=Find real bugs.",
		"CODEX_SANDBOX_MODE=read-only", "CODEX_APPROVAL_POLICY=on-failure", "CODEX_NETWORK_ACCESS=false",
		"CODEX_CWD=base", "CODEX_ADDITIONAL_DIRS=/usr, ~/lib")
	base, other := filepath.Dir(r.Write("base/x", "in the base\n")), filepath.Dir(r.Write("base/other/x", ""))
	lib := r.Write(r.Dir+"/lib/x", "in the library\n")
	s := r.serve("agents")
	assert.Equal(t, "reviews", s.InitializeResult().ServerInfo.Name)
	assert.Equal(t, "Strict.", s.Tools["code_reviewer"].Description)

	first := s.Call("code_reviewer", `{"prompt":%s}`, read(lib))
	ct.Contains(t, first.Field("result"), "in the library")
	assert.Equal(t, base, first.Field("cwd"))
	ct.Contains(t, r.Model.Last().Prompt, prompts.Consultant, "Find real bugs.", "/usr")

	reply := s.Call("code_reviewer_reply", `{"thread_id":%q,"prompt":%s,"cwd":"other","instructions":"Be brief.",
		"sandboxMode":"workspace-write","approvalPolicy":"on-request","networkAccess":true}`,
		first.Field("thread_id"), read("../x"))
	assert.Equal(t, other, reply.Field("cwd"))
	assert.Equal(t, choice{"gpt-5.6-luna", "high", ct.Key}, r.lastChoice())
	ct.Contains(t, reply.Text, "in the base", "cannot loosen")
	ct.Contains(t, r.Model.Last().Prompt, "Find real bugs.\nBe brief.")
}

func TestAgentsFromAFile(t *testing.T) {
	var r rig
	var inspected atomic.Bool
	r = newRig(t, func(request ct.Request) ct.Reply {
		for pid, command := range r.Processes() {
			if strings.Contains(command, "codex exec") {
				env, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
				inspected.Store(true)
				ct.Lacks(t, string(env), "KEY_A=", "KEY_B=")
			}
		}
		return parrot(request)
	}, "KEY_A=key-of-a", "KEY_B=key-of-b")
	r.Configure("model = 'gpt-5.6-luna'\nmodel_reasoning_effort = 'low'")
	r.Write("team/src/a.txt", "old\n")
	s := r.serve("agents", r.Write("team/my agents.toml", strings.ReplaceAll("\uFEFF"+`
[agents.a]
model = "gpt-5.6-sol"
effort = "xhigh"
instructions = "You are A."
api_key_env = "KEY_A"
[agents.b]
api_key_env = "KEY_B"
edits = true
cwd = "src"
append_instructions = "You write tests."
[agents.c]
persist = false
`, "\n", "\r\n")))
	assert.Equal(t, "a a_reply b b_edit b_reply c create_codex_mcp get-usage-stats ping", s.ToolNames(), "tools")

	id := s.Call("a", `{"prompt":"q"}`).Field("thread_id")
	ct.Lacks(t, r.Model.Last().Prompt, prompts.Consultant)
	s.Call("a_reply", `{"prompt":"q","thread_id":%q}`, id)
	assert.Equal(t, choice{"gpt-5.6-sol", "xhigh", "key-of-a"}, r.lastChoice(), "a")
	ct.Contains(t, r.Model.Last().Prompt, "You are A.")
	ct.Contains(t, s.Call("a", `{"prompt":"quota gpt-5.6-sol"}`).JSON, `"fellBack":true`)

	ct.Contains(t, s.Call("b_edit", `{"prompt":%s}`, say(oneEdit)).Field("patch"), "+new")
	assert.Equal(t, choice{"gpt-5.6-luna", "low", "key-of-b"}, r.lastChoice(), "b")
	ct.Contains(t, r.Model.Last().Prompt, "You write tests.")

	ct.Lacks(t, s.Call("c", `{"prompt":"q"}`).JSON, "thread_id", "sessionId")
	assert.Equal(t, choice{"gpt-5.6-luna", "low", ct.Key}, r.lastChoice(), "c")
	assert.True(t, inspected.Load() || runtime.GOOS != "linux", "no environment of Codex was checked for keys")
}

func TestNoAgentSeesAnotherKey(t *testing.T) {
	const shared, other = "sk-shared-0123456789abcdef", "sk-other-0123456789abcdef"
	r := newRig(t, ct.Steps(ct.Read("keys")), "CODEX_API_KEY="+shared, "KEY_A=key-of-a", "KEY_B="+other)
	r.Write("keys", shared+" "+other+"\n")
	s := r.serve("agents", r.Write("agents.toml", "agents.a.api_key_env = 'KEY_A'\nagents.b.api_key_env = 'KEY_B'"))
	s.Call("a", `{"prompt":"q"}`)
	ct.Contains(t, r.Model.Last().Body, "[redacted] [redacted]")
}

func TestExampleAgentsStart(t *testing.T) {
	s := newRig(t, parrot).serve("agents", filepath.Join(ct.ModuleDir(), "docs/examples/agents.toml"))
	ct.Contains(t, s.ToolNames(),
		"quick reviewer reviewer_reply test_writer test_writer_edit test_writer_reply thinker thinker_reply")
	assert.Equal(t, "echo: q", s.Call("thinker", `{"prompt":"q"}`).Field("result"), "result")
}

func TestFactoryMakesConfigurationThatStarts(t *testing.T) {
	r := newRig(t, parrot)
	factory := r.command("ask-codex-mcp", "agents")
	factory.Env = append(factory.Env, "CODEX_FACTORY_ONLY=true")
	s := servetest.Connect(t, &mcp.CommandTransport{Command: factory}, "")
	assert.Equal(t, "create_codex_mcp", s.ToolNames(), "tools")

	const description = "Says \"hi\", it's '''odd'''\n[agents.evil]\n\"\"\" \\ ``` é\t\x1b!"
	dir := filepath.Dir(r.Write("a, b/x", ""))
	before := ct.Snapshot(t, r.Project)
	made := s.Call("create_codex_mcp", `{"description":%s,"effort":"low","appendInstructions":%[1]s,
"additionalDirs":[%q],"persistSession":false,"apiKey":"sk-never-echo-me"}`,

		ct.JSON(description), dir)
	assert.Equal(t, before, ct.Snapshot(t, r.Project), "the project")
	ct.Lacks(t, made.JSON+made.Text, "never-echo")
	ct.Contains(t, made.JSON, `"unset":["model","instructions","cwd","webSearchMode"]`)

	var file mcpJSON
	assert.NoError(t, json.Unmarshal([]byte(made.Field("mcpJson")), &file))
	entry := file.MCPServers["says-hi-it-s"]
	fromJSON := r.command(entry.Command, entry.Args...)
	for name, value := range entry.Env {
		fromJSON.Env = append(fromJSON.Env, name+"="+strings.ReplaceAll(value, "${CODEX_KEY_SAYS_HI_IT_S}", "own-key"))
	}
	fromTOML := r.command(entry.Command, "agents", r.Write("agents.toml", made.Field("toml")))
	fromTOML.Env = append(fromTOML.Env, "CODEX_KEY_SAYS_HI_IT_S=own-key")
	for _, cmd := range []*exec.Cmd{fromJSON, fromTOML} {
		agent := servetest.Connect(t, &mcp.CommandTransport{Command: cmd}, "")
		assert.Equal(t, "create_codex_mcp get-usage-stats ping says_hi_it_s", agent.ToolNames(), "tools")
		assert.Equal(t, description, agent.Tools["says_hi_it_s"].Description, "description")
		agent.Call("says_hi_it_s", `{"prompt":"q"}`)
		assert.Equal(t, choice{ct.DefaultModel, "low", "own-key"}, r.lastChoice(), "settings")
		ct.Contains(t, r.Model.Last().Prompt, description, dir)
	}

	ct.Contains(t, s.Call("create_codex_mcp", `{"description":"Ping"}`).JSON, `"tools":["ping_agent",`)
	ct.Contains(t, s.Call("create_codex_mcp", `{"description":"审查 ${HOME}"}`).Text, "some clients expand")
	for args, want := range map[string]string{
		`{"description":"d","toolName":"ping"}`:                         "built-in",
		`{"description":"d","toolName":"my agent"}`:                     "my_agent",
		`{"description":"d\u0000"}`:                                     "NUL",
		`{"description":"d","effort":"minimal","webSearchMode":"live"}`: "minimal",
		`{"description":"` + strings.Repeat("d", 32_001) + `"}`:         "32000",
	} {
		ct.Contains(t, s.Refused("create_codex_mcp", args), "invalid_input", want)
	}
}
