package review

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/changes"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/findings"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/page"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/skip"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const (
	incomplete = "The review is incomplete: a part of the change was not reviewed. See the skipped files."
	unchanged  = "Nothing has changed since the earlier review, so Codex was not asked again."
)

// Answer is what came of one [Part].
type Answer struct {
	schema.SecondReviewAnswer
	Err error
}

// Result is a checked review. Its response still lacks what every answer has, such as the usage.
type Result struct {
	Response schema.ReviewResponse
	// Summary is the model's. If it was not asked, NotAsked says why.
	Summary  string
	NotAsked schema.Text
	Warnings []schema.Text
}

// Conclude checks the answers, one for each of Parts. It fails only if every part did.
func (r *Review) Conclude(ctx context.Context, answers []Answer) (Result, error) {
	var result Result
	warn := func(format string, args ...any) {
		result.Warnings = append(result.Warnings, schema.Textf(format, args...))
	}
	var items []findings.Item
	var summaries []string
	rulings, failed := map[string]schema.FindingStatus{}, map[string]error{}
	for i, answer := range answers {
		if answer.Err != nil {
			cause := schema.Textf("%v", answer.Err)
			if failure, ok := errors.AsType[*schema.Failure](answer.Err); ok {
				cause = failure.Summary()
			}
			warn("Part %d of %d failed with %s", i+1, len(answers), cause)
			for _, name := range r.Parts[i].Files {
				failed[name] = answer.Err
			}
			continue
		}
		summaries = append(summaries, answer.Summary)
		for _, claim := range answer.Findings {
			items = append(items, r.locator.Locate(ctx, claim))
		}
		for _, ruling := range answer.Earlier {
			// A part rules only on what it was shown, and of two rulings, open wins.
			id := strings.TrimSpace(ruling.ID)
			if slices.Contains(r.Parts[i].Earlier, id) && rulings[id] != schema.Open {
				rulings[id] = schema.FindingStatus(strings.ToLower(strings.TrimSpace(ruling.Status)))
			}
		}
	}
	if len(answers) > 0 && len(summaries) == 0 {
		return Result{}, answers[0].Err
	}

	response := &result.Response
	taken := map[string]bool{}
	if items = findings.Arrange(items); r.earlier != nil {
		items, response.Resolved = r.earlier.Merge(items, rulings)
		for _, old := range r.earlier.Items {
			taken[old.ID] = true
		}
	}
	items = findings.Arrange(items)
	findings.Identify(items, taken)
	edited := r.change.EditedSince(ctx)
	if len(edited) > 0 {
		warn("These files changed while Codex was working, and the review is of what they were before: %s.",
			list(edited))
	}
	response.Patch = findings.Patch(ctx, r.change, items, edited)
	response.Coverage = r.coverage(failed)
	r.report(ctx, response, items)
	for name := range failed {
		delete(response.Record.Diffs, name)
	}
	result.Warnings = slices.Concat(result.Warnings, r.change.Hints, r.blindSpots())
	if unstaged := r.unstagedFixes(ctx, items); len(unstaged) > 0 {
		warn("The staged version was reviewed, and %s has other edits. If those are fixes, stage them.", list(unstaged))
	}

	result.Summary = strings.Join(summaries, "\n\n")
	if response.Verdict = r.verdict(*response, len(failed) > 0); len(answers) == 0 {
		r.explainNotAsking(&result)
	}
	if response.Verdict == schema.Incomplete {
		warn(incomplete)
	}
	return result, context.Cause(ctx)
}

func (r *Review) coverage(failed map[string]error) *schema.Coverage {
	t := r.change.Target
	c := &schema.Coverage{
		Target: t.Words, Base: t.Base, Head: t.Head, Unchanged: r.unchanged,
		Files: []string{}, Skipped: []schema.SkippedFile{},
	}
	if t.Whole {
		c.Base = ""
	}
	for _, f := range r.change.Files {
		reason := string(f.Skip)
		if err := failed[f.Path]; err != nil {
			reason = "its review failed: " + string(schema.KindOf(err))
		}
		if reason == "" {
			c.Files = append(c.Files, f.Path)
		} else {
			c.Skipped = append(c.Skipped, schema.SkippedFile{File: f.Path, Reason: reason})
		}
	}
	return c
}

