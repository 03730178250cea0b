package consult_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/alecthomas/assert/v2"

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
			if err != nil || answer.Response != fmt.Sprint("echo: call ", i) {
				t.Errorf("call %d got %q, %v", i, answer.Response, err)
			}
		})
	}
	calls.Wait()
	stats := r.c().Usage()
	assert.Equal(t, [4]int64{100, 100 * ct.InputTokens, 100 * ct.OutputTokens, 0},
		[4]int64{stats.TotalCalls, stats.TotalInputTokens, stats.TotalOutputTokens, stats.FailedCalls})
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

	for want, s := range map[string]consult.Settings{"behind other calls": {Dir: r.Project},
		"earlier turn": slow.Settings} {
		ctx, cancel := context.WithCancel(t.Context())
		s.Progress = func(activity string) {
			ct.Contains(t, activity, "Queued", want)
			cancel()
		}
		_, err := r.c().Ask(ctx, consult.Request{Prompt: "queued", Settings: s})
		assert.Equal(t, true, errors.Is(err, context.Canceled), "cancelled")
	}
	// Neither of these waits for the slot.
	assert.Equal(t, 1, r.c().Usage().TotalCalls, "calls so far")
	assert.Equal(t, 6, len(r.c().Check(t.Context(), consult.Settings{})), "checks")

	close(release)
	assert.Equal(t, nil, <-done, "the slow call's error")
	slow.Prompt = "after"
	r.ask(slow)
	ct.Lacks(t, sent(r), `"queued`)
}

func TestClosingTwiceIsHarmless(t *testing.T) {
	r := newRig(t, ct.Echo)
	r.ask(consult.Request{})
	r.c().Close()
	assert.Equal(t, map[int]string{}, r.Processes())
	assert.Zero(t, r.Scratch())
	r.c().Close()
}
