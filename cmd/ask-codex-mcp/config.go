package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/clients"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
)

func configCommand() *cobra.Command {
	var names []string
	for _, client := range clients.All {
		names = append(names, client.Name)
	}
	return &cobra.Command{
		Use:   "config CLIENT",
		Short: "Print the entry for " + strings.Join(names, ", "),
		Long: "Print an MCP client's entry for this server, with absolute paths and the settings now in force. " +
			"Writes nothing.",
		ValidArgs: names,
		RunE: withSettings(func(_ *cobra.Command, args []string, values settings.Values) error {
			client, known := clients.Find(strings.Join(args, " "))
			if !known {
				return fmt.Errorf("config needs one client: %s", strings.Join(names, ", "))
			}
			text, err := client.Config(currentVariables(values))
			if err != nil {
				return err
			}
			note("Merge this into %s:", client.Where)
			return output(text)
		}),
	}
}

// currentVariables are what a client, which may not inherit the shell's
// environment, needs to behave as this shell does. No key or password is among them.
func currentVariables(values settings.Values) map[string]string {
	env := map[string]string{}
	for _, variable := range values.Variables() {
		env[variable.Name] = os.Getenv(variable.Name)
	}
	env["ASK_CODEX_INCLUDE_DIRS"] = strings.Join(values.IncludeDirs, string(filepath.ListSeparator))
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		switch strings.ToUpper(name) {
		case "CODEX_HOME", "CODEX_CA_CERTIFICATE", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS":
			env[name] = absolutePaths(value)
		case "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY":
			if env[name] = withoutPassword(value); env[name] != value {
				note("warning: the password in %s is left out. Add it yourself if the file is private.", name)
			}
		}
	}
	if bin, err := consult.New(values.Options).Locate(); err != nil {
		note("warning: %v", settings.Names.Apply(err))
	} else {
		env["ASK_CODEX_BIN"] = bin
	}
	maps.DeleteFunc(env, func(_, value string) bool { return value == "" })
	return env
}

// absolutePaths makes each path of a list absolute, since a client starts the server somewhere else.
func absolutePaths(list string) string {
	paths := filepath.SplitList(list)
	for i, path := range paths {
		if absolute, err := filepath.Abs(path); err == nil && path != "" {
			paths[i] = absolute
		}
	}
	return strings.Join(paths, string(filepath.ListSeparator))
}

// withoutPassword takes the password out of a proxy's address. It does not use
// net/url, because people leave out the scheme, and leave @ or / unescaped in a password.
func withoutPassword(address string) string {
	at := strings.LastIndex(address, "@")
	if at < 0 {
		return address
	}
	return regexp.MustCompile(`^([\w+.-]+://)?[^:]*`).FindString(address[:at]) + address[at:]
}
