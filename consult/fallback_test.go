package consult_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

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
		ct.Equal(t, "models asked", modelsAsked(r), "sol terra")
		ct.Equal(t, "who answered", fmt.Sprint(answer.Model, answer.Usage.Model, answer.Usage.FellBack), "gpt-5.6-terragpt-5.6-terratrue")
		ct.Contains(t, fmt.Sprint(answer.Warnings), "gpt-5.6-terra answered", "gpt-5.6-sol", "usage limit")
		ct.Contains(t, fmt.Sprint(progress), "Falling back to gpt-5.6-terra")

		again := r.ask(r.resuming(answer.SessionID))
		ct.Equal(t, "sessionId", again.SessionID, answer.SessionID)
		wantTokens(t, again.Usage, 1)
		stats := r.c().Usage()
		ct.Equal(t, "stats", fmt.Sprint(stats.TotalCalls, stats.FallbackCount, stats.FailedCalls, stats.TotalInputTokens, len(stats.ByModel)), "2 2 0 200 1")
	})
}

func TestQuotaOnBothModels(t *testing.T) {
	r := newRig(t, func(r ct.Request) ct.Reply {
		if r.Model == string(consult.DefaultModel) {
			return ct.OverQuota()
		}
		return ct.Refuse(http.StatusTooManyRequests, `{"error":{"type":"rate_limit"}}`)
	})
	r.fails(consult.Request{}, schema.Quota, "gpt-5.6-sol: quota", "usage limit", "2100", "gpt-5.6-terra: quota", "429")
	ct.Equal(t, "models asked", modelsAsked(r), "sol terra")
}

func TestNothingElseFallsBack(t *testing.T) {
	t.Parallel()
	t.Run("quota words in output", func(t *testing.T) {
		r := newRig(t, ct.Steps(ct.Shell("echo You have hit your usage limit >&2; false")))
		ct.Equal(t, "fellBack", r.ask(consult.Request{}).Usage.FellBack, false)
	})
	for name, fallback := range map[string]schema.Model{"turned off": consult.NoFallback, "the same model": consult.DefaultModel} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, quotaOnPrimary(ct.Echo))
			r.options.FallbackModel = fallback
			r.fails(consult.Request{}, schema.Quota, "2100")
			ct.Equal(t, "models asked", modelsAsked(r), "sol")
		})
	}
}

func TestTokensSpentBeforeTheQuotaRanOut(t *testing.T) {
	r := newRig(t, func(r ct.Request) ct.Reply {
		if r.Model == string(consult.DefaultModel) && len(r.Outputs) == 0 {
			return ct.Shell("echo looked")
		}
		return quotaOnPrimary(ct.Echo)(r)
	})
	answer := r.ask(saved())
	wantTokens(t, answer.Usage, 2)
	wantTokens(t, r.ask(r.resuming(answer.SessionID)).Usage, 2)
	ct.Equal(t, "the first model's tokens", r.c().Usage().ByModel["gpt-5.6-sol"].InputTokens, 2*ct.InputTokens)
	if usage := r.ask(consult.Request{}).Usage; usage.InputTokens != nil {
		t.Errorf("usage = %s, though an unsaved turn that fails reports nothing", ct.JSON(usage))
	}
}
