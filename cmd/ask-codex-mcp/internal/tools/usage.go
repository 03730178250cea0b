package tools

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func (k *Kit) usageTool() serve.Tool {
	return serve.Spec[struct{}, schema.UsageStats]{
		Name:        "get-usage-stats",
		Description: "Count the calls and tokens spent on Codex since this server started, by model and by thread.",
		Annotations: local("Codex usage"),
		Run: func(context.Context, *serve.Call, struct{}) (schema.UsageStats, error) {
			return k.consultant.Usage(), nil
		},
		Text: render.Stats,
	}.Tool()
}

func (k *Kit) addUsageResource(server *mcp.Server) {
	resource := &mcp.Resource{
		URI: "usage://current-session", Name: "usage", MIMEType: "application/json",
		Description: "The calls and tokens spent on Codex since this server started.",
	}
	server.AddResource(resource, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		contents := &mcp.ResourceContents{
			URI: resource.URI, MIMEType: resource.MIMEType, Text: render.JSON(k.consultant.Usage()),
		}
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{contents}}, nil
	})
}
