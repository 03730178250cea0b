package reader

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/alecthomas/assert/v2"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/proc"
)

// The definitions are in every request, so a change to one costs tokens and every thread's cache.
func TestDefinitions(t *testing.T) {
	list := func(options Options) json.RawMessage {
		options.Files = open(t, project(t.TempDir()))
		c := serve(t, options)
		_, body, err := c.post(t.Context(), c.Token, "tools/list", "{}")
		assert.NoError(t, err)
		var reply struct {
			Result struct{ Tools json.RawMessage }
		}
		assert.NoError(t, json.Unmarshal(body, &reply))
		return reply.Result.Tools
	}
	size := len(list(Options{}))
	assert.True(t, size < 2200, "the definitions take %d bytes", size)

	got, err := json.MarshalIndent(list(Options{Run: echo}), "", "  ")
	assert.NoError(t, err)
	path := filepath.Join(ct.ModuleDir(), "testdata", "snapshots", "reading-tools.json")
	if got = append(got, '\n'); os.Getenv("UPDATE_SNAPSHOTS") == "1" {
		assert.NoError(t, os.WriteFile(path, got, 0o644))
	}
	want, err := os.ReadFile(path)
	assert.NoError(t, err)
	assert.Equal(t, string(want), string(got), "if the change is meant, run with UPDATE_SNAPSHOTS=1")
}

func TestCodexPassesOnTheLargestResultsWhole(t *testing.T) {
	calls := [][2]string{
		{"read_file", `{"path":"a"}`}, {"rg", `{"pattern":"line","limit":9999}`}, {"git", `{"command":"show"}`},
		{"list_files", `{}`},
	}
	var steps []ct.Reply
	for _, call := range calls {
		steps = append(steps, ct.Use(call[0], call[1]))
	}
	rig := ct.New(t, ct.Steps(steps...))
	c := serveAt(t, ct.NewRepo(t, files{"a": numbered("\t\"line\" %d é", 5000)}), snapshot.Disk)
	_, err := proc.Command{
		Path: ct.Native(t, ct.Codex), Dir: rig.Project,
		Env: append(rig.Env, "CODEX_EXEC_SERVER_URL=none", "TOKEN="+c.Token),
		Args: []string{"exec", "--skip-git-repo-check", "-c", `mcp_servers.ask_codex={url="` + c.URL +
			`",required=true,bearer_token_env_var="TOKEN",omit_tools_from=["deferred"]}`, "Read it."},
	}.Run(t.Context())
	assert.NoError(t, err)
	assert.True(t, c.Listed())
	outputs := rig.Model.Last().Outputs
	assert.Equal(t, len(calls), len(outputs))
	for i, call := range calls {
		ct.Contains(t, outputs[i], c.use(call[0], call[1]))
	}
}
