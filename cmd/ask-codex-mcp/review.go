package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/program"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

var reviewFlagNames = flagNames.With(schema.Names{
	schema.FieldBase:     "--base",
	schema.FieldCommit:   "--commit",
	schema.FieldStaged:   "--staged",
	schema.FieldWhole:    "--whole",
	schema.FieldPaths:    "PATH arguments",
	schema.FieldExclude:  "--exclude",
	schema.FieldPrevious: "--previous",
	schema.FieldFiles:    "the --file of `ask`",
})

type reviewFlags struct {
	callFlags
	request consult.ReviewRequest
	format  string
	failOn  schema.Severity
}

func reviewCommand() *cobra.Command {
	f := reviewFlags{format: "text"}
	cmd := &cobra.Command{
		Use:   "review [PATH]...",
		Short: "Have Codex review a git change, and locate each finding",
		Long: "Have Codex review a git change, and locate each finding.\n\n" +
			"With no target, it reviews all uncommitted changes, untracked files included.",
		Example: "  ask-codex-mcp review --base origin/main --fail-on high",
		RunE:    withSettings(f.review),
	}
	f.attach(cmd)
	flags := cmd.Flags()
	flags.Func("base", "review the working tree against its merge base with this `ref`", revision(&f.request.Base))
	flags.Func("commit", "review this one `revision`", revision(&f.request.Commit))
	flags.BoolVar(&f.request.Staged, "staged", false, "review only what is staged")
	flags.StringVar(&f.request.Focus, "focus", "", "what to look at hardest")
	flags.BoolVar(&f.request.Adversarial, "adversarial", false, "try to break the change")
	choiceFlag(cmd, &f.format, "format", "the output's form", []string{"text", "json", "sarif"})
	choiceFlag(cmd, &f.failOn, "fail-on", "exit 1 on a finding of this `severity` or worse", schema.Severities)
	return cmd
}

func (f *reviewFlags) review(cmd *cobra.Command, paths []string, values settings.Values) (err error) {
	request := f.request
	request.Paths = paths
	if request.Settings, err = f.settings(reviewFlagNames); err != nil {
		return err
	}
	consultant := consult.New(values.Options)
	defer consultant.Close()
	stop := showProgress(&request.Settings)
	r, err := consultant.Review(cmd.Context(), request)
	stop()
	if err != nil {
		return err
	}
	if err := output(renderReview(r, f.format)); err != nil {
		return err
	}
	noteFacts(r.AskResponse)
	if f.failOn == "" {
		return nil
	}
	return gate(r, f.failOn, request.Base != "" || request.Commit != "" || request.Staged)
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
