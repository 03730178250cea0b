package consult

import (
	"context"
	"errors"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/codex"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// runCommand runs one of the model's commands in a sandbox that denies all that the policy does.
// The denials are found afresh each time, since a secret can be created during a call.
func (c *call) runCommand(ctx context.Context, command string) (string, error) {
	denied, err := c.files.Withheld(ctx)
	if err != nil {
		return "", err
	}
	box := codex.Sandbox{Dir: c.plan.policy.Dir(), Readable: c.plan.policy.Roots(), Denied: denied}
	output, err := c.codex.RunCommand(ctx, c.plan.config.Env, box, command)
	if failure, ok := errors.AsType[*schema.Failure](err); ok {
		c.warn("A command was not run, because %s. %s.", failure.Cause, failure.Fix)
		return "", errors.New("commands cannot run here. Use the other tools, and say what you could not check")
	}
	return output, err
}
