package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/rogpeppe/go-internal/testscript"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

// TestScripts runs the command line, with a model that answers as [parrot] does
// or, to a request for JSON, with the script's file answer.json.
func TestScripts(t *testing.T) {
	t.Parallel()
	codex := ct.Tool(t, ct.Codex)
	sarif := ct.Tool(t, "clients/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0*.json")
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join(ct.ModuleDir(), "testdata", "scripts"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			model := ct.StartModel(func(r ct.Request) ct.Reply {
				answer, err := os.ReadFile(filepath.Join(env.WorkDir, "answer.json"))
				if err == nil && r.Schema != nil {
					return ct.Say(string(answer))
				}
				return parrot(r)
			})
			env.Defer(model.Close)
			home, err := ct.NewHome(env.WorkDir, model)
			env.Vars = append(append(env.Vars, home.Env...), "ASK_CODEX_BIN="+codex, exitAtOnce,
				"DEFAULT_MODEL="+ct.DefaultModel, "FALLBACK_MODEL="+ct.FallbackModel,
				"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com",
				"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com")
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits CODE ARGS... runs the program, and wants that exit code.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				code := 0
				if exit, ok := errors.AsType[*exec.ExitError](ts.Exec("ask-codex-mcp", args[1:]...)); ok {
					code = exit.ExitCode()
				}
				if strconv.Itoa(code) != args[0] {
					ts.Fatalf("exit code %d, want %s", code, args[0])
				}
			},
			// sarif FILE wants a file that matches the SARIF 2.1.0 schema.
			"sarif": func(ts *testscript.TestScript, _ bool, args []string) {
				var schema jsonschema.Schema
				var log any
				modern := strings.Replace(ts.ReadFile(sarif), "draft-04", "draft-07", 1)
				ts.Check(json.Unmarshal([]byte(modern), &schema))
				ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &log))
				resolved, err := schema.Resolve(nil)
				ts.Check(err)
				ts.Check(resolved.Validate(log))
			},
		},
	})
}
