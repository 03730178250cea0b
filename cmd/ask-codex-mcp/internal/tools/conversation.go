package tools

import (
	"context"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

type startArgs struct {
	Prompt string `json:"prompt" jsonschema_description:"What to ask Codex."`
	Dir    string `json:"working_directory,omitempty" jsonschema_description:"The project's directory. Default: the thread's own, else the client's root."`
}

type continueArgs struct {
	threadArg
	startArgs
}

type conversationResponse struct {
	schema.AskResponse
	ThreadID string `json:"thread_id,omitempty"`
}

func (r conversationResponse) text() string { return render.Answer(r.AskResponse) }

func (k *Kit) converse(ctx context.Context, in startArgs, s consult.Settings) (conversationResponse, error) {
	answer, err := k.consultant.Ask(ctx, consult.Request{Settings: s, Prompt: in.Prompt})
	return conversationResponse{answer, answer.SessionID}, err
}

func (k *Kit) startConversation() serve.Tool {
	return consulting(k, consultation[startArgs, conversationResponse]{
		name:        "start_new_conversation",
		title:       "Start a conversation with Codex",
		description: "Start a saved, read-only conversation with OpenAI Codex. Returns a thread_id for continue_conversation.",
		settings: func(in startArgs) (consult.Settings, error) {
			return consult.Settings{Dir: in.Dir, Session: consult.NewSession()}, nil
		},
		run:  k.converse,
		text: conversationResponse.text,
	})
}

func (k *Kit) continueConversation() serve.Tool {
	return consulting(k, consultation[continueArgs, conversationResponse]{
		name:        "continue_conversation",
		title:       "Continue a conversation with Codex",
		description: "Continue a saved conversation with OpenAI Codex, which remembers its earlier turns.",
		settings: func(in continueArgs) (consult.Settings, error) {
			session, err := consult.Resume(in.ThreadID)
			return consult.Settings{Dir: in.Dir, Session: session}, err
		},
		run: func(ctx context.Context, in continueArgs, s consult.Settings) (conversationResponse, error) {
			return k.converse(ctx, in.startArgs, s)
		},
		text: conversationResponse.text,
	})
}
