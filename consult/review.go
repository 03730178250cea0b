package consult

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/changes"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/rules"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/target"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
	"github.com/ask-codex-mcp/ask-codex-mcp/prompts"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// ReviewRequest names a git change. With no Base, Commit, Staged or Whole, it means
// all uncommitted changes, untracked files included. If there are none, it means
// the current branch against the default branch.
type ReviewRequest struct {
	Settings
	// Base reviews the working tree, or else Commit, against its merge base with this ref.
	Base string
	// Commit alone reviews one commit against its first parent. A range such as A..B means Base A and Commit B.
	Commit string
	// Staged reviews the index against HEAD.
	Staged bool
	// Uncommitted keeps a review with no target to the uncommitted changes, even if there are none.
	Uncommitted bool
	// IsReport, if given, says whether the untracked file at an absolute path is a
	// review's own output. Such a file is no part of the change.
	IsReport func(path string) bool
	// Paths narrow the change to these files and directories.
	Paths []string
	// Whole reviews the files in Paths as they are, with no diff: in the working tree, the index or Commit.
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
	spec := r.spec(plan)
	files := snapshot.Open(plan.policy, c.options.Env)
	defer files.Close()
	if r.Progress != nil {
		r.Progress("Gathering the change")
	}
	change, err := changes.Gather(ctx, files, spec)
	if err != nil {
		return schema.ReviewResponse{}, r.Names.Apply(err)
	}
	// A change may neither choose its reviewer nor lift a denial, so the config that it edits counts as it was.
	earlier, err := rules.ConfigBefore(ctx, change, plan.config.ProjectFiles())
	if err != nil {
		return schema.ReviewResponse{}, err
	}
	if plan, err = c.forReview(plan, change.Top, earlier); err != nil {
		return schema.ReviewResponse{}, err
	}
	call := c.begin(plan)
	defer c.end(call, &err)
	if len(earlier) > 0 {
		if change, err = changes.Gather(ctx, call.files, spec); err != nil {
			return schema.ReviewResponse{}, err
		}
	}
	return call.review(ctx, r, change)
}

func (r ReviewRequest) spec(p plan) changes.Spec {
	spec := changes.Spec{
		Spec: target.Spec{Base: r.Base, Commit: r.Commit, Staged: r.Staged, Whole: r.Whole},
		Dir:  p.dir, Exclude: r.Exclude, IsReport: r.IsReport,
	}
	for _, path := range r.Paths {
		if strings.HasPrefix(path, "~") {
			path = p.config.Env.Abs(p.dir, path)
		}
		spec.Paths = append(spec.Paths, path)
	}
	if r.Previous != nil && r.Previous.Coverage != nil {
		spec.EarlierBase = r.Previous.Coverage.Base
	}
	switch {
	case r.Uncommitted:
		spec.Default = changes.BranchNever
	case r.Previous != nil && r.Previous.Record != nil && r.Previous.Record.DefaultBranch:
		// A fix that is not yet committed does not end the review of the branch.
		spec.Default = changes.BranchAlways
	}
	return spec
}

// review asks Codex about each part of a change, side by side, and checks the answers.
func (c *call) review(ctx context.Context, r ReviewRequest, change *changes.Change) (schema.ReviewResponse, error) {
	options := review.Options{
		Focus: r.Focus, Adversarial: r.Adversarial, Previous: r.Previous,
		Reviewer: fmt.Sprint(c.plan.models.primary, " ", c.plan.models.effort),
		Docs:     c.plan.config.Docs(),
	}
	if r.Uncommitted && len(change.Files) == 0 {
		options.Previous = nil
	}
	prepared, err := review.Prepare(ctx, change, options)
	if err != nil {
		return schema.ReviewResponse{}, err
	}
	if len(prepared.Parts) > 1 && r.Session.save {
		return schema.ReviewResponse{}, schema.Failf(schema.InvalidInput,
			"this change takes %d requests, which cannot share a thread", len(prepared.Parts),
		).WithFix("Narrow it with %s, or leave out %s", schema.FieldPaths, schema.FieldSession)
	}
	c.warnAll(prepared.Warnings)
	answers := make([]review.Answer, len(prepared.Parts))
	sideBySide(len(answers), func(i int) {
		answers[i] = c.reviewPart(ctx, prepared.Parts[i], change.Target.Version, options.Previous != nil)
	})
	if ctx.Err() != nil {
		return schema.ReviewResponse{}, context.Cause(ctx)
	}
	result, err := prepared.Conclude(ctx, answers)
	if err != nil {
		return schema.ReviewResponse{}, err
	}
	c.warnAll(result.Warnings)
	result.Response.AskResponse = c.respond(cmp.Or(result.Summary, c.plan.show(result.NotAsked)))
	return result.Response, nil
}

// reviewPart asks about one part. Only a second review's answer has rulings on earlier findings.
func (c *call) reviewPart(
	ctx context.Context, part review.Part, version snapshot.Version, second bool,
) (a review.Answer) {
	q := question{prompt: part.Prompt, instructions: prompts.Review, version: version}
	if len(c.plan.includeDirs) > 0 {
		q.prompt += prompts.Section("project", c.plan.describe())
	}
	switch a.Err = checkPrompt(q.prompt); {
	case a.Err != nil:
	case second:
		valid := func(a schema.SecondReviewAnswer) bool { return a.Findings != nil }
		a.SecondReviewAnswer, a.Err = consultFor(ctx, c, q, valid)
	default:
		a.ReviewAnswer, a.Err = consultFor(ctx, c, q, func(a schema.ReviewAnswer) bool { return a.Findings != nil })
	}
	return a
}
