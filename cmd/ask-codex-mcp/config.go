package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/clients"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
)

func configCommand() *cobra.Command {
	var names []string
	for _, client := range clients.All {
		names = append(names, client.Name)
	}
	return &cobra.Command{
		Use:       "config CLIENT",
		Short:     "Print the entry for " + strings.Join(names, ", "),
		Long:      "Print an MCP client's entry for this server, with absolute paths and the settings now in force. Writes nothing.",
		ValidArgs: names,
		RunE: withSettings(func(_ *cobra.Command, args []string, s settings.Values) error {
			client, known := clients.Find(strings.Join(args, " "))
			if !known {
				return fmt.Errorf("config needs one client: %s", strings.Join(names, ", "))
			}
			file, err := client.File(currentVariables(s))
			if err != nil {
				return err
			}
			note("Merge this into %s:", client.Where)
			return output(render.JSON(file))
		}),
	}
}

// currentVariables are what a client, which may not inherit the shell's
// environment, needs to behave as this shell does. No key is among them.
func currentVariables(s settings.Values) map[string]string {
	env := map[string]string{}
	for _, variable := range s.Variables() {
		if value := os.Getenv(variable.Name); value != "" {
			env[variable.Name] = value
		}
	}
	if home := os.Getenv("CODEX_HOME"); home != "" {
		env["CODEX_HOME"], _ = filepath.Abs(home)
	}
	if bin, err := consult.New(s.Options).Locate(); err != nil {
		note("warning: %v", settings.Names.Apply(err))
	} else {
		env["ASK_CODEX_BIN"] = bin
	}
	return env
}
