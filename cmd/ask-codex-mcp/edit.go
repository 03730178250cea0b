package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func editCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "edit PROMPT [-]",
		Short:   "Print a patch that Codex proposes, checked and ready for git apply",
		Example: `  ask-codex-mcp edit -f cache.go "Guard the map with a mutex" | git apply`,
	}
	var flags promptFlags
	flags.attach(cmd)
	consultation[schema.EditResponse]{
		run: func(ctx context.Context, c *consult.Consultant, s consult.Settings, args []string) (schema.EditResponse, error) {
			request, err := flags.request(ctx, s, args)
			if err != nil {
				return schema.EditResponse{}, err
			}
			return c.Edit(ctx, request)
		},
		show: func(r schema.EditResponse) error {
			if flags.json {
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
		},
	}.attach(cmd)
	return cmd
}
