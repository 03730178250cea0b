package tools

import (
	"cmp"
	"context"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

type codexArgs struct {
	Prompt                string             `json:"prompt" jsonschema_description:"What to ask Codex."`
	Cwd                   string             `json:"cwd,omitempty" jsonschema_description:"The project's directory, absolute or relative to the server's."`
	Model                 schema.Model       `json:"model,omitempty"`
	Sandbox               string             `json:"sandbox,omitempty" jsonschema_description:"Only read-only, the default."`
	Approval              string             `json:"approval-policy,omitempty" jsonschema_description:"Every policy runs as never."`
	BaseInstructions      string             `json:"base-instructions,omitempty" jsonschema_description:"Replaces Codex's own instructions."`
	DeveloperInstructions string             `json:"developer-instructions,omitempty" jsonschema_description:"Instructions for the conversation."`
	Config                settings.Overrides `json:"config,omitzero"`
}

type codexReplyArgs struct {
	Prompt   string `json:"prompt" jsonschema_description:"The next message."`
	ThreadID string `json:"threadId" jsonschema_description:"The threadId of an earlier answer."`
}

type codexResponse struct {
	schema.AskResponse
	ThreadID string `json:"threadId,omitempty"`
	Content  string `json:"content,omitempty" jsonschema_description:"The same as response."`
}

func (r codexResponse) text() string { return render.Answer(r.AskResponse) }

func asCodexResponse(r schema.AskResponse, err error) (codexResponse, error) {
	return codexResponse{r, r.SessionID, r.Response}, err
}

func (k *Kit) codex(defaults settings.Overrides) serve.Tool {
	return consulting(k, consultation[codexArgs, codexResponse]{
		name:        "codex",
		title:       "Codex",
		description: "Start a saved, read-only conversation with OpenAI Codex. Returns a threadId for codex-reply.",
		settings: func(in codexArgs) (consult.Settings, error) {
			s := consult.Settings{
				Dir: in.Cwd, Session: consult.NewSession(), Defaults: consult.FromCodexConfig,
				Model: cmp.Or(in.Model, in.Config.Model, defaults.Model), Effort: cmp.Or(in.Config.Effort, defaults.Effort),
			}
			if in.Cwd != "" {
				s.DefaultDir = "."
			}
			return s, invalid(cmp.Or(settings.Overrides{Sandbox: in.Sandbox, Approval: in.Approval}.Check(), in.Config.Check()))
		},
		run: func(ctx context.Context, in codexArgs, s consult.Settings) (codexResponse, error) {
			return asCodexResponse(k.consultant.Ask(ctx, consult.Request{
				Settings: s, Prompt: in.Prompt, BaseInstructions: in.BaseInstructions, Role: in.DeveloperInstructions,
			}))
		},
		text: codexResponse.text,
	})
}

func (k *Kit) codexReply() serve.Tool {
	return consulting(k, consultation[codexReplyArgs, codexResponse]{
		name:        "codex-reply",
		title:       "Codex Reply",
		description: "Continue a conversation with OpenAI Codex, on the model and effort with which it began.",
		settings: func(in codexReplyArgs) (consult.Settings, error) {
			session, err := consult.Resume(in.ThreadID)
			return consult.Settings{Session: session, Defaults: consult.FromThread}, err
		},
		run: func(ctx context.Context, in codexReplyArgs, s consult.Settings) (codexResponse, error) {
			return asCodexResponse(k.consultant.Ask(ctx, consult.Request{Settings: s, Prompt: in.Prompt}))
		},
		text: codexResponse.text,
	})
}
