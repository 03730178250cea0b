package consult_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

// issuer hands out a new token for an expired login, once release is closed.
type issuer struct {
	token     string
	refreshes atomic.Int32
	release   chan struct{}
}

func expireLogin(r *rig) *issuer {
	i := &issuer{token: ct.ChatGPTToken(time.Now().Add(time.Hour)), release: make(chan struct{})}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if i.refreshes.Add(1) > 1 {
			http.Error(w, `{"error":{"code":"refresh_token_reused"}}`, http.StatusUnauthorized)
			return
		}
		<-i.release
		_, _ = fmt.Fprintf(w, `{"id_token":%[1]q,"access_token":%[1]q,"refresh_token":"second"}`, i.token)
	}))
	r.t.Cleanup(server.Close)
	assert.NoError(r.t, r.UseChatGPTLogin(time.Now().Add(-time.Hour)))
	r.Env = append(r.Env, "CODEX_REFRESH_TOKEN_URL_OVERRIDE="+server.URL)
	return i
}

func TestCallsAtOnceRefreshTheLoginOnce(t *testing.T) {
	onBothVersions(t, ct.Echo, func(t *testing.T, r *rig) {
		issuer := expireLogin(r)
		const calls = 6
		done := make(chan error)
		for i := range calls {
			// Separate consultants share nothing but the files, as separate processes do.
			if i%2 == 0 {
				r.consultant = nil
			}
			consultant := r.c()
			go func() {
				_, err := consultant.Ask(t.Context(),
					consult.Request{Prompt: "x", Settings: consult.Settings{Dir: r.Project}})
				done <- err
			}()
		}
		ct.Await(t, "the refresh", func() bool { return issuer.refreshes.Load() > 0 })
		assert.Equal(t, 1, len(r.Processes()), "only the refresh runs")
		close(issuer.release)
		for range calls {
			assert.NoError(t, <-done)
		}
		assert.Equal(t, 1, issuer.refreshes.Load())
		assert.Equal(t, issuer.token, r.Model.Last().Key)
	})
}

func TestACancelAndACloseLetTheRefreshFinish(t *testing.T) {
	r := newRig(t, ct.Echo)
	issuer := expireLogin(r)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		ct.Await(t, "the refresh", func() bool { return issuer.refreshes.Load() > 0 })
		cancel()
	}()
	_, err := r.c().Ask(ctx, consult.Request{Prompt: "x", Settings: consult.Settings{Dir: r.Project}})
	assert.IsError(t, err, context.Canceled)
	r.c().Close()
	close(issuer.release)
	r.settle()
	assert.True(t, strings.Contains(string(must[[]byte](t)(os.ReadFile(r.CodexHome+"/auth.json"))), `"second"`))
}
