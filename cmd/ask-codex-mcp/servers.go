package main

import (
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/agents"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/tools"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
)

func serveStdio(cmd *cobra.Command, s settings.Values, server func(*tools.Kit) *mcp.Server) error {
	if isTerminal(os.Stdin) {
		note("This is an MCP server, and it is waiting for a client on stdin. " +
			"See --help for the commands; Ctrl-C stops it.")
	}
	kit := tools.NewKit(s)
	defer kit.Close()
	return serve.Run(cmd.Context(), server(kit), os.Stdin, os.Stdout)
}

func agentsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "agents [FILE]",
		Short: "Serve named agents and their factory over MCP",
		Long: "Serve each [agents.NAME] table of a TOML file as MCP tools or, without FILE, " +
			"one agent from the CODEX_ variables.",
		Args: cobra.MaximumNArgs(1),
		RunE: withSettings(func(cmd *cobra.Command, args []string, s settings.Values) error {
			var file string
			if len(args) > 0 {
				file = args[0]
			}
			team, err := agents.Load(file, os.Getenv)
			if err != nil {
				return err
			}
			s.Env, s.Keys = team.WithoutKeys(os.Environ()), team.Keys()
			return serveStdio(cmd, s, func(kit *tools.Kit) *mcp.Server { return kit.AgentsServer(team) })
		}),
	}
}

func mcpServerCommand() *cobra.Command {
	var pairs []string
	cmd := &cobra.Command{
		Use:   "mcp-server",
		Short: "Take the place of `codex mcp-server`, read-only",
		Args:  cobra.NoArgs,
		RunE: withSettings(func(cmd *cobra.Command, _ []string, s settings.Values) error {
			defaults, err := settings.ParseOverrides(pairs)
			if err != nil {
				return err
			}
			return serveStdio(cmd, s, func(kit *tools.Kit) *mcp.Server { return kit.CodexServer(defaults) })
		}),
	}
	cmd.Flags().StringArrayVarP(&pairs, "config", "c", nil,
		"a `key=value` for sandbox_mode, approval_policy, model or model_reasoning_effort")
	return cmd
}
