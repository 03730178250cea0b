package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
)

type editFlags struct {
	promptFlags
}

func editCommand() *cobra.Command {
	var flags editFlags
	cmd := &cobra.Command{
		Use:     "edit PROMPT [-]",
		Short:   "Print a patch that Codex proposes, checked and ready for git apply",
		Example: `  ask-codex-mcp edit -f cache.go "Guard the map with a mutex" | git apply`,
		RunE:    withSettings(flags.edit),
	}
	flags.attach(cmd)
	return cmd
}

func (f *editFlags) edit(cmd *cobra.Command, args []string, values settings.Values) error {
	request, err := f.request(cmd.Context(), args)
	if err != nil {
		return err
	}
	consultant := consult.New(values.Options)
	defer consultant.Close()
	stop := showProgress(&request.Settings)
	r, err := consultant.Edit(cmd.Context(), request)
	stop()
	if err != nil {
		return err
	}
	if f.json {
		return output(render.JSON(r))
	}
	note("%s", r.Response)
	for _, edit := range r.Rejected {
		note("rejected %q: %s", edit.File, edit.Reason)
	}
	defer noteFacts(r.AskResponse)
	// Anywhere but on a terminal, every byte of a patch matters.
	if isTerminal(os.Stdout) {
		return output(render.Safe(r.Patch))
	}
	return output(r.Patch)
}
