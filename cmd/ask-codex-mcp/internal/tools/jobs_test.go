package tools

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func ignore(string) {}

// pending starts a job that ends after ten minutes, and returns its id.
func pending(t *testing.T, js *jobs, end func() error) string {
	result, err := js.start(t.Context(), ignore, func(_ context.Context, progress func(string)) (*mcp.CallToolResult, error) {
		progress("Reading")
		<-time.After(10 * time.Minute)
		return &mcp.CallToolResult{}, end()
	})
	if err != nil {
		t.Fatal(err)
	}
	return result.StructuredContent.(schema.AskResponse).PendingID
}

func inBubble(t *testing.T, test func(*testing.T, *jobs)) {
	synctest.Test(t, func(t *testing.T) {
		js := newJobs(time.Second, slog.New(slog.DiscardHandler))
		defer js.close()
		test(t, js)
	})
}

func TestUncollectedResultsAreBounded(t *testing.T) {
	inBubble(t, func(t *testing.T, js *jobs) {
		var ids []string
		for range MaxResults + 1 {
			ids = append(ids, pending(t, js, func() error { return nil }))
		}
		known := func(id string) bool {
			_, err := js.resume(id, ignore)
			return err == nil
		}
		if !known(ids[0]) {
			t.Error("a running job was dropped")
		}
		js.running.Wait()
		if known(ids[0]) || !known(ids[1]) {
			t.Error("only the oldest result should have been dropped")
		}
		<-time.After(MaxResultAge + time.Second)
		if known(ids[MaxResults]) || len(js.finished) > 0 {
			t.Error("old results were kept")
		}
	})
}

func TestAbandonedWaitKeepsTheJobAndItsFailure(t *testing.T) {
	for want, end := range map[string]func() error{
		"quota": func() error { return errors.New("quota") },
		"boom":  func() error { panic("boom") },
	} {
		inBubble(t, func(t *testing.T, js *jobs) {
			var heard string
			j, _ := js.resume(pending(t, js, end), func(activity string) { heard = activity })
			cancelled, cancel := context.WithCancel(t.Context())
			cancel()
			if _, _, err := js.await(cancelled, j); err == nil || heard != "Reading" {
				t.Errorf("got %v, and heard %q", err, heard)
			}
			js.running.Wait()
			j, _ = js.resume(j.id, ignore)
			if _, _, err := js.await(t.Context(), j); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		})
	}
}
