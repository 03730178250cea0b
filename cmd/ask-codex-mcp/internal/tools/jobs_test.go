package tools

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// pending starts a job that ends after ten minutes, and returns its id.
func pending(t *testing.T, js *jobs, end func() error) string {
	j := newJob(func(string) {})
	result, err := js.start(t.Context(), j, func(context.Context) (serve.Result, error) {
		j.report("Reading")
		<-time.After(10 * time.Minute)
		return serve.Result{}, end()
	})
	assert.NoError(t, err)
	return result.Value.(schema.AskResponse).PendingID
}

// withFakeClock runs a test in which time passes at once.
func withFakeClock(t *testing.T, test func(*testing.T, *jobs)) {
	synctest.Test(t, func(t *testing.T) {
		js := newJobs(time.Second, slog.New(slog.DiscardHandler))
		defer js.close()
		test(t, js)
	})
}

func TestUncollectedResultsAreBounded(t *testing.T) {
	withFakeClock(t, func(t *testing.T, js *jobs) {
		var ids []string
		for range maxResults + 1 {
			ids = append(ids, pending(t, js, func() error { return nil }))
		}
		known := func(id string) bool {
			_, err := js.find(id)
			return err == nil
		}
		assert.True(t, known(ids[0]), "a running job was dropped")
		js.running.Wait()
		assert.True(t, !known(ids[0]) && known(ids[1]), "only the oldest result should have been dropped")
		<-time.After(maxResultAge + time.Second)
		assert.False(t, known(ids[maxResults]) || len(js.finished) > 0, "old results were kept")
	})
}

func TestAbandonedWaitKeepsTheJobAndItsFailure(t *testing.T) {
	for want, end := range map[string]func() error{
		"quota": func() error { return errors.New("quota") },
		"boom":  func() error { panic("boom") },
	} {
		withFakeClock(t, func(t *testing.T, js *jobs) {
			var heard string
			call := &serve.Call{Progress: func(activity string) { heard = activity }}
			in := waitArgs{PendingID: pending(t, js, end)}
			cancelled, cancel := context.WithCancel(t.Context())
			cancel()
			_, err := js.waitFor(cancelled, call, in)
			assert.IsError(t, err, context.Canceled)
			assert.Equal(t, "Reading", heard)

			js.running.Wait()
			_, err = js.waitFor(t.Context(), call, in)
			assert.Error(t, err)
			assert.Contains(t, err.Error(), want)
		})
	}
}

func TestAQuickResultIsNotKept(t *testing.T) {
	withFakeClock(t, func(t *testing.T, js *jobs) {
		want := serve.Result{Text: "at once"}
		got, err := js.start(t.Context(), newJob(nil), func(context.Context) (serve.Result, error) { return want, nil })
		assert.NoError(t, err)
		assert.Equal(t, want, got)
		assert.Zero(t, js.byID)
	})
}

func TestClosingWaitsForCancelledJobs(t *testing.T) {
	withFakeClock(t, func(t *testing.T, js *jobs) {
		ended := false
		_, err := js.start(t.Context(), newJob(nil), func(ctx context.Context) (serve.Result, error) {
			<-ctx.Done()
			<-time.After(time.Second)
			ended = true
			return serve.Result{}, ctx.Err()
		})
		assert.NoError(t, err)
		js.close()
		assert.True(t, ended)
	})
}

func TestClosingTwiceIsHarmless(t *testing.T) {
	values, err := settings.Load(func(string) string { return "" }, io.Discard)
	assert.NoError(t, err)
	values.Wait = time.Second
	kit := NewKit(values)
	kit.Close()
	assert.NotPanics(t, kit.Close)
}
