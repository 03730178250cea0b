package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func askCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "ask PROMPT [-]",
		Short:   "Ask Codex one question",
		Example: `  ask-codex-mcp ask -f cache.go "Can two writers corrupt this cache?"`,
	}
	var flags promptFlags
	flags.attach(cmd)
	choiceFlag(cmd, &flags.WebSearch, "web-search", "whether Codex may search the web", schema.WebSearches)
	consultation[schema.AskResponse]{
		run: func(ctx context.Context, c *consult.Consultant, s consult.Settings, args []string) (schema.AskResponse, error) {
			request, err := flags.request(ctx, s, args)
			if err != nil {
				return schema.AskResponse{}, err
			}
			return c.Ask(ctx, request)
		},
		show: func(r schema.AskResponse) error {
			if flags.json {
				return output(render.JSON(r))
			}
			defer noteFacts(r)
			return output(strings.TrimSuffix(render.Safe(r.Response), "\n") + "\n")
		},
	}.attach(cmd)
	return cmd
}
