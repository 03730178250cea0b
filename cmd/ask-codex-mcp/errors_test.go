package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/servetest"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

func TestEachToolNamesItsOwnArguments(t *testing.T) {
	r := newRig(t, parrot)
	const id = `"01a2d729-2a90-7252-96ad-4f2f92d7b137"`
	type refusal struct{ tool, args, want string }
	for command, refusals := range map[string][]refusal{
		"": {
			{"ask-codex", `"cwd":"ghost"`, "cwd: "},
			{"ask-codex", `"files":["sessionId.ts"]`, "files: \"sessionId.ts\""},
			{"ask-codex", `"includeDirs":["ghost"]`, "includeDirs: "},
			{"ask-codex", `"reasoningEffort":"very hard"`, "reasoningEffort: "},
			{"ask-codex-edit", `"sessionId":"last"`, "sessionId: "},
			{"start_new_conversation", `"working_directory":"ghost"`, "working_directory: "},
			{"continue_conversation", `"thread_id":"last"`, "thread_id: "},
			{"continue_conversation", `"thread_id":` + id, "`thread_id`"},
		},
		"agents": {
			{"codex", `"additionalDirs":["ghost"]`, "additionalDirs: "},
			{"codex", `"effort":"very hard"`, "effort: "},
			{"codex", `"effort":"minimal","webSearchMode":"live"`, "webSearchMode: "},
			{"codex_reply", `"thread_id":"last"`, "thread_id: "},
		},
		"mcp-server": {
			{"codex", `"cwd":"ghost"`, "cwd: "},
			{"codex-reply", `"threadId":"last"`, "threadId: "},
		},
	} {
		s := r.serve(strings.Fields(command)...)
		for _, refused := range refusals {
			ct.Contains(t, s.Refused(refused.tool, `{"prompt":"q",`+refused.args+`}`), " "+refused.want)
		}
	}
	assert.Equal(t, 0, len(r.Model.Requests()))
}

func TestAdviceCanBeFollowedWithoutAnArgument(t *testing.T) {
	r := newRig(t, parrot, "ASK_CODEX_FALLBACK_MODEL=none")
	s := r.serve()
	const refused = `{"prompt":"unknown-model"}`
	ct.Contains(t, s.Refused("ask-codex", refused), "`model`")
	advice := s.Refused("start_new_conversation", refused)
	ct.Contains(t, advice, "ASK_CODEX_MODEL")
	ct.Lacks(t, advice, "`model`", "ASK_CODEX_MODEL or ASK_CODEX_MODEL")

	dir, codex := filepath.Dir(r.Write("sub/x", "")), r.serve("mcp-server")
	id := codex.Call("codex", `{"prompt":"q","cwd":"sub"}`).Field("threadId")
	assert.NoError(t, os.RemoveAll(dir))
	ct.Contains(t, codex.Refused("codex-reply", `{"prompt":"q","threadId":%q}`, id), "the cwd of a new codex call")
}

func TestAClientThatFailsToListItsRootsIsWarned(t *testing.T) {
	p := newRig(t, parrot).start(`{"roots":{}}`)
	for i, call := range []struct{ tool, args, outcome, argument string }{
		{"start_new_conversation", `{"prompt":"q"}`, "echo: q", "`working_directory`"},
		{"ask-codex", `{"prompt":"q","files":["ghost"]}`, "isError", "`cwd`"},
	} {
		p.Send(servetest.CallLine(7, call.tool, call.args, false))
		p.Until("roots/list")
		p.Send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"error":{"code":-32601,"message":"no"}}`, i+1))
		ct.Contains(t, p.Until(`"id":7`), call.outcome, "did not list its roots", "pass "+call.argument)
	}
}
