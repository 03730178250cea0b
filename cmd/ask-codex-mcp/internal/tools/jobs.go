package tools

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// The bounds on the results of pending calls.
const (
	MaxResults   = 128
	MaxResultAge = 30 * time.Minute
)

// jobs runs consultations that may outlast the call that started them.
type jobs struct {
	wait    time.Duration
	log     *slog.Logger
	running sync.WaitGroup

	mu   sync.Mutex
	byID map[string]*job
	// finished are the jobs that have ended and are in byID, oldest first.
	finished []*job
}

type job struct {
	id     string
	cancel context.CancelFunc
	done   chan struct{}
	// result and err are set once done is closed.
	result *mcp.CallToolResult
	err    error
	// The rest is guarded by jobs.mu. listener hears the progress: it belongs to
	// the latest call to wait.
	activity string
	listener func(string)
	expiry   *time.Timer
}

type work func(ctx context.Context, progress func(string)) (*mcp.CallToolResult, error)

func newJobs(wait time.Duration, log *slog.Logger) *jobs {
	return &jobs{wait: wait, log: log, byID: map[string]*job{}}
}

// start runs w, and returns its result or, after the wait, a pending one.
func (js *jobs) start(ctx context.Context, progress func(string), w work) (*mcp.CallToolResult, error) {
	jobCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	j := &job{id: rand.Text(), cancel: cancel, done: make(chan struct{}), activity: "Starting", listener: progress}
	js.mu.Lock()
	js.byID[j.id] = j
	js.mu.Unlock()
	js.running.Go(func() {
		defer js.finish(j)
		defer serve.Recover(js.log, &j.err)
		j.result, j.err = w(jobCtx, func(activity string) {
			js.mu.Lock()
			defer js.mu.Unlock()
			j.activity = activity
			j.listener(activity)
		})
	})
	result, pending, err := js.await(ctx, j)
	if !pending {
		js.drop(j) // nobody has learnt its id
	}
	return result, err
}

// resume returns a job that was pending, and sends its progress to a new listener.
func (js *jobs) resume(id string, progress func(string)) (*job, error) {
	js.mu.Lock()
	defer js.mu.Unlock()
	j := js.byID[id]
	if j == nil {
		return nil, schema.Failf(schema.InvalidInput,
			"no call is pending as %.80q: it was cancelled, its result expired, or the server restarted. Make the call again", id)
	}
	j.listener = progress
	progress(j.activity)
	return j, nil
}

// await leaves a finished job in place, since a client that has given up on
// this wait without saying so will ask again.
func (js *jobs) await(ctx context.Context, j *job) (result *mcp.CallToolResult, pending bool, err error) {
	select {
	case <-j.done:
		if j.err != nil {
			return nil, false, j.err
		}
		// The SDK writes to a result, and two calls may be waiting for this one.
		return new(*j.result), false, nil
	case <-ctx.Done():
		return nil, false, context.Cause(ctx)
	case <-time.After(js.wait):
		result, err = notice(j.id, fmt.Sprintf(
			"Codex is still working, so there is no answer yet. Call wait-for-codex with pendingId %q to get it. Do not repeat the call.", j.id))
		return result, true, err
	}
}

// notice is a result that carries no answer.
func notice(pendingID, text string) (*mcp.CallToolResult, error) {
	return serve.Result(schema.AskResponse{Provider: schema.Provider, Response: text, PendingID: pendingID}, render.Answer)
}

func (js *jobs) finish(j *job) {
	defer close(j.done)
	js.mu.Lock()
	defer js.mu.Unlock()
	if js.byID[j.id] == nil {
		return
	}
	j.expiry = time.AfterFunc(MaxResultAge, func() { js.drop(j) })
	if js.finished = append(js.finished, j); len(js.finished) > MaxResults {
		js.dropLocked(js.finished[0])
	}
}

// drop forgets a job, and cancels it if it is running.
func (js *jobs) drop(j *job) {
	js.mu.Lock()
	defer js.mu.Unlock()
	js.dropLocked(j)
}

func (js *jobs) dropLocked(j *job) {
	j.cancel()
	if j.expiry != nil {
		j.expiry.Stop()
	}
	delete(js.byID, j.id)
	js.finished = slices.DeleteFunc(js.finished, func(other *job) bool { return other == j })
}

func (js *jobs) close() {
	js.mu.Lock()
	for _, j := range js.byID {
		js.dropLocked(j)
	}
	js.mu.Unlock()
	js.running.Wait()
}
