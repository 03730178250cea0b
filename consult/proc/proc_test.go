//go:build unix

package proc

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/assert/v2"
)

// script is a running shell script. Every process that it starts inherits its
// stdin and stdout, so stdout ends only when all of them are gone.
type script struct {
	stdin  *os.File
	stdout *bufio.Reader
	cancel context.CancelCauseFunc
	// result gets the error of Run.
	result chan error
}

// startScript returns once the script has printed its first line.
func startScript(t *testing.T, runsHooks bool, text string) script {
	t.Parallel()
	theirIn, stdin, err := os.Pipe()
	assert.NoError(t, err)
	stdout, theirOut, err := os.Pipe()
	assert.NoError(t, err)
	// A process that wrongly survives is waiting for stdin, so this ends it.
	t.Cleanup(func() { _, _ = stdin.Close(), stdout.Close() })
	// After pipeDelay, os/exec would kill the script by itself and hide a fault.
	assert.NoError(t, stdout.SetReadDeadline(time.Now().Add(pipeDelay-time.Second)))

	ctx, cancel := context.WithCancelCause(t.Context())
	s := script{stdin: stdin, stdout: bufio.NewReader(stdout), cancel: cancel, result: make(chan error, 1)}
	go func() {
		// The shell would give a background job no stdin, so the scripts read it as descriptor 3.
		args := []string{"-c", "exec 3<&0; " + text}
		_, err := Command{Path: "sh", Args: args, Stdin: theirIn, Stdout: theirOut, RunsHooks: runsHooks}.Run(ctx)
		_, _ = theirIn.Close(), theirOut.Close()
		s.result <- err
	}()
	_, err = s.stdout.ReadString('\n')
	assert.NoError(t, err)
	return s
}

// rest returns what is printed until every process is gone.
func (s script) rest(t *testing.T) string {
	t.Helper()
	text, err := io.ReadAll(s.stdout)
	assert.NoError(t, err, "a process is still running")
	return string(text)
}

var errEnough = errors.New("enough")

func TestTreeThatIgnoresSIGTERMIsKilled(t *testing.T) {
	s := startScript(t, false, "trap '' TERM; cat <&3 & echo ready; wait")
	s.cancel(errEnough)
	assert.Equal(t, "", s.rest(t))
	assert.IsError(t, <-s.result, errEnough)
}

func TestWhatAProgramLeavesRunningIsKilled(t *testing.T) {
	s := startScript(t, false, "cat <&3 2>/dev/null & echo ready")
	assert.Equal(t, "", s.rest(t))
	assert.NoError(t, <-s.result)
}

func TestAHookIsInterruptedAndThenKilled(t *testing.T) {
	s := startScript(t, true, "trap 'echo cleaned up; exit' INT; (trap '' INT; echo ready; cat <&3) & wait")
	s.cancel(errEnough)
	assert.Equal(t, "cleaned up\n", s.rest(t))
	assert.IsError(t, <-s.result, errEnough)
}

func TestAHookMayLeaveAProcessRunning(t *testing.T) {
	s := startScript(t, true, "cat <&3 & echo ready")
	assert.NoError(t, <-s.result)
	_, err := s.stdin.WriteString("still here")
	assert.NoError(t, errors.Join(err, s.stdin.Close()))
	assert.Equal(t, "still here", s.rest(t))
}

func TestFailureHasTheCodeAndTheEndOfStderr(t *testing.T) {
	var stdout bytes.Buffer
	cmd := Command{Path: "sh", Args: []string{"-c", "echo out; seq 100000 >&2; exit 3"}, Stdout: &stdout}
	_, err := cmd.Run(t.Context())
	out := stdout.Bytes()
	assert.Equal(t, "out\n", string(out))
	exit, ok := errors.AsType[*ExitError](err)
	assert.True(t, ok && exit.Code == 3, "got %.100v", err)
	assert.True(t, len(exit.Stderr) <= maxStderrBytes && strings.HasSuffix(exit.Stderr, "\n100000"))
}
