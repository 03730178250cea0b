package consult

import (
	"context"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Ask returns Codex's final answer to a question.
func (c *Consultant) Ask(ctx context.Context, r Request) (_ schema.AskResponse, err error) {
	call, err := c.begin(ctx, r.Settings, schema.MediumEffort)
	if err != nil {
		return schema.AskResponse{}, err
	}
	defer call.end(&err)
	turn, err := call.compose(r, "")
	if err != nil {
		return schema.AskResponse{}, err
	}
	answer, err := call.consult(ctx, turn)
	if err != nil {
		return schema.AskResponse{}, err
	}
	return call.respond(answer), nil
}
