// Package servetest has the MCP clients with which both programs are tested.
package servetest

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

// The two generations of the protocol.
const (
	Handshake = "2025-11-25"
	Stateless = "2026-07-28"
)

// Session is a client that fails its test on any error of the protocol.
type Session struct {
	*mcp.ClientSession
	Client *mcp.Client
	Tools  map[string]*mcp.Tool
	t      testing.TB
}

// Connect opens a session that ends with the test. An empty protocol means the latest.
func Connect(t testing.TB, transport mcp.Transport, protocol string) *Session {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil)
	options := &mcp.ClientSessionOptions{ProtocolVersion: protocol}
	session, err := client.Connect(context.Background(), transport, options)
	assert.NoError(t, err)
	s := &Session{ClientSession: session, Client: client, Tools: map[string]*mcp.Tool{}, t: t}
	t.Cleanup(func() { _ = s.Close() })
	for tool, err := range s.ClientSession.Tools(t.Context(), nil) {
		assert.NoError(s.t, err)
		s.Tools[tool.Name] = tool
	}
	return s
}

// ToolNames lists the tools, sorted and joined by spaces.
func (s *Session) ToolNames() string { return strings.Join(slices.Sorted(maps.Keys(s.Tools)), " ") }

// Result is a successful call's text and structured content.
type Result struct {
	Text string
	JSON string
}

// Field returns a top-level string of the structured content.
func (r Result) Field(name string) string {
	var fields map[string]any
	_ = json.Unmarshal([]byte(r.JSON), &fields)
	text, _ := fields[name].(string)
	return text
}

// Call wants a success that matches the tool's output schema. args is JSON, with fmt's verbs.
func (s *Session) Call(tool, args string, values ...any) Result {
	s.t.Helper()
	result, text := s.call(tool, args, values, false)
	var output jsonschema.Schema
	assert.NoError(s.t, json.Unmarshal([]byte(consulttest.JSON(s.Tools[tool].OutputSchema)), &output))
	resolved, err := output.Resolve(nil)
	assert.NoError(s.t, err)
	assert.NoError(s.t, resolved.Validate(result.StructuredContent))
	return Result{Text: text, JSON: consulttest.JSON(result.StructuredContent)}
}

// Refused wants an isError result, and returns its text.
func (s *Session) Refused(tool, args string, values ...any) string {
	s.t.Helper()
	_, text := s.call(tool, args, values, true)
	return text
}

func (s *Session) call(tool, args string, values []any, wantError bool) (*mcp.CallToolResult, string) {
	s.t.Helper()
	if len(values) > 0 {
		args = fmt.Sprintf(args, values...)
	}
	result, err := s.CallTool(s.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	assert.NoError(s.t, err)
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError != wantError {
		s.t.Fatalf("%s %.200s: isError is %t: %.2000s", tool, args, result.IsError, text)
	}
	return result, text
}

// MatchSnapshots compares each tool's definition with its file in a folder of
// testdata/snapshots. With UPDATE_SNAPSHOTS=1 it writes them instead.
func (s *Session) MatchSnapshots(folder string, tools ...string) {
	s.t.Helper()
	for _, name := range tools {
		path := filepath.Join(consulttest.ModuleDir(), "testdata", "snapshots", folder, name+".json")
		definition, err := json.MarshalIndent(s.Tools[name], "", "  ")
		assert.NoError(s.t, err)
		got := string(definition) + "\n"
		if os.Getenv("UPDATE_SNAPSHOTS") == "1" {
			assert.NoError(s.t, os.MkdirAll(filepath.Dir(path), 0o755))
			assert.NoError(s.t, os.WriteFile(path, []byte(got), 0o644))
		}
		want, err := os.ReadFile(path)
		assert.NoError(s.t, err)
		assert.Equal(s.t, string(want), got, "%s changed; if that is meant, run with UPDATE_SNAPSHOTS=1", name)
		consulttest.Lacks(s.t, got, `"$ref"`, `"type": [`, `"null"`, `"default"`)
	}
}

// Properties lists the names in a tool's input or output schema, sorted.
func Properties(schema any) []string {
	var object struct{ Properties map[string]json.RawMessage }
	_ = json.Unmarshal([]byte(consulttest.JSON(schema)), &object)
	return slices.Sorted(maps.Keys(object.Properties))
}
