package main

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// takesEscapes reports whether f is a terminal that can draw.
func takesEscapes(f *os.File) bool { return isTerminal(f) && enableEscapes(f) }

func stdoutStyle() render.Terminal {
	if !takesEscapes(os.Stdout) {
		return render.Terminal{}
	}
	width, _, _ := term.GetSize(int(os.Stdout.Fd())) // 0, for no wrapping, if unknown
	return render.Terminal{Colour: os.Getenv("NO_COLOR") == "", Width: min(width, 100)}
}

// output writes a command's result to stdout.
func output(text string) error {
	if _, err := io.WriteString(os.Stdout, text); err != nil {
		return exitError{err, exitFailed}
	}
	return nil
}

// note writes a line for the user that is not a part of the result.
func note(format string, args ...any) {
	fmt.Fprintln(os.Stderr, render.Log(fmt.Sprintf(format, args...)))
}

// noteFacts tells the user what the result on stdout does not.
func noteFacts(r schema.AskResponse) {
	for _, warning := range r.Warnings {
		note("warning: %s", warning)
	}
	if isTerminal(os.Stderr) {
		note("%s", render.Spent(*r.Usage))
	}
	if r.SessionID != "" {
		note("[Thread ID: %s]", r.SessionID)
	}
}
