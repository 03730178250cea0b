// Codex-security-cloud-mcp serves Codex Security Cloud findings over MCP on
// stdin and stdout. It is a program of its own so that ask-codex-mcp links no
// code that can write.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"os"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/cloud"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/tools"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/program"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
)

const name = "codex-security-cloud-mcp"

const usage = `Serves Codex Security Cloud findings over MCP on stdin and stdout, with your Codex login.

Usage:
  ` + name + ` [flags]

Flags:
      --allow-write   add the tools that close or reopen a finding, request a pull request
                      and commit a generated patch
      --version       print the version
  -h, --help          print this help

Environment:
  CODEX_AUTH_JSON_PATH      the login file (default: auth.json in CODEX_HOME, else in ~/.codex)
  CODEX_SECURITY_BASE_URL   the service: https, or http on loopback
                            (default: ` + cloud.DefaultBaseURL + `)
`

// The exit codes.
const (
	exitOK = iota
	exitFailed
	exitUsage
)

func main() {
	os.Exit(run(program.Context(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	fail := func(code int, format string, args ...any) int {
		fmt.Fprintf(stderr, name+": "+format+"\n", args...)
		return code
	}

	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	allowWrite := flags.Bool("allow-write", false, "")
	version := flags.Bool("version", false, "")
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(stdout, usage)
		return exitOK
	case err != nil:
		return fail(exitUsage, "%v; see --help", err)
	case flags.NArg() > 0:
		return fail(exitUsage, "unexpected argument %q; see --help", flags.Arg(0))
	case *version:
		fmt.Fprintln(stdout, name, program.Version())
		return exitOK
	}

	base, err := cloud.ParseBaseURL(os.Getenv("CODEX_SECURITY_BASE_URL"))
	if err != nil {
		return fail(exitUsage, "CODEX_SECURITY_BASE_URL: %v", err)
	}
	client := &cloud.Client{Base: base, Login: cloud.CurrentLogin, UserAgent: name + "/" + program.Version()}
	instructions, catalogue := tools.Catalogue(client, *allowWrite)
	server := serve.NewServer(name, instructions, slog.New(slog.NewTextHandler(stderr, nil)), catalogue...)
	if err := serve.Run(ctx, server, stdin, stdout); err != nil {
		return fail(exitFailed, "%v", err)
	}
	return exitOK
}