// report puts the findings in the response, with what a later review needs to know of this one.
func (r *Review) report(ctx context.Context, response *schema.ReviewResponse, items []findings.Item) {
	response.Findings, response.Unverified = []schema.Finding{}, []schema.UnverifiedFinding{}
	response.ReviewID, response.Record = "review-"+strings.ToLower(rand.Text()[:12]), &r.record
	for _, item := range items {
		_, r.record.Files[item.File], _ = r.change.Text(ctx, item.File)
		if item.Problem == "" {
			response.Findings, r.record.Neighbors[item.ID] = append(response.Findings, item.Finding), item.Neighbors
		} else {
			response.Unverified = append(response.Unverified,
				schema.UnverifiedFinding{Claim: item.Claim, ID: item.ID, Status: item.Status, Reason: item.Problem})
		}
	}
}

// blindSpots warns of what the model could not read, where the user can do something about it.
func (r *Review) blindSpots() (warnings []schema.Text) {
	var garbled, unfetched []string
	for _, f := range r.change.Files {
		if f.Garbled {
			garbled = append(garbled, f.Path)
		} else if f.Skip == skip.NotFetched {
			unfetched = append(unfetched, f.Path)
		}
	}
	if len(garbled) > 0 {
		warnings = append(warnings, schema.Textf("Codex saw garbled text in %s, which is not valid in its encoding. "+
			"Save it as UTF-8, or declare its working-tree-encoding in .gitattributes.", list(garbled)))
	}
	if len(unfetched) > 0 {
		warnings = append(warnings,
			schema.Textf("Git lacks the content of %s. %s.", list(unfetched), changes.FetchAdvice))
	}
	return warnings
}

// unstagedFixes returns the files of a second review's open findings that differ from what is staged.
func (r *Review) unstagedFixes(ctx context.Context, items []findings.Item) (names []string) {
	for _, item := range items {
		if r.change.Target.Version == snapshot.Index && item.Status == schema.Open && item.Problem == "" {
			names = append(names, item.File)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return !r.change.HasUnstagedEdits(ctx, name)
	})
}

func (r *Review) verdict(response schema.ReviewResponse, partFailed bool) schema.Verdict {
	covered, skipped := len(response.Coverage.Files), len(response.Coverage.Skipped)
	switch {
	case partFailed || slices.ContainsFunc(r.change.Files, func(f *changes.File) bool { return f.Skip.Incomplete() }):
		return schema.Incomplete
	case len(response.Findings)+len(response.Unverified) > 0:
		return schema.NeedsAttention
	case covered == 0 && skipped > 0 && !r.change.Unaimed:
		return schema.Skipped
	case covered == 0 && len(r.Parts) == 0:
		return schema.NoChanges
	}
	return schema.Approve
}

// explainNotAsking says why no request was made. Where an earlier review
// still holds, so do its summary and its warnings.
func (r *Review) explainNotAsking(result *Result) {
	switch {
	case result.Response.Verdict == schema.NoChanges:
		result.NotAsked = schema.Textf("There is nothing to review: the target has no changes. Pass %s to review "+
			"a branch, %s for one commit, both for a range, or %s with %s for existing code.",
			schema.FieldBase, schema.FieldCommit, schema.FieldWhole, schema.FieldPaths)
	case r.unchanged == 0 && len(r.change.Files) > 0:
		result.NotAsked = schema.Textf("Every changed file was left out, so Codex was not asked.")
	default:
		summary := r.change.Reviewed.Policy().Mask(strings.TrimSuffix(r.previous.Response, unchanged))
		result.Summary = strings.TrimSpace(strings.TrimSpace(summary) + "\n\n" + unchanged)
		for _, warning := range r.previous.Warnings {
			if warning != incomplete {
				result.Warnings = append(result.Warnings, schema.Textf("%s", warning))
			}
		}
	}
}

// list names the first few of some files.
func list(names []string) string {
	const most = 20
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, page.QuoteName(name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}
