package main

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// promptFlags are what ask and edit share.
type promptFlags struct {
	consult.Request
	json bool
}

func (f *promptFlags) attach(cmd *cobra.Command) {
	cmd.Long = cmd.Short + ".\n\nA - stands for stdin: as the PROMPT, or after one, to which it is added.\nPut -- before a PROMPT that starts with a dash."
	cmd.Args = checkPromptArgs
	cmd.Flags().StringArrayVarP(&f.Files, "file", "f", nil, "send this `path`, or path:10-40, with the prompt (repeatable)")
	cmd.Flags().StringArrayVar(&f.IncludeDirs, "include-dir", nil, "tell Codex of another `directory` (repeatable)")
	cmd.Flags().StringVar(&f.Instructions, "instructions", "", "extra instructions for this call")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the whole result as JSON")
}

func checkPromptArgs(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return schema.Failf(schema.InvalidInput, "%s needs a prompt, or - to read it from stdin", cmd.Name())
	case len(args) > 2 || len(args) == 2 && args[1] != "-":
		return schema.Failf(schema.InvalidInput, "%s takes one prompt, and got %.60q. Quote the prompt, and repeat -f for each file", cmd.Name(), args)
	}
	// Scripts often leave stdin open and unused, so only a person is told.
	if stdin, err := os.Stdin.Stat(); err == nil && stdin.Mode()&os.ModeCharDevice == 0 && !readsStdin(args) && isTerminal(os.Stderr) {
		note("warning: stdin is not sent unless you add - after the prompt")
	}
	return nil
}

func (f *promptFlags) request(ctx context.Context, s consult.Settings, args []string) (_ consult.Request, err error) {
	parts := slices.Clone(args)
	if readsStdin(args) {
		parts[len(parts)-1], err = readPrompt(ctx)
	}
	f.Settings, f.Prompt = s, strings.Join(parts, "\n\n")
	return f.Request, err
}

func readsStdin(args []string) bool { return len(args) > 0 && args[len(args)-1] == "-" }

// readPrompt reads stdin, up to what could be a prompt, unless ctx ends first.
func readPrompt(ctx context.Context) (string, error) {
	const limit = consult.MaxPromptChars * utf8.UTFMax
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = io.ReadAll(io.LimitReader(os.Stdin, limit+1))
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case err := <-done:
		if len(data) > limit {
			err = schema.Failf(schema.InvalidInput, "the prompt is over Codex's limit of %d characters. Send less", consult.MaxPromptChars)
		}
		return strings.TrimPrefix(string(data), "\uFEFF"), err
	}
}
