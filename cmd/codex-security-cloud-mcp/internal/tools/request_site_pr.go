package tools

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/cloud"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
)

type sitePRResult struct {
	state
	RequestStatus string             `json:"requestStatus,omitempty" jsonschema_description:"The service's word on the request."`
	SitePR        *cloud.PullRequest `json:"sitePr,omitempty"`
	NextStep      string             `json:"nextStep,omitempty" jsonschema_description:"Present if no pull request has appeared yet."`
}

func requestSitePR(client *cloud.Client) serve.Tool {
	return serve.Spec[findingArg, sitePRResult]{
		Name: "request_site_pr",
		Description: "Have Codex Security Cloud open a pull request with a finding's fix in the hosted repository, " +
			"and wait about 5 seconds for it. Changes nothing locally.",
		Annotations: mcp.ToolAnnotations{
			Title: "Request a pull request", DestructiveHint: new(false), OpenWorldHint: new(true),
		},
		Run: func(ctx context.Context, _ *serve.Call, in findingArg) (sitePRResult, error) {
			outcome, err := client.RequestPullRequest(ctx, in.FindingID)
			out := sitePRResult{
				state: stateOf(outcome.Finding), RequestStatus: outcome.RequestStatus,
				SitePR: outcome.Finding.PullRequest(),
			}
			if out.SitePR == nil {
				out.NextStep = "The request was accepted, but no pull request has appeared yet. " +
					"Do not repeat it: call get_finding in a minute and look for sitePr."
			}
			if outcome.PollErr != nil {
				out.NextStep += " Looking for it failed: " + outcome.PollErr.Error()
			}
			return out, err
		},
	}.Tool()
}
