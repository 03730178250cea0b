package consult_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func modelsAsked(r *rig) string {
	var names []string
	for _, request := range r.Model.Requests() {
		names = append(names, strings.TrimPrefix(request.Model, "gpt-5.6-"))
	}
	return strings.Join(names, " ")
}

func TestQuotaFallsBackOnce(t *testing.T) {
	onBothVersions(t, quotaOnPrimary(ct.Echo), func(t *testing.T, r *rig) {
		var progress []string
		first := saved()
		first.Progress = func(activity string) { progress = append(progress, activity) }
		answer := r.ask(first)
		assert.Equal(t, "sol terra", modelsAsked(r), "models asked")
		assert.Equal(t, "gpt-5.6-terragpt-5.6-terratrue", fmt.Sprint(answer.Model, answer.Usage.Model, answer.Usage.FellBack), "who answered")
		ct.Contains(t, fmt.Sprint(answer.Warnings), "gpt-5.6-terra answered", "gpt-5.6-sol", "usage limit")
		ct.Contains(t, fmt.Sprint(progress), "Falling back to gpt-5.6-terra")

		again := r.ask(r.resuming(answer.SessionID))
		assert.Equal(t, answer.SessionID, again.SessionID, "sessionId")
		wantTokens(t, again.Usage, 1)
		stats := r.c().Usage()
		assert.Equal(t, "2 2 0 200 1", fmt.Sprint(stats.TotalCalls, stats.FallbackCount, stats.FailedCalls, stats.TotalInputTokens, len(stats.ByModel)), "stats")
	})
}

func TestQuotaOnBothModels(t *testing.T) {
	r := newRig(t, func(r ct.Request) ct.Reply {
		if r.Model == ct.DefaultModel {
			return ct.OverQuota()
		}
		return ct.Refuse(http.StatusTooManyRequests, `{"error":{"type":"rate_limit"}}`)
	})
	r.fails(consult.Request{}, schema.Quota, "gpt-5.6-sol: quota", "usage limit", "2100", "gpt-5.6-terra: quota", "429")
	assert.Equal(t, "sol terra", modelsAsked(r), "models asked")
}

func TestNothingElseFallsBack(t *testing.T) {
	t.Parallel()
	t.Run("quota words in output", func(t *testing.T) {
		r := newRig(t, ct.Steps(ct.Shell("echo You have hit your usage limit >&2; false")))
		assert.Equal(t, false, r.ask(consult.Request{}).Usage.FellBack, "fellBack")
	})
	for name, fallback := range map[string]schema.Model{"turned off": consult.NoFallback, "the same model": ct.DefaultModel} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, quotaOnPrimary(ct.Echo))
			r.options.FallbackModel = fallback
			r.fails(consult.Request{}, schema.Quota, "2100")
			assert.Equal(t, "sol", modelsAsked(r), "models asked")
		})
	}
}

func TestTokensSpentBeforeTheQuotaRanOut(t *testing.T) {
	r := newRig(t, func(r ct.Request) ct.Reply {
		if r.Model == ct.DefaultModel && len(r.Outputs) == 0 {
			return ct.Shell("echo looked")
		}
		return quotaOnPrimary(ct.Echo)(r)
	})
	answer := r.ask(saved())
	wantTokens(t, answer.Usage, 2)
	wantTokens(t, r.ask(r.resuming(answer.SessionID)).Usage, 2)
	assert.Equal(t, 2*ct.InputTokens, r.c().Usage().ByModel["gpt-5.6-sol"].InputTokens, "the first model's tokens")
	if usage := r.ask(consult.Request{}).Usage; usage.InputTokens != nil {
		t.Errorf("usage = %s, though an unsaved turn that fails reports nothing", ct.JSON(usage))
	}
}
