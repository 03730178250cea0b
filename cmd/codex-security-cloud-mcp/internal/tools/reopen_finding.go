package tools

import (
	"context"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/cloud"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
)

func reopenFinding(client *cloud.Client) serve.Tool {
	return serve.Spec[versionArgs, state]{
		Name:        "reopen_finding",
		Description: "Set a finding's status back to new. Fails if the finding has changed since the given version.",
		Annotations: changingStatus("Reopen a finding"),
		Run: func(ctx context.Context, _ *serve.Call, in versionArgs) (state, error) {
			f, err := client.Reopen(ctx, in.FindingID, in.Version)
			return stateOf(f), err
		},
	}.Tool()
}
