package tools

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// callArgs are the arguments of asks, edits and reviews alike.
type callArgs struct {
	Cwd       string        `json:"cwd,omitempty" jsonschema_description:"The project's directory. Default: a resumed thread's own, else the client's root."`
	SessionID *string       `json:"sessionId,omitempty" jsonschema_description:"Omit to save nothing. \"new\" starts a saved thread; a returned sessionId continues it."`
	Model     schema.Model  `json:"model,omitempty" jsonschema_description:"Set only if the user names a model."`
	Effort    schema.Effort `json:"reasoningEffort,omitempty" jsonschema_description:"Such as low, medium, high or xhigh. Default: the user's setting, else medium, and high for a review."`
}

// callNames spell the fields of [callArgs]. Each tool adds those of its other arguments.
var callNames = settings.Names.With(schema.Names{
	schema.FieldDir:     "`cwd`",
	schema.FieldSession: "`sessionId`",
	schema.FieldModel:   "`model`",
	schema.FieldEffort:  "`reasoningEffort`",
})

// parse returns the settings that the arguments give.
func (a callArgs) parse(names schema.Names) (s consult.Settings, err error) {
	s = consult.Settings{Dir: a.Cwd, Model: a.Model, Effort: a.Effort, Names: names}
	if a.SessionID != nil {
		s.Session, err = consult.ParseSession(*a.SessionID)
	}
	return s, names.Apply(err)
}

// settings returns the settings that the arguments and the client give.
func (a callArgs) settings(ctx context.Context, call *serve.Call, names schema.Names) (consult.Settings, error) {
	s, err := a.parse(names)
	if err != nil {
		return s, err
	}
	return withClient(ctx, call, s)
}

// promptArgs are the arguments of asks and edits.
type promptArgs struct {
	Prompt      string   `json:"prompt" jsonschema_description:"The question or task, with the context that Codex needs."`
	Files       []string `json:"files,omitempty" jsonschema_description:"What to send with the prompt: files (path or path:10-40), images, directories or globs. Saves Codex a search."`
	IncludeDirs []string `json:"includeDirs,omitempty" jsonschema_description:"Directories outside the project that Codex may also read."`
	callArgs
}

var promptNames = callNames.With(schema.Names{
	schema.FieldFiles:       "`files`",
	schema.FieldIncludeDirs: "`includeDirs`",
	schema.FieldWebSearch:   "`webSearch`",
})

func (a promptArgs) request(s consult.Settings) consult.Request {
	return consult.Request{Settings: s, Prompt: a.Prompt, Files: a.Files, IncludeDirs: a.IncludeDirs}
}

// threadArg names the thread that a tool continues.
type threadArg struct {
	ThreadID string `json:"thread_id" jsonschema_description:"The thread_id of an earlier answer."`
}

// withClient sends a consultation's progress to the client and, unless s already
// fixes the directory, starts it from the client's root. Return its error as it is.
func withClient(ctx context.Context, call *serve.Call, s consult.Settings) (_ consult.Settings, err error) {
	s.Progress = call.Progress
	if s.DefaultDir == "" && !filepath.IsAbs(s.Dir) {
		s.DefaultDir, err = call.Root(ctx)
	}
	if errors.Is(err, serve.ErrRootsUnanswered) {
		call.Warn(fmt.Sprintf("The client did not list its roots. Check that the directory is the right one, "+
			"and pass %s if not.", s.Names.Of(schema.FieldDir)))
		return s, nil
	}
	return s, err
}

// invalid makes an argument's error, if there is one, a failure of its kind.
func invalid(err error) error {
	if err == nil {
		return nil
	}
	return schema.Failf(schema.InvalidInput, "%v", err)
}
