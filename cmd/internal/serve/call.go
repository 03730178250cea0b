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

// Call is a handler's line back to the client.
type Call struct {
	request *mcp.CallToolRequest
	// activity is nil if the client asked for no progress.
	activity chan string
}

// Progress tells the client what the call is doing, if it asked. It never
// blocks, and does nothing once the call has returned.
func (c *Call) Progress(activity string) {
	select {
	case c.activity <- activity:
	default:
	}
}

// startHeartbeat sends each activity, and repeats the last one after a silence.
// No notification follows the return of stop.
func (c *Call) startHeartbeat(ctx context.Context) (stop func()) {
	token := c.request.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	c.activity = make(chan string, 64)
	var sender sync.WaitGroup
	sender.Go(func() {
		start, last := time.Now(), "Working"
		for step := 1.0; ; step++ {
			message := ""
			select {
			case message = <-c.activity:
				if message == "" {
					return
				}
				last = message
			case <-time.After(heartbeat):
				message = fmt.Sprintf("%s (%s so far)", last, time.Since(start).Round(time.Second))
			}
			// Progress is a courtesy: a client that is gone ends the call by other means.
			_ = c.request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token, Progress: step, Message: message,
			})
		}
	})
	return func() {
		c.activity <- "" // after what is queued, so that nothing is lost
		sender.Wait()
	}
}
