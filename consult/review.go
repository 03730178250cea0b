package consult

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/change"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/prompts"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// ReviewRequest names a git change. It takes at most one of Base, Commit and
// Staged; with none, it means all uncommitted changes, untracked files included.
type ReviewRequest struct {
	Settings
	// Base reviews the working tree against its merge base with this ref.
	Base string
	// Commit reviews one commit against its first parent.
	Commit string
	Staged bool
	// Uncommitted keeps a review with no target to the uncommitted changes, even if there are none.
	Uncommitted bool
	// IsReport, if given, says whether the untracked file at an absolute path is a
	// review's own output. Such a file is no part of the change.
	IsReport func(path string) bool
	// Paths narrow the change to these files and directories.
	Paths []string
	// Whole reviews the files in Paths as they are, with no diff.
	Whole bool
	// Exclude holds globs of files to leave out. They are listed as skipped.
	Exclude []string
	// Previous is an earlier review. Only what has changed since is sent, and
	// Codex rules on its findings.
	Previous *schema.ReviewResponse
	// Focus says what to look at hardest.
	Focus string
	// Adversarial has Codex try to break the change.
	Adversarial bool
}

// Review gathers a change, has Codex review it, and locates each finding in the
// reviewed code. Codex runs at the repository's top, where the paths start.
func (c *Consultant) Review(ctx context.Context, r ReviewRequest) (_ schema.ReviewResponse, err error) {
	plan, err := c.resolve(r.Settings, nil, schema.HighEffort)
	if err != nil {
		return schema.ReviewResponse{}, err
	}
	reviewed, err := change.Gather(ctx, change.Spec{
		Dir: plan.dir, Env: c.options.Env, Base: r.Base, Commit: r.Commit, Staged: r.Staged, Paths: r.Paths,
		Denied: func(path string) bool { return plan.policy.Check(plan.policy.Abs(path)) != nil },
	})
	if err != nil {
		return schema.ReviewResponse{}, r.Names.Apply(err)
	}
	defer reviewed.Close()
	if len(reviewed.Parts) > 1 && r.Session.save {
		return schema.ReviewResponse{}, schema.Failf(schema.InvalidInput,
			"this change takes %d requests, which cannot share a thread", len(reviewed.Parts)).WithFix("Narrow it with %s", schema.FieldPaths)
	}
	earlier := map[string][]byte{}
	for _, path := range plan.config.ProjectFiles() {
		if reviewed.Touches(func(name string) bool { return name == paths.Rel(reviewed.Top, path) }) {
			earlier[path] = nil
		}
	}
	if plan, err = c.forReview(plan, reviewed.Top, earlier); err != nil {
		return schema.ReviewResponse{}, err
	}
	call := c.begin(plan)
	defer c.end(call, &err)

	parts := call.reviewParts(ctx, r, reviewed)
	if ctx.Err() != nil {
		return schema.ReviewResponse{}, context.Cause(ctx)
	}
	answer, coverage, err := call.merge(parts, reviewed.Coverage)
	if err != nil {
		return schema.ReviewResponse{}, err
	}
	response := schema.ReviewResponse{Coverage: &coverage}
	response.Findings, response.Unverified = reviewed.Locate(ctx, answer.Findings)
	switch {
	case len(parts) == 0 && len(coverage.Skipped) == 0:
		response.Verdict, answer.Summary = schema.NoChanges, "There is nothing to review: the target has no changes."
	case reviewed.Incomplete || len(coverage.Files) < len(reviewed.Coverage.Files):
		response.Verdict = schema.Incomplete
		call.warn("The review is incomplete: a part of the change was not reviewed. See the skipped files.")
	case len(answer.Findings) > 0:
		response.Verdict = schema.NeedsAttention
	case len(parts) == 0:
		response.Verdict = schema.Skipped
	default:
		response.Verdict = schema.Approve
	}
	if len(parts) == 0 {
		answer.Summary = cmp.Or(answer.Summary, "Every changed file was left out, so Codex was not asked.")
	}
	response.AskResponse = call.respond(answer.Summary)
	return response, nil
}

// reviewedPart is what came of one request of a review.
type reviewedPart struct {
	files  []string
	answer schema.ReviewAnswer
	err    error
}

func (c *call) reviewParts(ctx context.Context, r ReviewRequest, reviewed *change.Change) []reviewedPart {
	valid := func(a schema.ReviewAnswer) bool {
		return a.Findings != nil && !slices.ContainsFunc(a.Findings, func(f schema.Claim) bool { return f.Severity.Rank() < 0 })
	}
	parts := make([]reviewedPart, len(reviewed.Parts))
	sideBySide(len(parts), func(i int) {
		part := &parts[i]
		turn := question{prompt: reviewPrompt(r, reviewed, i), instructions: prompts.Review}
		if part.files, part.err = reviewed.Parts[i].Files, checkPrompt(turn.prompt); part.err == nil {
			part.answer, part.err = consultFor(ctx, c, turn, valid)
		}
	})
	return parts
}

func reviewPrompt(r ReviewRequest, reviewed *change.Change, part int) string {
	task := "Review " + strings.TrimSuffix(reviewed.Subject, ".") + "."
	if len(reviewed.Parts) > 1 {
		task += fmt.Sprintf(" This is part %d of %d; the other files are reviewed separately.", part+1, len(reviewed.Parts))
	}
	if skipped := len(reviewed.Coverage.Skipped); skipped > 0 {
		task += fmt.Sprintf(" %d more changed files, such as lock files and binaries, are left out on purpose.", skipped)
	}
	stance := ""
	if r.Adversarial {
		stance = prompts.Adversarial
	}
	return task + section("instructions", change.Legend, stance) + section("focus", r.Focus) + section("diff", reviewed.Parts[part].Text)
}

// merge joins the parts' answers, and moves the files of a part that failed to
// the skipped ones. It fails only if every part did.
func (c *call) merge(parts []reviewedPart, coverage schema.Coverage) (merged schema.ReviewAnswer, _ schema.Coverage, err error) {
	var summaries []string
	coverage.Files = []string{}
	for i, part := range parts {
		if part.err == nil {
			summaries = append(summaries, part.answer.Summary)
			merged.Findings = append(merged.Findings, part.answer.Findings...)
			coverage.Files = append(coverage.Files, part.files...)
			continue
		}
		err = cmp.Or(err, part.err)
		c.warn("Part %d of %d failed with %v", i+1, len(parts), part.err)
		for _, file := range part.files {
			coverage.Skipped = append(coverage.Skipped, schema.SkippedFile{File: file, Reason: "its review failed: " + string(schema.KindOf(part.err))})
		}
	}
	if len(summaries) > 0 {
		err = nil
	}
	merged.Summary = strings.Join(summaries, "\n\n")
	return merged, coverage, err
}
