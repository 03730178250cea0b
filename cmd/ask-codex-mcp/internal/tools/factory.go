package tools

import (
	"context"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/agents"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
)

func factoryTool() serve.Tool {
	return serve.Spec[agents.Order, agents.Blueprint]{
		Name: agents.FactoryTool,
		Description: "Make the configuration for a new read-only Codex agent: a .mcp.json entry, " +
			"and the same agent as TOML. Writes nothing. Call it again with more options to refine the agent.",
		Annotations: local("Configure a Codex agent"),
		Run: func(_ context.Context, _ *serve.Call, order agents.Order) (agents.Blueprint, error) {
			blueprint, err := agents.Design(order)
			return blueprint, invalid(err)
		},
		Text: render.Blueprint,
	}.Tool()
}
