package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

type editFlags struct {
	promptFlags
	partial bool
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
	cmd.Flags().BoolVar(&flags.partial, "partial", false, "print the result although some edits were rejected")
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
	withheld := len(r.Rejected) > 0 && !f.partial
	if f.json && !withheld {
		return output(render.JSON(r))
	}
	note("%s", r.Response)
	for _, edit := range r.Rejected {
		note("rejected %q: %s", edit.File, edit.Reason)
	}
	if withheld {
		noteFacts(r.AskResponse)
		return schema.Failf(schema.BadAnswer, "only a part of the change applies, so nothing was printed").
			WithFix("Ask again, or add --partial to accept a part")
	}
	defer noteFacts(r.AskResponse)
	// Anywhere but on a terminal, every byte of a patch matters.
	if isTerminal(os.Stdout) {
		return output(render.Safe(r.Patch))
	}
	return output(render.Patch(r.Patch))
}
