package main

import (
	"io"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/servetest"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

// process is a server whose pipes the test holds.
type process struct {
	*servetest.Wire
	*exec.Cmd
	stdin, stdout io.Closer
}

// start starts the main server, and makes the handshake with the given capabilities as JSON.
func (r rig) start(capabilities string) process {
	r.t.Helper()
	cmd := r.command("ask-codex-mcp")
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	assert.NoError(r.t, cmd.Start())
	r.t.Cleanup(func() { _, _ = stdin.Close(), cmd.Wait() })
	return process{servetest.Open(r.t, stdin, stdout, capabilities), cmd, stdin, stdout}
}

// stubborn are the arguments that make Codex run a command that resists being stopped. It needs [withCommands].
var stubborn = `{"prompt":` + ct.JSON(`use run {"cmd":"trap '' INT TERM HUP; setsid sleep 600 & sleep 601"}`) + `}`

const withCommands = "ASK_CODEX_COMMANDS=true"

func (r rig) awaitStubborn() {
	ct.Await(r.t, "the command", func() bool {
		return slices.Contains(slices.Collect(maps.Values(r.Processes())), "sleep 601 ")
	})
}

// awaitNoCodex waits until at most the server is left.
func (r rig) awaitNoCodex(server int) {
	ct.Await(r.t, "Codex and its commands to end", func() bool {
		left := r.Processes()
		delete(left, server)
		return len(left) == 0
	})
}

func TestNothingOutlivesItsCall(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("lists processes through /proc")
	}
	signal := func(s os.Signal) func(process) { return func(p process) { _ = p.Process.Signal(s) } }
	for name, end := range map[string]func(process){
		"cancel":        func(p process) { p.Send(servetest.CancelLine(1)) },
		"SIGINT":        signal(os.Interrupt),
		"SIGTERM":       signal(syscall.SIGTERM),
		"SIGKILL":       signal(os.Kill),
		"closed stdin":  func(p process) { _ = p.stdin.Close() },
		"closed stdout": func(p process) { _ = p.stdout.Close() },
	} {
		for _, wait := range []string{"", "600000"} {
			t.Run(name+" wait="+wait, func(t *testing.T) {
				r := newRig(t, parrot, withCommands, "ASK_CODEX_WAIT_MS="+wait)
				p := r.start("{}")
				p.Send(servetest.CallLine(1, "ask-codex-edit", stubborn, false))
				r.awaitStubborn()
				assert.NotZero(t, r.Scratch(), "temporary directories")
				end(p)
				r.awaitNoCodex(p.Process.Pid)
				switch name {
				case "SIGKILL":
					return
				case "cancel":
					p.Send(servetest.CallLine(2, "ask-codex", `{"prompt":"again"}`, false))
					ct.Lacks(t, p.Until("echo: again"), `"id":1`)
				default:
					assert.NoError(t, p.Wait())
				}
				ct.Await(t, "the temporary files to go", func() bool { return len(r.Scratch()) == 0 })
			})
		}
	}
}

func TestInterruptedCommandCleansUp(t *testing.T) {
	r := newRig(t, parrot)
	cmd := r.command("ask-codex-mcp", "edit", "hang")
	assert.NoError(t, cmd.Start())
	ct.Await(t, "the request", func() bool { return len(r.Model.Requests()) > 0 })
	assert.NoError(t, cmd.Process.Signal(os.Interrupt))
	_ = cmd.Wait()
	assert.Equal(t, exitFailed, cmd.ProcessState.ExitCode())
	assert.Zero(t, r.Scratch())
	assert.Zero(t, r.Processes())
}
