package consult

import (
	"context"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/codex"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
)

// runCommand runs one of the model's commands in a sandbox that denies all that the policy does.
// The denials are found afresh each time, since a secret can be created during a call.
func runCommand(ctx context.Context, client *codex.Client, p plan, files *snapshot.Snapshot, command string) (string, error) {
	denied, err := files.Withheld(ctx)
	if err != nil {
		return "", err
	}
	box := codex.Sandbox{Dir: p.policy.Dir(), Readable: p.policy.Roots(), Denied: denied}
	return client.RunCommand(ctx, p.config.Env, box, command)
}
