package servetest

import (
	"os/exec"
	"testing"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

// Inspect has the MCP Inspector start a server in dir, with env as its whole
// environment. args are the server's command line, then the Inspector's flags.
// It wants a success with no warning, and returns the output.
func Inspect(t testing.TB, dir string, env []string, args ...string) string {
	t.Helper()
	inspector := consulttest.Tool(t, "clients/node_modules/.bin/mcp-inspector")
	cmd := exec.Command(inspector, append([]string{"--cli"}, args...)...)
	cmd.Dir, cmd.Env = dir, env
	for _, variable := range env {
		cmd.Args = append(cmd.Args, "-e", variable)
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("the Inspector failed: %v\n%s", err, out)
	}
	consulttest.Lacks(t, string(out), "Warning:", "Error:")
	return string(out)
}
