package tools

import (
	"context"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

type waitArgs struct {
	PendingID string `json:"pendingId" jsonschema_description:"The pendingId of a call that is still running."`
	Cancel    bool   `json:"cancel,omitempty" jsonschema_description:"Stop the call instead of waiting for it."`
}

// manage returns the tools, each of which now runs as a job, and with them
// wait-for-codex, which can return what any of them does.
func (js *jobs) manage(tools []serve.Tool) (managed []serve.Tool) {
	wait := serve.Spec[waitArgs, serve.Result]{
		Name: "wait-for-codex",
		Description: "Wait for a call that returned a pendingId. " +
			"Returns that call's full result, or the same pendingId if you must wait again.",
		Annotations: consults("Wait for Codex"),
		Run:         js.waitFor,
		Text:        func(result serve.Result) string { return result.Text },
	}.Tool()
	wait.Output = schema.For[schema.AskResponse]()
	for _, tool := range tools {
		for name, property := range tool.Output.Properties.FromOldest() {
			wait.Output.Properties.Set(name, property)
		}
		run := tool.Run
		tool.Run = func(ctx context.Context, call *serve.Call) (serve.Result, error) {
			j := newJob(call.Progress)
			detached, err := call.Detach(j.report)
			if err != nil {
				return serve.Result{}, err
			}
			return js.start(ctx, j, func(ctx context.Context) (serve.Result, error) { return run(ctx, detached) })
		}
		managed = append(managed, tool)
	}
	return append(managed, wait)
}

func (js *jobs) waitFor(ctx context.Context, call *serve.Call, in waitArgs) (serve.Result, error) {
	j, err := js.find(in.PendingID)
	if err != nil {
		return serve.Result{}, err
	}
	if in.Cancel {
		js.drop(j)
		<-j.done
		return notice("", "The call was cancelled, and has no answer."), nil
	}
	j.listen(call.Progress)
	// If the client gives up on this wait, the job goes on, so that it is paid for only once.
	result, _, err := js.await(ctx, j)
	return result, err
}
