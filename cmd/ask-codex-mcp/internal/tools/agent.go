package tools

import (
	"cmp"
	"context"
	"fmt"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/agents"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

type agentArgs struct {
	Prompt         string           `json:"prompt" jsonschema_description:"The question or task, with the context that the agent needs."`
	Cwd            string           `json:"cwd,omitempty" jsonschema_description:"The project's directory, in place of the agent's own."`
	Model          schema.Model     `json:"model,omitempty" jsonschema_description:"Set only if the user names a model."`
	Effort         schema.Effort    `json:"effort,omitempty" jsonschema_description:"Such as low, medium, high or xhigh."`
	AdditionalDirs []string         `json:"additionalDirs,omitempty" jsonschema_description:"Directories outside the project that the agent may also read."`
	WebSearch      schema.WebSearch `json:"webSearchMode,omitempty"`
	Instructions   string           `json:"instructions,omitempty" jsonschema_description:"Extra instructions for this call."`
	Sandbox        string           `json:"sandboxMode,omitempty" jsonschema_description:"No effect: always read-only."`
	Approval       string           `json:"approvalPolicy,omitempty" jsonschema_description:"No effect: nothing escalates."`
	Network        bool             `json:"networkAccess,omitempty" jsonschema_description:"No effect: there is no network."`
}

type agentReplyArgs struct {
	threadArg
	agentArgs
}

type agentResponse struct {
	conversationResponse
	Result string `json:"result,omitempty" jsonschema_description:"The same as response."`
}

var agentNames = settings.Names.With(schema.Names{
	schema.FieldDir:         "`cwd`",
	schema.FieldSession:     "`thread_id`",
	schema.FieldModel:       "`model`",
	schema.FieldEffort:      "`effort`",
	schema.FieldIncludeDirs: "`additionalDirs`",
	schema.FieldWebSearch:   "`webSearchMode`",
})

// agent serves the tools of one named agent.
type agent struct {
	agents.Agent
	consultant *consult.Consultant
}

// tools returns the agent's tools, under the names that [agents.Agent.ToolNames] gives.
func (a agent) tools() []serve.Tool {
	const generic = "Send a question or task to OpenAI Codex, which can read the project and cannot change it."
	tools := []serve.Tool{serve.Spec[agentArgs, agentResponse]{
		Name:        a.Name,
		Description: cmp.Or(a.Description, generic),
		Annotations: consults(""),
		Run:         a.start,
		Text:        agentResponse.text,
	}.Tool()}
	if a.Persists() {
		tools = append(tools, serve.Spec[agentReplyArgs, agentResponse]{
			Name:        a.Name + agents.ReplySuffix,
			Description: "Continue a conversation that " + a.Name + " began.",
			Annotations: consults(""),
			Run:         a.reply,
			Text:        agentResponse.text,
		}.Tool())
	}
	if a.Edits {
		tools = append(tools, serve.Spec[promptArgs, schema.EditResponse]{
			Name: a.Name + agents.EditSuffix,
			Description: "Have " + a.Name + " propose edits, which are checked against the files and not applied. " +
				a.Description,
			Annotations: consults(""),
			Run:         a.edit,
			Text:        render.Edits,
		}.Tool())
	}
	return tools
}

func (a agent) start(ctx context.Context, call *serve.Call, in agentArgs) (agentResponse, error) {
	var session consult.Session
	if a.Persists() {
		session = consult.NewSession()
	}
	return a.ask(ctx, call, in, session)
}

func (a agent) reply(ctx context.Context, call *serve.Call, in agentReplyArgs) (agentResponse, error) {
	session, err := consult.Resume(in.ThreadID)
	if err != nil {
		return agentResponse{}, agentNames.Apply(err)
	}
	return a.ask(ctx, call, in.agentArgs, session)
}

func (a agent) ask(
	ctx context.Context, call *serve.Call, in agentArgs, session consult.Session,
) (agentResponse, error) {
	s, err := withClient(ctx, call, a.Settings(consult.Settings{
		Dir: in.Cwd, Model: in.Model, Effort: in.Effort, Session: session, Names: agentNames,
	}))
	if err != nil {
		return agentResponse{}, err
	}
	if in.Network || settings.CheckSandbox(in.Sandbox, "") != nil {
		call.Warn("sandboxMode and networkAccess cannot loosen anything: Codex ran read-only, and changed no file.")
	}
	answer, err := a.consultant.Ask(ctx, a.Request(consult.Request{
		Settings: s, Prompt: in.Prompt, IncludeDirs: in.AdditionalDirs,
		Instructions: in.Instructions, WebSearch: in.WebSearch,
	}))
	return agentResponse{conversationResponse{answer, answer.SessionID}, answer.Response}, err
}

func (a agent) edit(ctx context.Context, call *serve.Call, in promptArgs) (schema.EditResponse, error) {
	if in.SessionID != nil && !a.Persists() {
		return schema.EditResponse{}, invalid(fmt.Errorf("%s saves no threads. Leave out sessionId", a.Name))
	}
	s, err := in.parse(promptNames)
	if err != nil {
		return schema.EditResponse{}, err
	}
	if s, err = withClient(ctx, call, a.Settings(s)); err != nil {
		return schema.EditResponse{}, err
	}
	return a.consultant.Edit(ctx, a.Request(in.request(s)))
}
