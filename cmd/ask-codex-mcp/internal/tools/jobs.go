package tools

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// These bound the results of pending calls that are kept.
const (
	maxResults   = 128
	maxResultAge = 30 * time.Minute
)

// jobs runs consultations that may outlast the call that started them, for
// clients that give up on a long call.
type jobs struct {
	// wait is how long a call waits for its job before it returns as pending.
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
	result serve.Result
	err    error
	// expiry drops a finished job. It is guarded by jobs.mu.
	expiry *time.Timer

	mu       sync.Mutex
	activity string
	// listener gets the job's progress. It belongs to the latest call that waited.
	listener func(activity string)
}

func newJobs(wait time.Duration, log *slog.Logger) *jobs {
	return &jobs{wait: wait, log: log, byID: map[string]*job{}}
}

func newJob(listener func(activity string)) *job {
	return &job{id: rand.Text(), done: make(chan struct{}), activity: "Starting", listener: listener}
}

// report tells whoever waits for the job what it is doing.
func (j *job) report(activity string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.activity = activity
	j.listener(activity)
}

// listen sends the job's progress to a new listener, starting with its present activity.
func (j *job) listen(listener func(activity string)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.listener = listener
	listener(j.activity)
}

// start runs work as the job j. It returns the result or, after the wait, a pending one.
func (js *jobs) start(
	ctx context.Context, j *job, work func(context.Context) (serve.Result, error),
) (serve.Result, error) {
	workCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	j.cancel = cancel
	js.mu.Lock()
	js.byID[j.id] = j
	js.mu.Unlock()
	js.running.Go(func() {
		defer js.finish(j)
		defer serve.Recover(js.log, &j.err)
		j.result, j.err = work(workCtx)
	})
	result, pending, err := js.await(ctx, j)
	if !pending {
		js.drop(j) // Nobody has learnt its id.
	}
	return result, err
}

// find returns a job that was reported as pending.
func (js *jobs) find(id string) (*job, error) {
	js.mu.Lock()
	defer js.mu.Unlock()
	if j := js.byID[id]; j != nil {
		return j, nil
	}
	return nil, schema.Failf(schema.InvalidInput,
		"no call is pending as %.80q: it was cancelled, its result expired, or the server restarted", id,
	).WithFix("Make the call again")
}

// await returns the job's result or, after the wait, a pending one. It leaves a
// finished job in place, since a client that has silently given up will ask again.
func (js *jobs) await(ctx context.Context, j *job) (result serve.Result, pending bool, err error) {
	select {
	case <-j.done:
		return j.result, false, j.err
	case <-ctx.Done():
		return serve.Result{}, false, context.Cause(ctx)
	case <-time.After(js.wait):
		return notice(j.id, fmt.Sprintf("Codex is still working, so there is no answer yet. "+
			"Call wait-for-codex with pendingId %q to get it. Do not repeat the call.", j.id)), true, nil
	}
}

// notice is a result that carries no answer.
func notice(pendingID, text string) serve.Result {
	response := schema.AskResponse{Provider: schema.Provider, Response: text, PendingID: pendingID}
	return serve.Result{Value: response, Text: render.Answer(response)}
}

// finish keeps the result of a job that has ended, unless the job was dropped.
func (js *jobs) finish(j *job) {
	defer close(j.done)
	js.mu.Lock()
	defer js.mu.Unlock()
	if js.byID[j.id] == nil {
		return
	}
	j.expiry = time.AfterFunc(maxResultAge, func() { js.drop(j) })
	if js.finished = append(js.finished, j); len(js.finished) > maxResults {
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

// close cancels all jobs and waits until they have ended.
func (js *jobs) close() {
	js.mu.Lock()
	for _, j := range js.byID {
		js.dropLocked(j)
	}
	js.mu.Unlock()
	js.running.Wait()
}
