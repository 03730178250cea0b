package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// flagNames spell the fields of [callFlags]. Each command adds those of its other flags.
var flagNames = settings.Names.With(schema.Names{
	schema.FieldDir:     "--cwd",
	schema.FieldSession: "--session",
	schema.FieldModel:   "--model",
	schema.FieldEffort:  "--effort",
})

// callFlags are the flags of every command that consults Codex.
type callFlags struct {
	dir, session string
	model        schema.Model
	effort       schema.Effort
}

func (f *callFlags) attach(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&f.dir, "cwd", "C", "", "the project's `directory`")
	flags.StringVarP((*string)(&f.model), "model", "m", "", "the `model` that answers")
	flags.StringVar((*string)(&f.effort), "effort", "",
		"how hard the model thinks: a `level` such as low, medium, high or xhigh")
	completeFlag(cmd, "effort", schema.Efforts)
	flags.StringVar(&f.session, "session", "", "save the thread (new), or continue the one with this `id`")
}

// settings returns the settings that the flags give.
func (f *callFlags) settings(names schema.Names) (s consult.Settings, err error) {
	s = consult.Settings{Dir: f.dir, Model: f.model, Effort: f.effort, Names: names}
	if f.session != "" {
		s.Session, err = consult.ParseSession(f.session)
		// In a shell, the directory is where the user is, not where the thread was.
		s.Dir = cmp.Or(s.Dir, ".")
	}
	return s, names.Apply(err)
}

// showProgress draws the progress of the call that s describes, if stderr is a
// terminal. Call stop before printing anything else.
func showProgress(s *consult.Settings) (stop func()) {
	if !takesEscapes(os.Stderr) {
		return func() {}
	}
	s.Progress, stop = render.Progress(os.Stderr)
	return stop
}
