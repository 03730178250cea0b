package consult_test

import (
	"errors"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func modelsAsked(r *rig) (names []string) {
	for _, request := range r.Model.Requests() {
		names = append(names, request.Model)
	}
	return names
}

func TestTheModelIsTheOneCodexWouldUse(t *testing.T) {
	onBothVersions(t, ct.Echo, func(t *testing.T, r *rig) {
		for _, config := range []string{"", "model = 'gpt-6.2-sol'\nmodel_reasoning_effort = 'none'"} {
			r.Configure(config)
			codex := exec.CommandContext(t.Context(), r.Bin, "exec", "--skip-git-repo-check", "question")
			codex.Env, codex.Dir = r.Env, r.Project
			assert.NoError(t, codex.Run())
			own := r.Model.Last().Model
			assert.Equal(t, schema.Model(own), r.ask(consult.Request{}).Model)
			assert.Equal(t, own, r.Model.Last().Model)
		}
		assert.Equal(t, "none", r.Model.Last().Effort)
		r.ask(consult.Request{Settings: consult.Settings{Model: "other", Effort: "tireless"}})
		assert.Equal(t, [2]string{"other", "tireless"}, [2]string{r.Model.Last().Model, r.Model.Last().Effort})
	})
}

func TestQuotaFallsBackOnce(t *testing.T) {
	onBothVersions(t, quotaOnPrimary(ct.Echo), func(t *testing.T, r *rig) {
		var progress []string
		first := saved()
		first.Progress = func(activity string) { progress = append(progress, activity) }
		answer := r.ask(first)
		want := []string{ct.DefaultModel, ct.FallbackModel}
		if strings.Contains(r.Bin, "oldest") {
			want = []string{"gpt-5.6-sol", "gpt-5.6-terra"}
		}
		assert.Equal(t, want, modelsAsked(r))
		assert.Equal(t, [2]string{want[1], want[1]}, [2]string{string(answer.Model), string(answer.Usage.Model)})
		assert.True(t, answer.Usage.FellBack)
		ct.Contains(t, warnings(answer), want[1]+" answered", want[0], "usage limit")
		assert.SliceContains(t, progress, "Falling back to "+want[1])

		again := r.ask(r.resuming(answer.SessionID))
		assert.Equal(t, answer.SessionID, again.SessionID, "sessionId")
		wantTokens(t, again.Usage, 1)
		stats := r.c().Usage()
		assert.Equal(t, map[string]schema.Totals{want[1]: {
			Calls: 2, FellBack: 2, DurationMs: stats.TotalDurationMs, InputTokens: 2 * ct.InputTokens,
			CachedTokens: 2 * ct.CachedTokens, OutputTokens: 2 * ct.OutputTokens, ThinkingTokens: 2 * ct.ThinkingTokens,
		}}, stats.ByModel)
	})
}

func TestFallbackGetsAnEffortThatItHas(t *testing.T) {
	r := newRig(t, func(r ct.Request) ct.Reply {
		if r.Model == "gpt-6.1-terra" {
			return ct.OverQuota()
		}
		return ct.Echo(r)
	})
	r.ask(consult.Request{Settings: consult.Settings{Model: "gpt-6.1-terra", Effort: schema.Ultra}})
	assert.Equal(t, [2]string{"gpt-6-luna", "max"}, [2]string{r.Model.Last().Model, r.Model.Last().Effort})
}

func TestQuotaOnBothModels(t *testing.T) {
	r := newRig(t, quotaOnPrimary(ct.Always(ct.Refuse(http.StatusTooManyRequests, `{"error":{"type":"rate_limit"}}`))))
	r.fails(consult.Request{}, schema.Quota, ct.DefaultModel+": quota", "usage limit", "2100",
		ct.FallbackModel+": quota", "429")
	assert.Equal(t, []string{ct.DefaultModel, ct.FallbackModel}, modelsAsked(r))
}

func TestAFailureCarriesItsWarningsAndThread(t *testing.T) {
	r := newRig(t, quotaOnPrimary(ct.Always(ct.Say("not JSON"))))
	request := saved()
	request.Prompt, request.Dir = "fix", r.Project
	_, err := r.c().Edit(t.Context(), request)
	wantFailure(t, err, schema.BadAnswer, "Warning: "+ct.FallbackModel+" answered")
	failure, _ := errors.AsType[*schema.Failure](err)
	assert.Equal(t, 1, len(failure.Warnings))
	r.ask(r.resuming(failure.Thread))
}

func TestNothingElseFallsBack(t *testing.T) {
	t.Parallel()
	t.Run("quota words in output", func(t *testing.T) {
		r := newRig(t, ct.Steps(ct.Read("You have hit your usage limit")))
		assert.Equal(t, false, r.ask(consult.Request{}).Usage.FellBack, "fellBack")
	})
	for name, fallback := range map[string]schema.Model{"turned off": consult.NoFallback,
		"the same model": ct.DefaultModel} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, quotaOnPrimary(ct.Echo))
			r.options.FallbackModel = fallback
			r.fails(consult.Request{}, schema.Quota, "2100")
			assert.Equal(t, []string{ct.DefaultModel}, modelsAsked(r))
		})
	}
	for _, model := range []schema.Model{"gpt-6-luna", "gpt-5.5"} {
		t.Run("nothing lighter than "+string(model), func(t *testing.T) {
			r := newRig(t, ct.Always(ct.OverQuota()))
			r.fails(consult.Request{Settings: consult.Settings{Model: model}}, schema.Quota)
			assert.Equal(t, []string{string(model)}, modelsAsked(r))
		})
	}
}

func TestTokensSpentBeforeTheQuotaRanOut(t *testing.T) {
	r := newRig(t, func(r ct.Request) ct.Reply {
		if r.Model == ct.DefaultModel && len(r.Outputs) == 0 {
			return ct.Read("a.txt")
		}
		return quotaOnPrimary(ct.Echo)(r)
	})
	answer := r.ask(saved())
	wantTokens(t, answer.Usage, 2)
	wantTokens(t, r.ask(r.resuming(answer.SessionID)).Usage, 2)
	assert.Equal(t, 2*ct.InputTokens, r.c().Usage().ByModel[ct.DefaultModel].InputTokens, "the first model's tokens")
	if usage := r.ask(consult.Request{}).Usage; usage.InputTokens != nil {
		t.Errorf("usage = %s, though an unsaved turn that fails reports nothing", ct.JSON(usage))
	}
}
