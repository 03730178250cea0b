package main

import (
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/servetest"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

// TestMain puts the program on PATH, so that every test runs it as a process.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"ask-codex-mcp": main}) }

// exitAtOnce keeps a program that was built with the race detector from sleeping for a second as it exits.
const exitAtOnce = "GORACE=atexit_sleep_ms=0"

// rig is the real Codex and a scripted model, for the program to use.
type rig struct {
	*ct.Rig
	t *testing.T
}

func newRig(t *testing.T, script ct.Script, env ...string) rig {
	t.Helper()
	t.Parallel()
	r := rig{ct.New(t, script), t}
	r.Env = append(append(r.Env, "ASK_CODEX_BIN="+r.Bin, exitAtOnce), env...)
	return r
}

func (r rig) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Dir = slices.Clone(r.Env), r.Project
	return cmd
}

// choice is what a request to the model was sent with.
type choice struct{ Model, Effort, Key string }

// lastChoice describes the model's latest request.
func (r rig) lastChoice() choice {
	last := r.Model.Last()
	return choice{last.Model, last.Effort, last.Key}
}

// serve starts the program with args, and connects a client.
func (r rig) serve(args ...string) *servetest.Session {
	r.t.Helper()
	return servetest.Connect(r.t, &mcp.CommandTransport{Command: r.command("ask-codex-mcp", args...)}, "")
}

// run wants a program to succeed, and returns its stdout.
func (r rig) run(program string, args ...string) string {
	r.t.Helper()
	var stderr strings.Builder
	cmd := r.command(program, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("%s %q: %v\n%s%s", program, args, err, out, &stderr)
	}
	return string(out)
}

// parrot is a scripted model that does what the prompt's first line, or a review's
// focus, tells it to. It echoes any line that is not one of its orders.
func parrot(r ct.Request) ct.Reply {
	order := r.Prompt
	if _, focus, ok := strings.Cut(order, "<focus>\n"); ok {
		order = focus
	}
	order, _, _ = strings.Cut(order, "\n")
	switch verb, rest, _ := strings.Cut(order, " "); verb {
	case "say":
		return ct.Say(rest)
	case "use":
		tool, args, _ := strings.Cut(rest, " ")
		return ct.Steps(ct.Use(tool, args))(r)
	case "prompt":
		return ct.Say(r.Prompt)
	case "unknown-model":
		return ct.Refuse(http.StatusBadRequest, `{"error":{"message":"The model does not exist"}}`)
	case "hang":
		return ct.Hang(r)
	case "quota":
		if rest == "" || rest == r.Model {
			return ct.OverQuota()
		}
	}
	return ct.Echo(r)
}

// read is the JSON of a prompt to which [parrot] reads a file, and answers with what it got.
func read(path string) string { return ct.JSON(`use read_file {"path":` + ct.JSON(path) + `}`) }

// say is the JSON of a prompt to which [parrot] answers with text.
func say(text string) string { return ct.JSON("say " + text) }

const (
	oneEdit = `{"summary":"Renamed","edits":[{"action":"replace","file":"a.txt","startLine":null,` +
		`"oldCode":"old","newCode":"new","description":"Rename it"}]}`
	oneFinding = `{"summary":"One bug","findings":[{"severity":"high","title":"It is old","file":"a.txt","line":7,` +
		`"quote":"old","explanation":"Because","suggestion":null,"replacement":null}]}`
)

// withChange makes the project a repository in which a.txt is new.
func (r rig) withChange() {
	r.run("git", "init", "--quiet")
	r.Write("a.txt", "old\n")
}
