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
	BaseInstructions      string             `json:"base-instructions,omitempty" jsonschema_description:"Replaces the system prompt."`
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

// mcpServer has the two tools of `codex mcp-server`, which Codex no longer offers.
type mcpServer struct {
	consultant *consult.Consultant
	// defaults are the values of the command's -c flags.
	defaults settings.Overrides
}

var (
	codexNames = settings.Names.With(schema.Names{
		schema.FieldDir:     "`cwd`",
		schema.FieldSession: "`threadId`",
		schema.FieldModel:   "`model`",
		schema.FieldEffort:  "`config.model_reasoning_effort`",
	})
	// A reply keeps what its thread began with, so only a new thread can change these.
	codexReplyNames = codexNames.With(schema.Names{
		schema.FieldDir:    "the `cwd` of a new `codex` call",
		schema.FieldModel:  "the `model` of a new `codex` call",
		schema.FieldEffort: "the `config.model_reasoning_effort` of a new `codex` call",
	})
)

func (m mcpServer) tools() []serve.Tool {
	return []serve.Tool{
		serve.Spec[codexArgs, codexResponse]{
			Name:        "codex",
			Description: "Start a saved, read-only conversation with OpenAI Codex. Returns a threadId for codex-reply.",
			Annotations: consults("Codex"),
			Run:         m.start,
			Text:        codexResponse.text,
		}.Tool(),
		serve.Spec[codexReplyArgs, codexResponse]{
			Name:        "codex-reply",
			Description: "Continue a conversation with OpenAI Codex, on the model and effort with which it began.",
			Annotations: consults("Codex Reply"),
			Run:         m.reply,
			Text:        codexResponse.text,
		}.Tool(),
	}
}

func (m mcpServer) start(ctx context.Context, call *serve.Call, in codexArgs) (codexResponse, error) {
	modes := settings.Overrides{Sandbox: in.Sandbox, Approval: in.Approval}
	if err := cmp.Or(modes.Check(), in.Config.Check()); err != nil {
		return codexResponse{}, invalid(err)
	}
	s := consult.Settings{
		Dir: in.Cwd, Session: consult.NewSession(), Defaults: consult.FromCodexConfig, Names: codexNames,
		Model: cmp.Or(in.Model, in.Config.Model, m.defaults.Model), Effort: cmp.Or(in.Config.Effort, m.defaults.Effort),
	}
	if in.Cwd != "" {
		s.DefaultDir = "." // In the original, a relative cwd starts from the server's directory.
	}
	s, err := withClient(ctx, call, s)
	if err != nil {
		return codexResponse{}, err
	}
	answer, err := m.consultant.Ask(ctx, consult.Request{
		Settings: s, Prompt: in.Prompt, BaseInstructions: in.BaseInstructions, Role: in.DeveloperInstructions,
	})
	return codexResponse{answer, answer.SessionID, answer.Response}, err
}

func (m mcpServer) reply(ctx context.Context, call *serve.Call, in codexReplyArgs) (codexResponse, error) {
	session, err := consult.Resume(in.ThreadID)
	if err != nil {
		return codexResponse{}, codexReplyNames.Apply(err)
	}
	s := consult.Settings{Session: session, Defaults: consult.FromThread, Names: codexReplyNames}
	if s, err = withClient(ctx, call, s); err != nil {
		return codexResponse{}, err
	}
	answer, err := m.consultant.Ask(ctx, consult.Request{Settings: s, Prompt: in.Prompt})
	return codexResponse{answer, answer.SessionID, answer.Response}, err
}
