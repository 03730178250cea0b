// Package clients makes the entries by which MCP clients start this program.
package clients

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"
)

// Entry tells a client how to start a server.
type Entry struct {
	Type    string            `json:"type"`
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`
}

// File is a client's configuration. VS Code uses Servers, and the others MCPServers.
type File struct {
	MCPServers map[string]Entry `json:"mcpServers,omitempty"`
	Servers    map[string]Entry `json:"servers,omitempty"`
}

// NewEntry starts this very program, by its absolute path.
func NewEntry(env map[string]string, args ...string) (Entry, error) {
	self, err := os.Executable()
	if err != nil {
		return Entry{}, fmt.Errorf("cannot find this program's path: %w", err)
	}
	return Entry{Type: "stdio", Command: self, Args: append([]string{}, args...), Env: env}, nil
}

// Client is an MCP client.
type Client struct {
	Name string
	// Where names the file that takes the entry.
	Where string
	// wait is safely under the time at which the client cancels a call, if it does.
	wait time.Duration
}

// All lists the known clients.
var All = []Client{
	{Name: "claude-code", Where: ".mcp.json in the project"},
	{Name: "claude-desktop", Where: "claude_desktop_config.json (Settings, Developer, Edit Config)", wait: 45 * time.Second},
	{Name: "cursor", Where: "~/.cursor/mcp.json, or .cursor/mcp.json in the project"},
	{Name: "vscode", Where: ".vscode/mcp.json in the project", wait: 4 * time.Minute},
}

// Find looks a client up by name.
func Find(name string) (Client, bool) {
	if i := slices.IndexFunc(All, func(c Client) bool { return c.Name == name }); i >= 0 {
		return All[i], true
	}
	return Client{}, false
}

// File returns the client's configuration for the consultant, run with env.
func (c Client) File(env map[string]string) (File, error) {
	if c.wait > 0 && env["ASK_CODEX_WAIT_MS"] == "" {
		env["ASK_CODEX_WAIT_MS"] = strconv.FormatInt(c.wait.Milliseconds(), 10)
	}
	entry, err := NewEntry(env)
	servers := map[string]Entry{"codex": entry}
	if c.Name == "vscode" {
		return File{Servers: servers}, err
	}
	return File{MCPServers: servers}, err
}
