package tools

import (
	"context"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func (k *Kit) editTool() serve.Tool {
	return serve.Spec[promptArgs, schema.EditResponse]{
		Name: "ask-codex-edit",
		Description: "Have OpenAI Codex propose a code change. Returns edits that were checked against the files, " +
			"and the same as a patch. Nothing is written: you decide what to apply.",
		Annotations: consults("Ask Codex for edits"),
		Run:         k.edit,
		Text:        render.Edits,
	}.Tool()
}

func (k *Kit) edit(ctx context.Context, call *serve.Call, in promptArgs) (schema.EditResponse, error) {
	s, err := in.settings(ctx, call, promptNames)
	if err != nil {
		return schema.EditResponse{}, err
	}
	return k.consultant.Edit(ctx, in.request(s))
}
