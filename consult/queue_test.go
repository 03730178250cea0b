package consult_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

func TestHundredCallsAtOnce(t *testing.T) {
	r := newRig(t, ct.Echo)
	r.c()
	var calls sync.WaitGroup
	for i := range 100 {
		calls.Go(func() {
			answer, err := r.try(consult.Request{Prompt: fmt.Sprint("call ", i)})
			ct.Equal(t, "answer", fmt.Sprint(answer.Response, " ", err), fmt.Sprint("echo: call ", i, " <nil>"))
		})
	}
	calls.Wait()
	stats := r.c().Usage()
	ct.Equal(t, "totals", fmt.Sprint(stats.TotalCalls, stats.TotalInputTokens, stats.TotalOutputTokens, stats.FailedCalls), "100 10000 2000 0")
	r.settle()
}

func TestQueuedCallsCanBeCancelled(t *testing.T) {
	arrived, release := make(chan struct{}), make(chan struct{})
	r := newRig(t, holdingSlow(arrived, release))
	r.options.MaxConcurrent = 1
	slow := r.resuming(r.ask(saved()).SessionID)
	slow.Prompt = "slow"
	done := make(chan error)
	go func() {
		_, err := r.try(slow)
		done <- err
	}()
	<-arrived

	for want, s := range map[string]consult.Settings{"behind other calls": {Dir: r.Project}, "earlier turn": slow.Settings} {
		ctx, cancel := context.WithCancel(t.Context())
		s.Progress = func(activity string) {
			ct.Contains(t, activity, "Queued", want)
			cancel()
		}
		_, err := r.c().Ask(ctx, consult.Request{Prompt: "queued", Settings: s})
		ct.Equal(t, "cancelled", errors.Is(err, context.Canceled), true)
	}
	// Neither of these waits for the slot.
	ct.Equal(t, "calls so far", r.c().Usage().TotalCalls, 1)
	ct.Equal(t, "checks", len(r.c().Check(t.Context(), consult.Settings{})), 6)

	close(release)
	ct.Equal(t, "the slow call's error", <-done, nil)
	slow.Prompt = "after"
	r.ask(slow)
	ct.Lacks(t, sent(r), `"queued`)
}
