package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"
	"github.com/pelletier/go-toml/v2"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

// mcpJSON is a .mcp.json, as a client reads it.
type mcpJSON struct {
	MCPServers map[string]struct {
		Command string
		Args    []string
		Env     map[string]string
	}
}

func TestEntriesCarryTheShellsSettingsAndNoSecret(t *testing.T) {
	const odd = "it's \"my\" café\\\t]\n[x]"
	r := newRig(t, parrot, "HTTPS_PROXY=http://me:SECRET@127.0.0.1:1", "HTTP_PROXY=", "all_proxy=socks5://127.0.0.1:2",
		"SSL_CERT_FILE=ca.pem", "CODEX_CA_CERTIFICATE=/etc/"+odd, "ASK_CODEX_INCLUDE_DIRS=lib:~/specs")
	want := map[string]string{
		"ASK_CODEX_BIN": r.Bin, "ASK_CODEX_INCLUDE_DIRS": r.Project + "/lib:" + r.Dir + "/specs",
		"CODEX_HOME": r.CodexHome, "CODEX_CA_CERTIFICATE": "/etc/" + odd, "SSL_CERT_FILE": r.Project + "/ca.pem",
		"HTTPS_PROXY": "http://me@127.0.0.1:1", "all_proxy": "socks5://127.0.0.1:2", "NO_PROXY": "127.0.0.1",
	}
	var forCursor mcpJSON
	assert.NoError(t, json.Unmarshal([]byte(r.run("ask-codex-mcp", "config", "cursor")), &forCursor))
	assert.Equal(t, want, forCursor.MCPServers["codex"].Env)

	var forCodex struct {
		Servers map[string]struct{ Env map[string]string } `toml:"mcp_servers"`
	}
	assert.NoError(t, toml.Unmarshal([]byte(r.run("ask-codex-mcp", "config", "codex")), &forCodex))
	assert.Equal(t, want, forCodex.Servers["codex"].Env)
}

func TestWithoutPassword(t *testing.T) {
	for address, want := range map[string]string{
		"http://proxy:8080":             "http://proxy:8080",
		"localhost,.example.com":        "localhost,.example.com",
		"http://me@proxy":               "http://me@proxy",
		"socks5h://me:pw@[::1]:1080/":   "socks5h://me@[::1]:1080/",
		"me:pw@proxy:8080":              "me@proxy:8080",
		"http://me@corp:p@s/s#w:d@host": "http://me@corp@host",
		"me:p://w@proxy":                "me@proxy",
		"http://:pw@proxy":              "http://@proxy",
	} {
		assert.Equal(t, want, withoutPassword(address))
	}
}

// Codex itself is the client here, and the consultation's Codex reads the same config.
func TestCodexCallsTheServerAndDoesNotRecurse(t *testing.T) {
	const consult = `text(JSON.stringify(await tools.mcp__codex__ask_codex({prompt: "inner"})))`
	var r rig
	r = newRig(t, func(request ct.Request) ct.Reply {
		if !strings.HasPrefix(request.Prompt, "inner") {
			return ct.Steps(ct.Code(consult))(request)
		}
		if len(request.Outputs) == 0 {
			return ct.Code(listTools)
		}
		self, _ := exec.LookPath("ask-codex-mcp")
		servers := 0
		for _, command := range r.Processes() {
			if filepath.Base(strings.TrimSpace(command)) == filepath.Base(self) {
				servers++
			}
		}
		return ct.Say("servers=" + ct.JSON(servers) + " key=" + ct.JSON(request.Key == ct.Key) + request.Outputs[0])
	})
	r.Configure(r.run("ask-codex-mcp", "config", "codex"))
	ct.Contains(t, r.run(r.Bin, "mcp", "get", "codex", "--json"), `"tool_timeout_sec": 86400`)

	answer := r.run(r.Bin, "exec", "--skip-git-repo-check", "outer")
	ct.Contains(t, answer, "servers=1 key=true", "inputTokens", "mcp__ask_codex__read_file")
	ct.Lacks(t, answer, "mcp__codex__")
}
