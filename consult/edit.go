package consult

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/edits"
	"github.com/ask-codex-mcp/ask-codex-mcp/prompts"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Edit has Codex propose edits, and checks each against the files. It writes
// nothing. If Codex proposes some and none applies, that is a bad answer.
func (c *Consultant) Edit(ctx context.Context, r Request) (_ schema.EditResponse, err error) {
	plan, err := c.resolve(r.Settings, r.IncludeDirs, schema.MediumEffort)
	if err != nil {
		return schema.EditResponse{}, err
	}
	call := c.begin(plan)
	defer c.end(call, &err)
	question, err := call.compose(ctx, r, prompts.Edit)
	if err != nil {
		return schema.EditResponse{}, err
	}
	answer, err := consultFor(ctx, call, question, func(a schema.EditAnswer) bool { return a.Edits != nil })
	if err != nil {
		return schema.EditResponse{}, err
	}

	holdsMask := func(e schema.Edit) bool { return strings.Contains(e.NewCode, access.Redacted) }
	checked := edits.Verify(ctx, call.files, answer.Edits, edits.Options{
		Began: call.started, Attached: call.attached.Sent,
		NothingMasked: slices.ContainsFunc(answer.Edits, holdsMask) && call.nothingMasked(ctx),
	})
	switch {
	case ctx.Err() != nil:
		return schema.EditResponse{}, context.Cause(ctx)
	case len(checked.Rejected) > 0 && len(checked.Edits) == 0:
		return schema.EditResponse{}, noneApplies(answer.Summary, checked.Rejected)
	case len(checked.Rejected) > 0:
		call.warn("%d of %d edits were rejected, so the patch is not the whole change that Codex meant.",
			len(checked.Rejected), len(answer.Edits))
	}
	return schema.EditResponse{
		AskResponse: call.respond(answer.Summary),
		Edits:       checked.Edits, Rejected: checked.Rejected, Patch: checked.Patch,
	}, nil
}

// nothingMasked reports whether it is sure that no key was masked in what Codex read or answered.
// That cannot be known of a thread's earlier turns, or of what a command printed.
func (c *call) nothingMasked(ctx context.Context) bool {
	if c.answerHeldKey.Load() || c.attached.Masked || c.plan.settings.Session.resume != "" || c.options.Commands {
		return false
	}
	for _, r := range c.runs {
		for _, path := range r.FilesRead {
			file, err := c.files.Read(ctx, path, edits.MaxFileBytes)
			if text := file.Text().Body; err != nil || c.plan.policy.Mask(text) != text {
				return false
			}
		}
	}
	return true
}

func noneApplies(summary string, rejected []schema.RejectedEdit) error {
	const listed = 20
	var reasons strings.Builder
	for _, edit := range rejected[:min(len(rejected), listed)] {
		fmt.Fprintf(&reasons, "\n- %.300q: %s", edit.File, edit.Reason)
	}
	return schema.Failf(schema.BadAnswer, "none of Codex's %d edits applies. Its summary was %.1000q.%s",
		len(rejected), summary, reasons.String()).WithFix("Ask again, and attach the files with %s", schema.FieldFiles)
}
