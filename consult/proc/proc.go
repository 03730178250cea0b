// Package proc runs a program as a tree that can be ended as a whole, and that
// does not outlive this process where the system allows.
package proc

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"
)

const (
	// grace is how long a tree has to end by itself before it is killed.
	grace = 200 * time.Millisecond
	// pipeDelay is how long a program's output may take to be read after its
	// exit. It is generous, since a busy machine must not lose an answer.
	pipeDelay = 10 * time.Second
)

// Command is a program to run. No shell is involved.
type Command struct {
	Path string
	Args []string
	Dir  string
	// Env is the whole environment; of two entries for a name, the last counts.
	// Nil means this process's own.
	Env    []string
	Stdin  io.Reader
	Stdout io.Writer
}

// ExitError reports a program that ran and failed.
type ExitError struct {
	// Code is -1 if a signal ended the program.
	Code int
	// Stderr is the end of what the program wrote there.
	Stderr string
}

func (e *ExitError) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("exit status %d", e.Code)
	}
	return e.Stderr
}

// Run runs the program to its end, and returns the end of its stderr. When ctx
// ends first, it ends the program's whole tree and returns ctx's cause. A
// program that fails gives an [*ExitError].
func (c Command) Run(ctx context.Context) (stderr string, err error) {
	// Linux sends the parent-death signal when the thread that forked exits, so
	// that thread must stay ours for as long as the child lives.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	var last tail
	cmd := exec.CommandContext(ctx, c.Path, c.Args...)
	cmd.Dir, cmd.Env = c.Dir, c.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, &last
	cmd.WaitDelay = pipeDelay
	killTree, err := startTree(cmd)
	if err == nil {
		killTree = sync.OnceFunc(killTree)
		defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, killTree) })()
		err = cmd.Wait()
		killTree()
	}
	stderr = strings.TrimSpace(string(last))
	switch {
	case ctx.Err() != nil:
		return stderr, context.Cause(ctx)
	case cmd.ProcessState != nil && !cmd.ProcessState.Success():
		return stderr, &ExitError{Code: cmd.ProcessState.ExitCode(), Stderr: stderr}
	}
	return stderr, err
}

// Output is [Command.Run] that returns stdout.
func (c Command) Output(ctx context.Context) ([]byte, error) {
	var stdout bytes.Buffer
	c.Stdout = &stdout
	_, err := c.Run(ctx)
	return stdout.Bytes(), err
}

// tail is a writer that keeps the last bytes written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const keep = 16 << 10
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-keep):]
	return len(p), nil
}
