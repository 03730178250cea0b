package tools_test

import (
	"encoding/json"
	"log/slog"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/cloud"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/gittest"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/tools"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	m.Run()
}

// session is an MCP client of a server with every tool.
type session struct {
	t      *testing.T
	client *mcp.ClientSession
	tools  map[string]*mcp.Tool
}

func connect(t *testing.T, service *cloud.Client, roots ...*mcp.Root) session {
	t.Helper()
	instructions, catalogue := tools.Catalogue(service, true)
	near, far := mcp.NewInMemoryTransports()
	_, err := serve.NewServer("test", instructions, slog.Default(), catalogue...).Connect(t.Context(), far, nil)
	must(t, err)
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	client.AddRoots(roots...)
	s := session{t: t, tools: map[string]*mcp.Tool{}}
	s.client, err = client.Connect(t.Context(), near, nil)
	must(t, err)
	t.Cleanup(func() { _ = s.client.Close() })
	for tool, err := range s.client.Tools(t.Context(), nil) {
		must(t, err)
		s.tools[tool.Name] = tool
	}
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func toJSON(t *testing.T, v any) string {
	t.Helper()
	data, err := json.MarshalIndent(v, "", "  ")
	must(t, err)
	return string(data)
}

// text calls a tool and returns its text. A success must match the tool's
// output schema, and its text must be its structured content.
func (s session) text(tool, args string, wantError bool) string {
	s.t.Helper()
	result, err := s.client.CallTool(s.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	must(s.t, err)
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError != wantError {
		s.t.Fatalf("%s %s: isError is %t: %s", tool, args, result.IsError, text)
	}
	if !wantError {
		var output jsonschema.Schema
		must(s.t, json.Unmarshal([]byte(toJSON(s.t, s.tools[tool].OutputSchema)), &output))
		resolved, err := output.Resolve(nil)
		must(s.t, err)
		must(s.t, resolved.Validate(result.StructuredContent))
		sameJSON(s.t, text, toJSON(s.t, result.StructuredContent))
	}
	return text
}

// answers wants exactly the given result.
func (s session) answers(tool, args, want string) {
	s.t.Helper()
	sameJSON(s.t, s.text(tool, args, false), want)
}

// refuses wants an error that holds each of parts.
func (s session) refuses(tool, args string, parts ...string) {
	s.t.Helper()
	contains(s.t, s.text(tool, args, true), parts...)
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in %s", part, text)
		}
	}
}

func sameJSON(t *testing.T, got, want string) {
	t.Helper()
	var gotValue, wantValue any
	must(t, json.Unmarshal([]byte(got), &gotValue))
	must(t, json.Unmarshal([]byte(want), &wantValue))
	if diff := cmp.Diff(wantValue, gotValue); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
