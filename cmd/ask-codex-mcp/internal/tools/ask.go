package tools

import (
	"context"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

type askArgs struct {
	promptArgs
	Instructions string           `json:"instructions,omitempty" jsonschema_description:"Extra instructions for this call."`
	WebSearch    schema.WebSearch `json:"webSearch,omitempty" jsonschema_description:"Default: disabled."`
	Sandbox      string           `json:"sandbox,omitempty" jsonschema_description:"Only read-only, the default."`
}

func (k *Kit) askTool() serve.Tool {
	return serve.Spec[askArgs, schema.AskResponse]{
		Name: "ask-codex",
		Description: "Get a second opinion from OpenAI Codex on a question, plan or bug. " +
			"Codex can read the project and cannot change it. It sees none of your conversation.",
		Annotations: consults("Ask Codex"),
		Run:         k.ask,
		Text:        render.Answer,
	}.Tool()
}

func (k *Kit) ask(ctx context.Context, call *serve.Call, in askArgs) (schema.AskResponse, error) {
	const advice = "For changes, ask-codex-edit returns checked edits that you can apply"
	if err := settings.CheckSandbox(in.Sandbox, advice); err != nil {
		return schema.AskResponse{}, invalid(settings.Named("sandbox", err))
	}
	s, err := in.settings(ctx, call, promptNames)
	if err != nil {
		return schema.AskResponse{}, err
	}
	request := in.request(s)
	request.Instructions, request.WebSearch = in.Instructions, in.WebSearch
	return k.consultant.Ask(ctx, request)
}
