package tools_test

import (
	"encoding/json"
	"log/slog"
	"testing"

	"github.com/alecthomas/assert/v2"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/cloud"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/tools"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/servetest"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

func TestMain(m *testing.M) {
	ct.IsolateGit()
	m.Run()
}

// session is an MCP client of a server with every tool.
type session struct {
	*servetest.Session
	t *testing.T
}

func connect(t *testing.T, service *cloud.Client) session {
	t.Helper()
	instructions, catalogue := tools.Catalogue(service, true)
	near, far := mcp.NewInMemoryTransports()
	_, err := serve.NewServer("test", instructions, slog.Default(), catalogue...).Connect(t.Context(), far, nil)
	assert.NoError(t, err)
	return session{servetest.Connect(t, near, ""), t}
}

// text wants a success whose text is its structured content, and returns that.
func (s session) text(tool, args string) string {
	s.t.Helper()
	result := s.Call(tool, args)
	sameJSON(s.t, result.Text, result.JSON)
	return result.Text
}

// answers wants exactly the given result.
func (s session) answers(tool, args, want string) {
	s.t.Helper()
	sameJSON(s.t, s.text(tool, args), want)
}

// refuses wants an error that holds each of parts.
func (s session) refuses(tool, args string, parts ...string) {
	s.t.Helper()
	ct.Contains(s.t, s.Refused(tool, args), parts...)
}

func sameJSON(t *testing.T, got, want string) {
	t.Helper()
	var gotValue, wantValue any
	assert.NoError(t, json.Unmarshal([]byte(got), &gotValue))
	assert.NoError(t, json.Unmarshal([]byte(want), &wantValue))
	assert.Equal(t, wantValue, gotValue, "JSON")
}
