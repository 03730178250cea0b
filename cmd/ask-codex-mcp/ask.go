package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func askCommand() *cobra.Command {
	var flags promptFlags
	cmd := &cobra.Command{
		Use:     "ask PROMPT [-]",
		Short:   "Ask Codex one question",
		Example: `  ask-codex-mcp ask -f cache.go "Can two writers corrupt this cache?"`,
		RunE:    withSettings(flags.ask),
	}
	flags.attach(cmd)
	choiceFlag(cmd, &flags.webSearch, "web-search", "whether Codex may search the web", schema.WebSearches)
	return cmd
}

func (f *promptFlags) ask(cmd *cobra.Command, args []string, values settings.Values) error {
	request, err := f.request(cmd.Context(), args)
	if err != nil {
		return err
	}
	consultant := consult.New(values.Options)
	defer consultant.Close()
	stop := showProgress(&request.Settings)
	answer, err := consultant.Ask(cmd.Context(), request)
	stop()
	if err != nil {
		return err
	}
	if f.json {
		return output(render.JSON(answer))
	}
	defer noteFacts(answer)
	return output(strings.TrimSuffix(render.Safe(answer.Response), "\n") + "\n")
}
