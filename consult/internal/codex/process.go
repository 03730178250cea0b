package codex

import (
	"context"
	"io"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/proc"
)

// linger is how long Codex has to exit by itself after its turn.
const linger = 5 * time.Second

// process is a running `codex exec`.
type process struct {
	stdin  *io.PipeWriter
	stdout *io.PipeReader
	stop   context.CancelFunc
	// detach keeps the end of the caller's context from stopping the process.
	detach func() bool
	exited chan struct{}
	// stderr and err are set once exited is closed.
	stderr string
	err    error
}

// start runs cmd, which waits for its prompt. Once it has exited, cleanUp runs.
func start(ctx context.Context, cmd proc.Command, cleanUp func()) *process {
	own, stop := context.WithCancel(context.WithoutCancel(ctx))
	p := &process{stop: stop, detach: context.AfterFunc(ctx, stop), exited: make(chan struct{})}
	var stdin *io.PipeReader
	var stdout *io.PipeWriter
	stdin, p.stdin = io.Pipe()
	p.stdout, stdout = io.Pipe()
	cmd.Stdin, cmd.Stdout = stdin, stdout
	go func() {
		defer close(p.exited)
		p.stderr, p.err = cmd.Run(own)
		p.detach()
		stop()
		_, _ = stdin.Close(), stdout.Close()
		cleanUp()
	}()
	return p
}

// send writes the prompt without waiting. If Codex does not take it, its exit says why.
func (p *process) send(prompt string) {
	go func() {
		_, _ = io.WriteString(p.stdin, prompt)
		_ = p.stdin.Close()
	}()
}

// drain discards the remaining output, and stops a process that lingers.
func (p *process) drain() {
	timer := time.AfterFunc(linger, p.stop)
	defer timer.Stop()
	_, _ = io.Copy(io.Discard, p.stdout)
	<-p.exited
}

// kill ends the process with all that it started, and waits for that.
func (p *process) kill() {
	p.stop()
	_ = p.stdin.Close()
	p.drain()
}
