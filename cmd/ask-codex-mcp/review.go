package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/program"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func reviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "review [PATH]...",
		Short:   "Have Codex review a git change, and locate each finding",
		Long:    "Have Codex review a git change, and locate each finding.\n\nWith no target, it reviews all uncommitted changes, untracked files included.",
		Example: "  ask-codex-mcp review --base origin/main --fail-on high",
	}
	var request consult.ReviewRequest
	var failOn schema.Severity
	format := "text"
	flags := cmd.Flags()
	flags.Func("base", "review the working tree against its merge base with this `ref`", revision(&request.Base))
	flags.Func("commit", "review this one `revision`", revision(&request.Commit))
	flags.BoolVar(&request.Staged, "staged", false, "review only what is staged")
	flags.StringVar(&request.Focus, "focus", "", "what to look at hardest")
	flags.BoolVar(&request.Adversarial, "adversarial", false, "try to break the change")
	choiceFlag(cmd, &format, "format", "the output's form", []string{"text", "json", "sarif"})
	choiceFlag(cmd, &failOn, "fail-on", "exit 1 on a finding of this `severity` or worse", schema.Severities)

	consultation[schema.ReviewResponse]{
		run: func(ctx context.Context, c *consult.Consultant, s consult.Settings, paths []string) (schema.ReviewResponse, error) {
			request.Settings, request.Paths = s, paths
			return c.Review(ctx, request)
		},
		show: func(r schema.ReviewResponse) error {
			if err := output(renderReview(r, format)); err != nil {
				return err
			}
			noteFacts(r.AskResponse)
			if failOn == "" {
				return nil
			}
			return gate(r, failOn, request.Base != "" || request.Commit != "" || request.Staged)
		},
	}.attach(cmd)
	return cmd
}

// revision refuses an empty value, which in CI is a variable that was not set.
func revision(target *string) func(string) error {
	return func(value string) error {
		if *target = value; strings.TrimSpace(value) == "" {
			return errors.New("it is empty; name a branch, tag or commit")
		}
		return nil
	}
}

func renderReview(r schema.ReviewResponse, format string) string {
	switch format {
	case "json":
		return render.JSON(r)
	case "sarif":
		return render.SARIF(r, program.Version())
	}
	return stdoutStyle().Review(r)
}

// gate fails unless the whole change was reviewed and nothing as bad as threshold was found.
func gate(r schema.ReviewResponse, threshold schema.Severity, hasTarget bool) error {
	switch {
	case r.Verdict == schema.Incomplete:
		return exitError{errors.New("the review is incomplete, so it cannot pass"), exitFailed}
	case r.Verdict == schema.NoChanges && !hasTarget:
		return errors.New("there are no uncommitted changes, so nothing was reviewed. In CI, pass --base")
	}
	failing := 0
	count := func(c schema.Claim) {
		if c.Severity.Rank() <= threshold.Rank() {
			failing++
		}
	}
	for _, f := range r.Findings {
		count(f.Claim)
	}
	for _, f := range r.Unverified {
		count(f.Claim)
	}
	if failing > 0 {
		return exitError{fmt.Errorf("findings at or above %s: %d", threshold, failing), exitNo}
	}
	return nil
}
