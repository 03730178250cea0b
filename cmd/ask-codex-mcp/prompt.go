package main

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

var promptFlagNames = flagNames.With(schema.Names{
	schema.FieldFiles:       "--file",
	schema.FieldIncludeDirs: "--include-dir",
	schema.FieldWebSearch:   "--web-search",
})

// promptFlags are the flags of ask and edit.
type promptFlags struct {
	callFlags
	files, includeDirs []string
	instructions       string
	webSearch          schema.WebSearch
	json               bool
}

func (f *promptFlags) attach(cmd *cobra.Command) {
	f.callFlags.attach(cmd)
	cmd.Long = cmd.Short + ".\n\nA - stands for stdin: as the PROMPT, or after one, to which it is added.\n" +
		"Put -- before a PROMPT that starts with a dash."
	cmd.Args = checkPromptArgs
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.files, "file", "f", nil,
		"send this `path` with the prompt: a file, path:10-40, an image, a directory or a glob (repeatable)")
	flags.StringArrayVar(&f.includeDirs, "include-dir", nil, "let Codex also read this `directory` (repeatable)")
	flags.StringVar(&f.instructions, "instructions", "", "extra instructions for this call")
	flags.BoolVar(&f.json, "json", false, "print the whole result as JSON")
}

func checkPromptArgs(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return schema.Failf(schema.InvalidInput, "%s needs a prompt, or - to read it from stdin", cmd.Name())
	case len(args) > 2 || len(args) == 2 && args[1] != "-":
		return schema.Failf(schema.InvalidInput, "%s takes one prompt, and got %.60q", cmd.Name(), args).
			WithFix("Quote the prompt, and repeat -f for each file")
	}
	// Scripts often leave stdin open and unused, so only a person at a terminal is warned.
	stdin, err := os.Stdin.Stat()
	if err == nil && stdin.Mode()&os.ModeCharDevice == 0 && !readsStdin(args) && isTerminal(os.Stderr) {
		note("warning: stdin is not sent unless you add - after the prompt")
	}
	return nil
}

// request returns the request that the flags, the arguments and stdin give.
func (f *promptFlags) request(ctx context.Context, args []string) (consult.Request, error) {
	s, err := f.settings(promptFlagNames)
	parts := slices.Clone(args)
	if err == nil && readsStdin(args) {
		parts[len(parts)-1], err = readPrompt(ctx)
	}
	return consult.Request{
		Settings: s, Prompt: strings.Join(parts, "\n\n"), Files: f.files, IncludeDirs: f.includeDirs,
		Instructions: f.instructions, WebSearch: f.webSearch,
	}, err
}

func readsStdin(args []string) bool { return len(args) > 0 && args[len(args)-1] == "-" }

// readPrompt reads stdin, up to what could be a prompt, unless ctx ends first.
// It is UTF-8 unless a byte order mark says UTF-16, as in a file that PowerShell saved.
func readPrompt(ctx context.Context) (string, error) {
	const limit = consult.MaxPromptChars * utf8.UTFMax
	var data []byte
	done := make(chan error, 1)
	go func() {
		text := transform.NewReader(os.Stdin, unicode.BOMOverride(transform.Nop))
		var err error
		data, err = io.ReadAll(io.LimitReader(text, limit+1))
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case err := <-done:
		if len(data) > limit {
			return "", schema.Failf(schema.InvalidInput, "the prompt is over Codex's limit of %d characters",
				consult.MaxPromptChars).WithFix("Send less")
		}
		return string(data), err
	}
}
