package tools

import (
	"cmp"
	"context"
	"slices"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/program"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

type pingArgs struct {
	Message string `json:"message,omitempty" jsonschema_description:"Text to echo. Default: Pong."`
}

// pingTool checks the set-up that a call with these settings would use.
func (k *Kit) pingTool(s consult.Settings) serve.Tool {
	s.Names = settings.Names
	return serve.Spec[pingArgs, schema.PingResponse]{
		Name: "ping",
		Description: "Check that Codex is installed, logged in and can read files, with a fix for each failure. " +
			"Spends no tokens.",
		Annotations: local("Check the Codex set-up"),
		Run: func(ctx context.Context, _ *serve.Call, in pingArgs) (schema.PingResponse, error) {
			checks := k.consultant.Check(ctx, s)
			return schema.PingResponse{
				Message: cmp.Or(in.Message, "Pong"), Version: program.Version(), Checks: checks,
				Ready: !slices.ContainsFunc(checks, func(c schema.Check) bool { return c.Status == schema.Fail }),
			}, nil
		},
		Text: render.Ping,
	}.Tool()
}
