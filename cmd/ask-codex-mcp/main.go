// Command ask-codex-mcp gets a read-only second opinion from the OpenAI Codex
// CLI, as an MCP server or from the command line.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/tools"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/program"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// The exit codes, besides 0.
const (
	exitNo     = 1 // the answer is no
	exitUsage  = 2 // bad usage or settings
	exitFailed = 3 // the consultation failed
)

// exitError is an error whose exit code does not follow from its kind.
type exitError struct {
	error
	code int
}

func main() {
	err := rootCommand().ExecuteContext(program.Context())
	if err == nil {
		return
	}
	if errors.Is(err, context.Canceled) {
		err = exitError{errors.New("interrupted"), exitFailed}
	}
	note("ask-codex-mcp: %s", err)
	if strings.HasPrefix(err.Error(), "unknown command") {
		note("See `ask-codex-mcp --help`. A question goes after `ask`.")
	}
	os.Exit(exitCode(err))
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	if kind := schema.KindOf(err); kind != "" && kind != schema.InvalidInput {
		return exitFailed
	}
	return exitUsage
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "ask-codex-mcp",
		Short: "A read-only second opinion from the OpenAI Codex CLI",
		Long: `A read-only second opinion from the OpenAI Codex CLI.

With no command, this is an MCP server on stdio. Register it with:
  claude mcp add codex -- ask-codex-mcp

Exit codes: 0 done, 1 the answer is no, 2 bad usage or settings, 3 the consultation failed.`,
		Version:       program.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: withSettings(func(cmd *cobra.Command, _ []string, s settings.Values) error {
			return serveStdio(cmd, s, (*tools.Kit).MainServer)
		}),
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		var hint string
		switch flags := cmd.Flags(); {
		case strings.HasSuffix(err.Error(), ": --json") && flags.Lookup("format") != nil:
			hint = "Use --format json. "
		case strings.HasSuffix(err.Error(), ": --format") && flags.Lookup("json") != nil:
			hint = "For JSON, use --json. "
		}
		return fmt.Errorf("%w. %sSee `%s --help`", err, hint, cmd.CommandPath())
	})
	root.AddCommand(askCommand(), editCommand(), reviewCommand(), pingCommand(), configCommand())
	root.AddCommand(hookCommand(), agentsCommand(), mcpServerCommand())
	// Cobra's own answer to an unknown shell is its help, which would be saved as the script.
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Args = cobra.ArbitraryArgs
		completion.RunE = func(*cobra.Command, []string) error {
			return errors.New("completion needs one shell: bash, zsh, fish, powershell")
		}
	}
	return root
}

// withSettings runs a command only if every variable is valid.
func withSettings(run func(*cobra.Command, []string, settings.Values) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		s, err := settings.Load(os.Getenv, os.Stderr)
		if err != nil {
			return err
		}
		return run(cmd, args, s)
	}
}
