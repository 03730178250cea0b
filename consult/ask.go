package consult

import (
	"context"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Ask returns Codex's final answer to a question.
func (c *Consultant) Ask(ctx context.Context, r Request) (_ schema.AskResponse, err error) {
	plan, err := c.resolve(r.Settings, r.IncludeDirs, schema.MediumEffort)
	if err != nil {
		return schema.AskResponse{}, err
	}
	call := c.begin(plan)
	defer c.end(call, &err)
	question, err := call.compose(ctx, r, "")
	if err != nil {
		return schema.AskResponse{}, err
	}
	answer, err := call.consult(ctx, question)
	if err != nil {
		return schema.AskResponse{}, err
	}
	return call.respond(answer), nil
}
