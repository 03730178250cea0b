package tools

import (
	"context"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

type askArgs struct {
	promptArgs
	Instructions string           `json:"instructions,omitempty" jsonschema_description:"Extra instructions for this call."`
	WebSearch    schema.WebSearch `json:"webSearch,omitempty" jsonschema_description:"Default: disabled."`
	Sandbox      string           `json:"sandbox,omitempty" jsonschema_description:"Only read-only, the default."`
}

func (k *Kit) ask() serve.Tool {
	return consulting(k, consultation[askArgs, schema.AskResponse]{
		name:  "ask-codex",
		title: "Ask Codex",
		description: "Get a second opinion from OpenAI Codex on a question, plan or bug. " +
			"Codex can read the project and cannot change it. It sees none of your conversation.",
		settings: func(in askArgs) (consult.Settings, error) {
			if err := settings.CheckSandbox(in.Sandbox, "For changes, ask-codex-edit returns checked edits that you can apply"); err != nil {
				return consult.Settings{}, invalid(settings.Named("sandbox", err))
			}
			return in.settings()
		},
		run: func(ctx context.Context, in askArgs, s consult.Settings) (schema.AskResponse, error) {
			r := in.request(s)
			r.Instructions, r.WebSearch = in.Instructions, in.WebSearch
			return k.consultant.Ask(ctx, r)
		},
		text: render.Answer,
	})
}
