package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/servetest"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

func TestInspector(t *testing.T) {
	t.Parallel()
	const ask = "--method tools/call --tool-name ask-codex --tool-arg prompt=hello"
	for name, c := range map[string]struct{ server, args, want string }{
		"lint":            {"", "--method tools/list --strict", "wait-for-codex"},
		"lint agents":     {"agents", "--method tools/list --strict", "create_codex_mcp"},
		"lint mcp-server": {"mcp-server", "--method tools/list --strict", "codex-reply"},
		"call, legacy":    {"", "--protocol-era legacy " + ask, "echo: hello"},
		"call, modern":    {"", "--protocol-era modern " + ask, "echo: hello"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, parrot, "ASK_CODEX_WAIT_MS=50000")
			self, err := exec.LookPath("ask-codex-mcp")
			assert.NoError(t, err)
			args := append([]string{self}, strings.Fields(c.server+" "+c.args)...)
			ct.Contains(t, servetest.Inspect(t, r.Project, r.Env, args...), c.want)
		})
	}
}
