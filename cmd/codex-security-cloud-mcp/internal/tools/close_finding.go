package tools

import (
	"context"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/cloud"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
)

type closeArgs struct {
	versionArgs
	Status cloud.Resolution `json:"status"`
	Reason string           `json:"reason" jsonschema_description:"Why; it is recorded on the finding."`
}

func closeFinding(client *cloud.Client) serve.Tool {
	return serve.Spec[closeArgs, state]{
		Name: "close_finding",
		Description: "Close a finding for everyone who can see it. " +
			"Fails if the finding has changed since the given version.",
		Annotations: changingStatus("Close a finding"),
		Run: func(ctx context.Context, _ *serve.Call, in closeArgs) (state, error) {
			f, err := client.Close(ctx, in.FindingID, in.Version, in.Status, in.Reason)
			return stateOf(f), err
		},
	}.Tool()
}
