// Package selfping smoke-tests this program the way a client uses it.
package selfping

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/program"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Ping starts this program as a server, and calls its ping tool over stdio.
func Ping(ctx context.Context) (response schema.PingResponse, err error) {
	self, err := os.Executable()
	if err != nil {
		return response, err
	}
	server := exec.Command(self)
	server.Stderr = os.Stderr
	client := mcp.NewClient(&mcp.Implementation{Name: "ask-codex-mcp ping", Version: program.Version()}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		return response, fmt.Errorf("the server did not start: %w", err)
	}
	defer session.Close()
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "ping"})
	if err != nil {
		return response, fmt.Errorf("the server did not answer: %w", err)
	}
	structured, err := json.Marshal(result.StructuredContent)
	if err != nil {
		return response, err
	}
	err = json.Unmarshal(structured, &response)
	return response, err
}
