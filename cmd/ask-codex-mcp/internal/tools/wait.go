package tools

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

type waitArgs struct {
	PendingID string `json:"pendingId" jsonschema_description:"The pendingId of a call that is still running."`
	Cancel    bool   `json:"cancel,omitempty" jsonschema_description:"Stop the call instead of waiting for it."`
}

// tool makes wait-for-codex, which can return what any of the consulting tools does.
func (js *jobs) tool(consulting []serve.Tool) serve.Tool {
	tool := serve.Spec[waitArgs, schema.AskResponse]{
		Name:        "wait-for-codex",
		Description: "Wait for a call that returned a pendingId. Returns that call's full result, or the same pendingId if you must wait again.",
		Annotations: readOnly("Wait for Codex", true),
		Meta:        wholeResults(),
	}.Handle(func(ctx context.Context, call *serve.Call, in waitArgs) (*mcp.CallToolResult, error) {
		j, err := js.resume(in.PendingID, call.Progress)
		if err != nil {
			return nil, err
		}
		if in.Cancel {
			js.drop(j)
			<-j.done
			return notice("", "The call was cancelled, and has no answer.")
		}
		// A wait that the client gives up on leaves the job running, to be paid for once.
		result, _, err := js.await(ctx, j)
		return result, err
	})
	for _, other := range consulting {
		for name, property := range other.Output.Properties.FromOldest() {
			tool.Output.Properties.Set(name, property)
		}
	}
	return tool
}
