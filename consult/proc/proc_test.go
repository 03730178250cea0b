package proc

import (
	"bufio"
	"context"
	"errors"
	"io"
	"testing"
)

func TestTreeThatIgnoresSIGTERMIsKilled(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	output, stdout := io.Pipe()
	cause := errors.New("enough")
	go func() {
		_, _ = bufio.NewReader(output).ReadString('\n')
		cancel(cause)
	}()
	// Run cannot return while the grandchild holds the pipe.
	_, err := Command{Path: "sh", Args: []string{"-c", "trap '' TERM; sleep 600 & echo ready; wait"}, Stdout: stdout}.Run(ctx)
	if !errors.Is(err, cause) {
		t.Errorf("got %v", err)
	}
}

func TestFailureHasTheCodeAndTheEndOfStderr(t *testing.T) {
	out, err := Command{Path: "sh", Args: []string{"-c", "echo out; seq 100000 >&2; exit 3"}}.Output(t.Context())
	exit, ok := errors.AsType[*ExitError](err)
	if !ok || string(out) != "out\n" || exit.Code != 3 || len(exit.Stderr) > 16<<10 || exit.Stderr[len(exit.Stderr)-6:] != "100000" {
		t.Errorf("got %q, %.100v", out, err)
	}
}
