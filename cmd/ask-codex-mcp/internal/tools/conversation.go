package tools

import (
	"context"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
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

var conversationNames = settings.Names.With(schema.Names{
	schema.FieldDir:     "`working_directory`",
	schema.FieldSession: "`thread_id`",
	schema.FieldFiles:   "the `files` of ask-codex",
})

func (k *Kit) startConversationTool() serve.Tool {
	return serve.Spec[startArgs, conversationResponse]{
		Name: "start_new_conversation",
		Description: "Start a saved, read-only conversation with OpenAI Codex. " +
			"Returns a thread_id for continue_conversation.",
		Annotations: consults("Start a conversation with Codex"),
		Run:         k.startConversation,
		Text:        conversationResponse.text,
	}.Tool()
}

func (k *Kit) continueConversationTool() serve.Tool {
	return serve.Spec[continueArgs, conversationResponse]{
		Name:        "continue_conversation",
		Description: "Continue a saved conversation with OpenAI Codex, which remembers its earlier turns.",
		Annotations: consults("Continue a conversation with Codex"),
		Run:         k.continueConversation,
		Text:        conversationResponse.text,
	}.Tool()
}

func (k *Kit) startConversation(ctx context.Context, call *serve.Call, in startArgs) (conversationResponse, error) {
	return k.converse(ctx, call, in, consult.NewSession())
}

func (k *Kit) continueConversation(
	ctx context.Context, call *serve.Call, in continueArgs,
) (conversationResponse, error) {
	session, err := consult.Resume(in.ThreadID)
	if err != nil {
		return conversationResponse{}, conversationNames.Apply(err)
	}
	return k.converse(ctx, call, in.startArgs, session)
}

func (k *Kit) converse(
	ctx context.Context, call *serve.Call, in startArgs, session consult.Session,
) (conversationResponse, error) {
	s, err := withClient(ctx, call, consult.Settings{Dir: in.Dir, Session: session, Names: conversationNames})
	if err != nil {
		return conversationResponse{}, err
	}
	answer, err := k.consultant.Ask(ctx, consult.Request{Settings: s, Prompt: in.Prompt})
	return conversationResponse{answer, answer.SessionID}, err
}
