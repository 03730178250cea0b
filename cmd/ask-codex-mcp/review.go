package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/saved"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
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
	schema.FieldFocus:    "--focus",
	schema.FieldFiles:    "the --file of `ask`",
})

type reviewFlags struct {
	callFlags
	request  consult.ReviewRequest
	previous string
	format   reviewFormat
	failOn   schema.Severity
}

func reviewCommand() *cobra.Command {
	f := reviewFlags{format: textFormat}
	cmd := &cobra.Command{
		Use:   "review [PATH]...",
		Short: "Have Codex review a git change, and locate each finding",
		Long: `Have Codex review a git change, and locate each finding.

With no target, it reviews all uncommitted changes, untracked files included.
On a clean tree, it reviews the current branch against the default branch.`,
		Example: `  ask-codex-mcp review --base origin/main --fail-on high
  ask-codex-mcp review --format json > first.json
  ask-codex-mcp review --previous first.json --format patch | git apply
  ask-codex-mcp review --previous first.json`,
		RunE: withSettings(f.review),
	}
	f.attach(cmd)
	flags, request := cmd.Flags(), &f.request
	const revision = "a branch, tag or commit"
	flags.Func("base", "review the working tree, or --commit, against its merge base with this `ref`",
		nonEmpty(&request.Base, revision))
	flags.Func("commit", "review this `revision`: by itself, or with --base all that leads to it",
		nonEmpty(&request.Commit, revision))
	flags.BoolVar(&request.Staged, "staged", false, "review only what is staged")
	flags.BoolVar(&request.Whole, "whole", false, "review the files in each PATH as they are, with no diff")
	flags.StringArrayVar(&request.Exclude, "exclude", nil, "leave out the files that match this `glob` (repeatable)")
	flags.Func("previous", "send only what has changed since the review in this `file`, saved from --format json",
		nonEmpty(&f.previous, "a file"))
	flags.StringVar(&request.Focus, "focus", "", "what to look at hardest")
	flags.BoolVar(&request.Adversarial, "adversarial", false, "try to break the change")
	choiceFlag(cmd, &f.format, "format", "the output's `form`", reviewFormats)
	choiceFlag(cmd, &f.failOn, "fail-on", "exit 1 on a finding of this `severity` or worse", schema.Severities)
	return cmd
}

// nonEmpty refuses an empty value, which in CI is a variable that was not set.
func nonEmpty(target *string, expected string) func(string) error {
	return func(value string) error {
		if *target = value; strings.TrimSpace(value) == "" {
			return errors.New("it is empty; name " + expected)
		}
		return nil
	}
}

func (f *reviewFlags) review(cmd *cobra.Command, paths []string, values settings.Values) (err error) {
	request := f.request
	request.Paths, request.IsReport = paths, isReport
	if request.Settings, err = f.settings(reviewFlagNames); err != nil {
		return err
	}
	if request.Previous, err = readPrevious(f.previous); err != nil {
		return request.Names.Apply(err)
	}
	if request.Previous != nil {
		// A failure that blames the earlier review then names its file.
		request.Names = request.Names.With(schema.Names{schema.FieldPrevious: fmt.Sprintf("--previous %q", f.previous)})
	}
	consultant := consult.New(values.Options)
	defer consultant.Close()
	stop := showProgress(&request.Settings)
	r, err := consultant.Review(cmd.Context(), request)
	stop()
	if err != nil {
		return err
	}
	hasTarget := request.Base != "" || request.Commit != "" || request.Staged || request.Whole
	refusal := schema.Gate{FailOn: f.failOn, NeedsChanges: !hasTarget}.Check(r)
	if err := showReview(r, f.format, refusal != nil); err != nil {
		return err
	}
	switch {
	case errors.Is(refusal, schema.ErrFindings):
		return exitError{refusal, exitNo}
	case errors.Is(refusal, schema.ErrNoChanges):
		return exitError{fmt.Errorf("%w. In CI, pass --base", refusal), exitUsage}
	case refusal != nil:
		return exitError{refusal, exitFailed}
	}
	return nil
}

// readPrevious returns the review that is saved at path, or nil if path is empty.
func readPrevious(path string) (*schema.ReviewResponse, error) {
	if path == "" {
		return nil, nil
	}
	review, err := saved.Read(path)
	if err == nil {
		return review, nil
	}
	failure := schema.Invalidf(schema.FieldPrevious, "cannot use %q: %v", path, err)
	if errors.Is(err, saved.ErrEmpty) && isOutput(path) {
		return nil, failure.WithFix("The shell emptied it, since the output goes there too. " +
			"Review afresh, and save each later review under a new name")
	}
	return nil, failure.WithFix("Name a file that was saved from `review --format json`")
}

// isReport tells this program's own reports from the change, for a user who saves them inside the checkout.
func isReport(path string) bool { return isOutput(path) || saved.Is(path) }

// isOutput reports whether stdout or stderr goes to the file at path.
func isOutput(path string) bool {
	file, err := os.Stat(path)
	return err == nil && slices.ContainsFunc([]*os.File{os.Stdout, os.Stderr}, func(stream *os.File) bool {
		target, err := stream.Stat()
		return err == nil && os.SameFile(file, target)
	})
}
