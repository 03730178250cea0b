package tools

import (
	"context"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func (k *Kit) edit() serve.Tool {
	return consulting(k, consultation[promptArgs, schema.EditResponse]{
		name:  "ask-codex-edit",
		title: "Ask Codex for edits",
		description: "Have OpenAI Codex propose a code change. Returns edits that were checked against the files, " +
			"and the same as a patch. Nothing is written: you decide what to apply.",
		settings: promptArgs.settings,
		run: func(ctx context.Context, in promptArgs, s consult.Settings) (schema.EditResponse, error) {
			return k.consultant.Edit(ctx, in.request(s))
		},
		text: render.Edits,
	})
}
