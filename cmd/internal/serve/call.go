package serve

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// heartbeat is the longest silence on a call whose client asked for progress.
const heartbeat = 5 * time.Second

// Call is one call of a tool, through which the tool reaches its client.
type Call struct {
	// Progress tells the client what the call is doing, if it asked to be told.
	// It never blocks, and does nothing once the call has returned.
	Progress func(activity string)

	request  *mcp.CallToolRequest
	warnings []string
}

// Warn adds a warning to the call's answer, or to its failure.
func (c *Call) Warn(warning string) { c.warnings = append(c.warnings, warning) }

// Detach returns a copy of c for work that goes on after the client has had its
// reply. The copy reports to progress. Return Detach's error as it is: a client
// that gives its roots by repeating a call cannot be asked for them later.
func (c *Call) Detach(progress func(activity string)) (*Call, error) {
	if c.mustRepeatForRoots() {
		return nil, errNeedRoots
	}
	return &Call{Progress: progress, request: c.request}, nil
}

// startCall returns the call of a request. If the client asked for progress,
// each activity is sent to it, and the last one is repeated after a silence. No
// notification follows the return of stop.
func startCall(ctx context.Context, request *mcp.CallToolRequest) (call *Call, stop func()) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return &Call{request: request, Progress: func(string) {}}, func() {}
	}
	activities := make(chan string, 64)
	progress := func(activity string) {
		if activity == endOfCall {
			return
		}
		select {
		case activities <- activity:
		default: // The client reads too slowly to miss this one.
		}
	}
	var sender sync.WaitGroup
	sender.Go(func() { sendProgress(ctx, request.Session, token, activities) })
	return &Call{request: request, Progress: progress}, func() {
		activities <- endOfCall
		sender.Wait()
	}
}

// endOfCall is queued behind a call's last activity. The channel is not closed
// in its place, because detached work may still report to it.
const endOfCall = ""

func sendProgress(ctx context.Context, session *mcp.ServerSession, token any, activities <-chan string) {
	start, last := time.Now(), "Working"
	for step := 1.0; ; step++ {
		var message string
		select {
		case message = <-activities:
			if message == endOfCall {
				return
			}
			last = message
		case <-time.After(heartbeat):
			message = fmt.Sprintf("%s (%s so far)", last, time.Since(start).Round(time.Second))
		}
		if ctx.Err() == nil {
			// The error is dropped, because a client that is gone ends the call by other means.
			_ = session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token, Progress: step, Message: message,
			})
		}
	}
}
