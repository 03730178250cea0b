package proc

import (
	"context"
	"os/exec"
	"time"
)

// RunDetached runs a program that must not be cut short: no signal to this process reaches it, and it goes on if
// this process ends. Until then it is killed only after timeout. Its output is discarded.
func (c Command) RunDetached(timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, c.Path, c.Args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.SysProcAttr = c.Dir, c.Env, c.Stdin, detachedAttr()
	return cmd.Run()
}
