package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/selfping"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
)

func pingCommand() *cobra.Command {
	var serverOnly, asJSON bool
	cmd := &cobra.Command{
		Use:     "ping",
		Aliases: []string{"doctor"},
		Short:   "Start the server and check that Codex is ready, spending no tokens",
		Args:    cobra.NoArgs,
		RunE: withSettings(func(cmd *cobra.Command, _ []string, _ settings.Values) error {
			response, err := selfping.Ping(cmd.Context())
			if err != nil {
				return exitError{err, exitFailed}
			}
			text := render.Safe(render.Ping(response)) + "\n"
			if serverOnly {
				text = "The server answers, which is all that --server-only asks. It says:\n\n" + text
			}
			if asJSON {
				text = render.JSON(response)
			}
			if err := output(text); err != nil || response.Ready || serverOnly {
				return err
			}
			return exitError{errors.New("not ready"), exitNo}
		}),
	}
	cmd.Flags().BoolVar(&serverOnly, "server-only", false, "pass if the server answers, even without Codex")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	return cmd
}
