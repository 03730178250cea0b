package main

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// consultation defines what a command that consults Codex does.
type consultation[Out any] struct {
	run  func(ctx context.Context, c *consult.Consultant, s consult.Settings, args []string) (Out, error)
	show func(Out) error
}

// attach gives cmd the flags that all consultations have, and makes it run this one.
func (c consultation[Out]) attach(cmd *cobra.Command) {
	var call consult.Settings
	var session string
	flags := cmd.Flags()
	flags.StringVarP(&call.Dir, "cwd", "C", "", "the project's `directory`")
	flags.StringVarP((*string)(&call.Model), "model", "m", "", "the `model` that answers")
	choiceFlag(cmd, &call.Effort, "effort", "how hard the model thinks", schema.Efforts)
	flags.StringVar(&session, "session", "", "save the thread (new), or continue the one with this `id`")

	cmd.RunE = withSettings(func(cmd *cobra.Command, args []string, s settings.Settings) (err error) {
		if session != "" {
			if call.Session, err = consult.ParseSession(session); err != nil {
				return err
			}
			// In a shell, the directory is where the user is, not where the thread was.
			call.Dir = cmp.Or(call.Dir, ".")
		}
		consultant := consult.New(s.Options)
		defer consultant.Close()
		stopProgress := func() {}
		// Progress would draw over a prompt that is being typed.
		if takesEscapes(os.Stderr) && (!readsStdin(args) || !isTerminal(os.Stdin)) {
			call.Progress, stopProgress = render.Progress(os.Stderr)
		}
		out, err := c.run(cmd.Context(), consultant, call, args)
		stopProgress()
		if err != nil {
			return err
		}
		return c.show(out)
	})
}
