package consult

import (
	"context"
	"fmt"
	"strings"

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

	checked := edits.Verify(ctx, call.files, answer.Edits, edits.Options{
		Began: call.started, Attached: call.attached.Sent,
		// What was masked in a thread's earlier turns cannot be known.
		NothingMasked: !plan.policy.HasMasked() && !call.answerHeldKey.Load() && r.Session.resume == "",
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

func noneApplies(summary string, rejected []schema.RejectedEdit) error {
	const listed = 20
	var reasons strings.Builder
	for _, edit := range rejected[:min(len(rejected), listed)] {
		fmt.Fprintf(&reasons, "\n- %.300q: %s", edit.File, edit.Reason)
	}
	return schema.Failf(schema.BadAnswer, "none of Codex's edits applies (%d rejected). Its summary was %.1000q.%s",
		len(rejected), summary, reasons.String()).
		WithFix("Do as the reasons say, and ask again. Codex quotes best from files that are named in %s",
			schema.FieldFiles)
}
