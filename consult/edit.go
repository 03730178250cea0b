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
	checked := edits.Verify(ctx, call.files, answer.Edits, edits.Options{})
	if len(checked.Rejected) > 0 {
		if len(checked.Edits) == 0 {
			return schema.EditResponse{}, noneApplies(answer.Summary, checked.Rejected)
		}
		call.warn("%d of %d edits were rejected, so the patch is not the whole change that Codex meant.", len(checked.Rejected), len(answer.Edits))
	}
	return schema.EditResponse{AskResponse: call.respond(answer.Summary), Edits: checked.Edits, Rejected: checked.Rejected, Patch: checked.Patch}, nil
}

func noneApplies(summary string, rejected []schema.RejectedEdit) error {
	const listed = 20
	var reasons strings.Builder
	for _, edit := range rejected[:min(len(rejected), listed)] {
		fmt.Fprintf(&reasons, "\n- %q: %s", edit.File, edit.Reason)
	}
	return schema.Failf(schema.BadAnswer, "none of Codex's %d edits applies. Ask again, naming the files in `files`.%s\nIts summary: %.1000s",
		len(rejected), reasons.String(), summary)
}
