// Package proc runs a program so that it can be ended together with all the
// processes that it starts. Where the system allows, the program does not
// outlive this process.
package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"
)

const (
	// grace is how long a program that was asked to stop has before it is killed.
	grace = 200 * time.Millisecond
	// hookGrace is the same for hooks. Some put the user's unstaged changes aside
	// while they run, and need this time to bring them back.
	hookGrace = 3 * time.Second
	// pipeDelay is how long a program's output may take to be read after its
	// exit. It is generous, since a busy machine must not lose an answer.
	pipeDelay = 10 * time.Second

	maxStderrBytes = 16 << 10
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
	// Stderr, if it is set, gets all of stderr. The end of that is kept either way.
	Stderr io.Writer
	// RunsHooks is for a program that runs the user's own scripts, as git commit
	// does. They get no terminal, they are stopped as by Ctrl-C with time to clean
	// up, and what they leave running after a normal end is left alone.
	RunsHooks bool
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
// ends first, it ends the program and all that it started, and returns ctx's
// cause. A program that fails gives an [*ExitError].
func (c Command) Run(ctx context.Context) (stderr string, err error) {
	// Linux sends the parent-death signal when the thread that forked exits, so
	// that thread must stay ours for as long as the child lives.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	var last tail
	cmd := exec.CommandContext(ctx, c.Path, c.Args...)
	cmd.Dir, cmd.Env = c.Dir, c.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, &last
	if c.Stderr != nil {
		cmd.Stderr = io.MultiWriter(&last, c.Stderr)
	}
	timeToStop := grace
	cmd.WaitDelay = pipeDelay
	if c.RunsHooks {
		timeToStop, cmd.WaitDelay = hookGrace, hookGrace
	}
	group, err := startGroup(cmd, c.RunsHooks)
	if err == nil {
		end := sync.OnceFunc(func() {
			if ctx.Err() != nil || !c.RunsHooks {
				group.kill()
			}
			group.release()
		})
		defer context.AfterFunc(ctx, func() { time.AfterFunc(timeToStop, end) })()
		err = cmd.Wait()
		end()
	}
	stderr = strings.TrimSpace(string(last))
	switch {
	case c.RunsHooks && (err == nil || errors.Is(err, exec.ErrWaitDelay)):
		// What the program did stands, even if ctx has just ended, or if a process
		// that a hook left running still holds its output.
		return stderr, nil
	case ctx.Err() != nil:
		return stderr, context.Cause(ctx)
	case cmd.ProcessState != nil && !cmd.ProcessState.Success():
		return stderr, &ExitError{Code: cmd.ProcessState.ExitCode(), Stderr: stderr}
	}
	return stderr, err
}

// tail is a writer that keeps the last bytes written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-maxStderrBytes):]
	return len(p), nil
}
