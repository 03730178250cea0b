package tools

import (
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// callArgs are the arguments of asks, edits and reviews alike.
type callArgs struct {
	Cwd       string        `json:"cwd,omitempty" jsonschema_description:"The project's directory. Default: a resumed thread's own, else the client's root."`
	SessionID *string       `json:"sessionId,omitempty" jsonschema_description:"Omit to save nothing. \"new\" starts a saved thread; a returned sessionId continues it."`
	Model     schema.Model  `json:"model,omitempty" jsonschema_description:"Set only if the user names a model."`
	Effort    schema.Effort `json:"reasoningEffort,omitempty" jsonschema_description:"Default: medium, and high for a review."`
}

func (a callArgs) settings() (s consult.Settings, err error) {
	s = consult.Settings{Dir: a.Cwd, Model: a.Model, Effort: a.Effort}
	if a.SessionID != nil {
		s.Session, err = consult.ParseSession(*a.SessionID)
	}
	return s, err
}

// promptArgs are the arguments of asks and edits.
type promptArgs struct {
	Prompt      string   `json:"prompt" jsonschema_description:"The question or task, with the context that Codex needs."`
	Files       []string `json:"files,omitempty" jsonschema_description:"Text files to send with the prompt, as path or path:10-40. Saves Codex a search."`
	IncludeDirs []string `json:"includeDirs,omitempty" jsonschema_description:"Other directories that Codex should know of."`
	callArgs
}

func (a promptArgs) request(s consult.Settings) consult.Request {
	return consult.Request{Settings: s, Prompt: a.Prompt, Files: a.Files, IncludeDirs: a.IncludeDirs}
}

// threadArg names the thread that a tool continues.
type threadArg struct {
	ThreadID string `json:"thread_id" jsonschema_description:"The thread_id of an earlier answer."`
}
