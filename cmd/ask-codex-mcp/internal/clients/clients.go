// Package clients writes the configuration by which MCP clients start this program.
package clients

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"
)

// Server says how to start this program as an MCP server.
type Server struct {
	// Name is what the client calls the server.
	Name    string
	Command string
	Args    []string
	Env     map[string]string
}

// NewServer returns a server that is this very program, by its absolute path.
func NewServer(name string, env map[string]string, args ...string) (Server, error) {
	self, err := os.Executable()
	if err != nil {
		return Server{}, fmt.Errorf("cannot find this program's path: %w", err)
	}
	return Server{Name: name, Command: self, Args: append([]string{}, args...), Env: env}, nil
}

// Client is an MCP client.
type Client struct {
	Name string
	// Where names the file that takes the entry.
	Where string
	// format writes the entry in that file's form.
	format func(Server) string
	// wait is safely under the time at which the client cancels a call. It is
	// zero if the client does not, or if its entry can lift that limit.
	wait time.Duration
}

// All lists the known clients.
var All = []Client{
	{Name: "claude-code", Where: ".mcp.json in the project", format: MCPJSON},
	{
		Name: "claude-desktop", Where: "claude_desktop_config.json (Settings, Developer, Edit Config)",
		format: MCPJSON, wait: 45 * time.Second,
	},
	{Name: "cursor", Where: "~/.cursor/mcp.json, or .cursor/mcp.json in the project", format: MCPJSON},
	{Name: "vscode", Where: ".vscode/mcp.json in the project", format: vsCodeJSON, wait: 4 * time.Minute},
	{Name: "gemini", Where: "~/.gemini/settings.json, or .gemini/settings.json in the project", format: geminiJSON},
	{
		Name: "opencode", Where: "~/.config/opencode/opencode.json, or opencode.json in the project",
		format: openCodeJSON, wait: 45 * time.Second,
	},
	{Name: "codex", Where: "~/.codex/config.toml", format: codexTOML},
}

// Find looks a client up by name.
func Find(name string) (Client, bool) {
	if i := slices.IndexFunc(All, func(c Client) bool { return c.Name == name }); i >= 0 {
		return All[i], true
	}
	return Client{}, false
}

// Config returns the text that makes the client start the main server with env, to which it may add.
func (c Client) Config(env map[string]string) (string, error) {
	if c.wait > 0 && env["ASK_CODEX_WAIT_MS"] == "" {
		env["ASK_CODEX_WAIT_MS"] = strconv.FormatInt(c.wait.Milliseconds(), 10)
	}
	server, err := NewServer("codex", env)
	return c.format(server), err
}
