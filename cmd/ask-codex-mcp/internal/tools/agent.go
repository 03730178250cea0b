package tools

import (
	"cmp"
	"context"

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
	Effort         schema.Effort    `json:"effort,omitempty"`
	AdditionalDirs []string         `json:"additionalDirs,omitempty" jsonschema_description:"Other directories that the agent should know of."`
	WebSearch      schema.WebSearch `json:"webSearchMode,omitempty"`
	Instructions   string           `json:"instructions,omitempty" jsonschema_description:"Extra instructions for this call."`
	Sandbox        string           `json:"sandboxMode,omitempty" jsonschema_description:"No effect: always read-only."`
	Approval       string           `json:"approvalPolicy,omitempty" jsonschema_description:"No effect: nothing escalates."`
	Network        bool             `json:"networkAccess,omitempty" jsonschema_description:"No effect: commands have no network."`
}

type agentReplyArgs struct {
	threadArg
	agentArgs
}

type agentResponse struct {
	conversationResponse
	Result string `json:"result,omitempty" jsonschema_description:"The same as response."`
}

// agent makes an agent's tools, under the names that [agents.Agent.ToolNames] gives.
func (k *Kit) agent(a agents.Agent) []serve.Tool {
	description := cmp.Or(a.Description, "Send a question or task to OpenAI Codex, which can read the project and cannot change it.")
	ask := func(ctx context.Context, in agentArgs, s consult.Settings) (agentResponse, error) {
		answer, err := k.consultant.Ask(ctx, a.Request(consult.Request{
			Settings: s, Prompt: in.Prompt, IncludeDirs: in.AdditionalDirs, Instructions: in.Instructions, WebSearch: in.WebSearch,
		}))
		if in.Network || settings.CheckSandbox(in.Sandbox, "") != nil {
			answer.Warn("sandboxMode and networkAccess cannot loosen anything: Codex ran read-only, and changed no file.")
		}
		return agentResponse{conversationResponse{answer, answer.SessionID}, answer.Response}, err
	}
	tools := []serve.Tool{consulting(k, consultation[agentArgs, agentResponse]{
		name: a.Name, description: description,
		settings: func(in agentArgs) (consult.Settings, error) {
			s := consult.Settings{Dir: in.Cwd, Model: in.Model, Effort: in.Effort}
			if a.Persists() {
				s.Session = consult.NewSession()
			}
			return a.Settings(s), nil
		},
		run: ask, text: agentResponse.text,
	})}
	if a.Persists() {
		tools = append(tools, consulting(k, consultation[agentReplyArgs, agentResponse]{
			name: a.Name + agents.ReplySuffix, description: "Continue a conversation that " + a.Name + " began.",
			settings: func(in agentReplyArgs) (consult.Settings, error) {
				session, err := consult.Resume(in.ThreadID)
				return a.Settings(consult.Settings{Dir: in.Cwd, Model: in.Model, Effort: in.Effort, Session: session}), err
			},
			run: func(ctx context.Context, in agentReplyArgs, s consult.Settings) (agentResponse, error) {
				return ask(ctx, in.agentArgs, s)
			},
			text: agentResponse.text,
		}))
	}
	if a.Edits {
		tools = append(tools, consulting(k, consultation[promptArgs, schema.EditResponse]{
			name:        a.Name + agents.EditSuffix,
			description: "Have " + a.Name + " propose edits, which are checked against the files and not applied. " + a.Description,
			settings: func(in promptArgs) (consult.Settings, error) {
				if in.SessionID != nil && !a.Persists() {
					return consult.Settings{}, schema.Failf(schema.InvalidInput, "%s saves no threads. Leave out sessionId", a.Name)
				}
				s, err := in.settings()
				return a.Settings(s), err
			},
			run: func(ctx context.Context, in promptArgs, s consult.Settings) (schema.EditResponse, error) {
				return k.consultant.Edit(ctx, a.Request(in.request(s)))
			},
			text: render.Edits,
		}))
	}
	return tools
}
