package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/hook"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// hookCommand never returns an error: to Claude Code, exit 2 blocks the stop, and would do so for ever.
func hookCommand() *cobra.Command {
	stop := hook.Hook{Review: reviewWithSettings, FailOn: schema.High, Names: settings.Names}
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Review the uncommitted changes whenever Claude Code is about to stop",
		Long: `Review the uncommitted changes whenever Claude Code is about to stop.

This is a Stop hook: it reads Claude Code's event on stdin, blocks once for new findings, and always exits 0.
Add it to .claude/settings.json:
  {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "ask-codex-mcp hook", "timeout": 900}]}]}}`,
		Run: func(cmd *cobra.Command, args []string) {
			if event, err := readEvent(cmd.Context(), args); err != nil {
				sendReply(hook.Failed(err))
			} else {
				sendReply(stop.Run(cmd.Context(), event))
			}
		},
	}
	choiceFlag(cmd, &stop.FailOn, "fail-on",
		"block on a new finding of this `severity` (by default high) or worse", schema.Severities)
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		sendReply(hook.Failed(err))
		return nil
	})
	return cmd
}

func readEvent(ctx context.Context, args []string) (event hook.Event, err error) {
	if len(args) > 0 {
		return event, fmt.Errorf("hook takes no arguments, and got %q", args)
	}
	if isTerminal(os.Stdin) {
		return event, errors.New("hook is for Claude Code to run; see `ask-codex-mcp hook --help`")
	}
	text, err := readPrompt(ctx)
	if err == nil {
		err = json.Unmarshal([]byte(text), &event)
	}
	if err != nil {
		return event, fmt.Errorf("stdin does not hold the JSON of a Stop event: %w", err)
	}
	return event, nil
}

// reviewWithSettings reads the settings only once there is a review to run, so that a bad one is not reported
// outside a repository.
func reviewWithSettings(ctx context.Context, request consult.ReviewRequest) (schema.ReviewResponse, error) {
	values, err := settings.Load(os.Getenv, os.Stderr)
	if err != nil {
		return schema.ReviewResponse{}, err
	}
	consultant := consult.New(values.Options)
	defer consultant.Close()
	return consultant.Review(ctx, request)
}

func sendReply(reply hook.Reply) {
	if reply != (hook.Reply{}) {
		_ = output(render.JSON(reply)) // If Claude Code is gone, there is no one to tell.
	}
}
