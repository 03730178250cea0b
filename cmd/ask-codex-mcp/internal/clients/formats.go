package clients

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
)

// callTimeout replaces a client's own limit on a call. It is never meant to be
// reached, because the server ends each run of Codex at a deadline of its own.
const callTimeout = 24 * time.Hour

// keyVariable holds Codex's API key. An entry may name it, and never has its value.
const keyVariable = "CODEX_API_KEY"

// entry is a server in the form that most clients share.
type entry struct {
	Type    string            `json:"type"`
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`
	Timeout int64             `json:"timeout,omitempty"`
}

func (s Server) entry() entry {
	return entry{Type: "stdio", Command: s.Command, Args: s.Args, Env: s.Env}
}

// MCPJSON returns a .mcp.json that holds the server.
func MCPJSON(s Server) string { return asJSON("mcpServers", s.Name, s.entry()) }

func vsCodeJSON(s Server) string { return asJSON("servers", s.Name, s.entry()) }

// geminiJSON allows for Gemini CLI expanding $NAME in each value, and hiding
// from a server every key that its entry does not name.
func geminiJSON(s Server) string {
	e := s.entry()
	e.Timeout, e.Env = callTimeout.Milliseconds(), map[string]string{keyVariable: "$" + keyVariable}
	for name, value := range s.Env {
		e.Env[name] = strings.ReplaceAll(value, "$", `\$`)
	}
	return asJSON("mcpServers", s.Name, e)
}

func openCodeJSON(s Server) string {
	return asJSON("mcp", s.Name, struct {
		Type        string            `json:"type"`
		Command     []string          `json:"command"`
		Environment map[string]string `json:"environment,omitempty"`
	}{"local", append([]string{s.Command}, s.Args...), s.Env})
}

// codexTOML names the key, because Codex gives a server only the variables that its entry lists.
func codexTOML(s Server) string {
	table, _ := toml.Marshal(struct { // Strings and numbers always marshal.
		Command string            `toml:"command"`
		Args    []string          `toml:"args"`
		Timeout int64             `toml:"tool_timeout_sec"`
		Passed  []string          `toml:"env_vars"`
		Env     map[string]string `toml:"env,inline"`
	}{s.Command, s.Args, int64(callTimeout.Seconds()), []string{keyVariable}, s.Env})
	// A header for [mcp_servers] itself could clash with one that the user's file has.
	return "[mcp_servers." + s.Name + "]\n" + string(table)
}

// asJSON returns a file in which the object under key has one entry, with the given name.
func asJSON[Entry any](key, name string, entry Entry) string {
	text, _ := json.MarshalIndent(map[string]map[string]Entry{key: {name: entry}}, "", "  ") // It always marshals.
	return string(text) + "\n"
}
