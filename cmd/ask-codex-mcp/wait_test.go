package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/servetest"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

func TestLongCallsArePaidForOnce(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ server, tool, args, want string }{
		{"", "ask-codex-review", `{"focus":` + say(oneFinding) + `}`, `"verdict":"needs_attention"`},
		{"", "ask-codex-edit", `{"prompt":` + say(oneEdit) + `}`, `"newCode":"new"`},
		{"", "start_new_conversation", `{"prompt":"q"}`, `"thread_id"`},
		{"agents", "codex", `{"prompt":"q"}`, `"result":"echo: q"`},
		{"mcp-server", "codex", `{"prompt":"q"}`, `"content":"echo: q"`},
	} {
		t.Run(c.server+" "+c.tool, func(t *testing.T) {
			release := make(chan struct{})
			r := newRig(t, func(r ct.Request) ct.Reply {
				<-release
				return parrot(r)
			}, "ASK_CODEX_WAIT_MS=50")
			r.withChange()
			s := r.serve(strings.Fields(c.server)...)
			got := s.Call(c.tool, c.args)
			id := got.Field("pendingId")
			ct.Contains(t, got.Text, "wait-for-codex", id)
			ct.Lacks(t, got.JSON, `"edits"`, `"patch"`, `"findings"`, `"verdict"`, `"usage"`, `"thread`, `"result"`)
			wait := func() servetest.Result { return s.Call("wait-for-codex", `{"pendingId":%q}`, id) }
			assert.Equal(t, id, wait().Field("pendingId"), "pendingId")

			close(release)
			for got.Field("pendingId") != "" {
				got = wait()
			}
			ct.Contains(t, got.JSON, c.want, `"inputTokens":100`)
			assert.Equal(t, 1, len(r.Model.Requests()), "requests")
			assert.Equal(t, got, wait(), "the result, asked for again")
			ct.Contains(t, s.Refused("wait-for-codex", `{"pendingId":"other"}`), "invalid_input", "expired")
		})
	}
}

func TestAPendingCallHasTheClientsRoot(t *testing.T) {
	r := newRig(t, parrot, "ASK_CODEX_WAIT_MS=1")
	root := filepath.Dir(r.Write("root/x", ""))
	for _, protocol := range []string{servetest.Handshake, servetest.Stateless} {
		s := servetest.Connect(t, &mcp.CommandTransport{Command: r.command("ask-codex-mcp")}, protocol)
		s.Client.AddRoots(&mcp.Root{URI: "file://" + root})
		got := s.Call("ask-codex", `{"prompt":"q"}`)
		for got.Field("pendingId") != "" {
			got = s.Call("wait-for-codex", `{"pendingId":%q}`, got.Field("pendingId"))
		}
		assert.Equal(t, root, got.Field("cwd"), protocol)
	}
}

func TestPendingCallEndsOnCancelOrExit(t *testing.T) {
	r := newRig(t, parrot, withCommands, "ASK_CODEX_WAIT_MS=50")
	s := r.serve()
	id := s.Call("ask-codex", stubborn).Field("pendingId")
	r.awaitStubborn()
	ct.Contains(t, s.Call("wait-for-codex", `{"pendingId":%q,"cancel":"true"}`, id).Text, "cancelled")
	ct.Await(t, "all but the server to end", func() bool { return len(r.Processes()) == 1 })

	s.Call("ask-codex", stubborn)
	r.awaitStubborn()
	assert.NoError(t, s.Close())
	r.awaitNoCodex(0)
}
