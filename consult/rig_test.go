package consult_test

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	"go.uber.org/goleak"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// rig is the real Codex and a scripted model, with a consultant made on first use.
type rig struct {
	*ct.Rig
	t          *testing.T
	options    consult.Options
	consultant *consult.Consultant
}

func newRig(t *testing.T, script ct.Script) *rig {
	t.Helper()
	t.Parallel()
	return &rig{Rig: ct.New(t, script), t: t}
}

// onBothVersions runs a test on the newest and the oldest supported Codex.
func onBothVersions(t *testing.T, script ct.Script, test func(*testing.T, *rig)) {
	t.Parallel()
	for name, codex := range map[string]string{"newest": ct.Codex, "oldest": ct.OldestCodex} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, script)
			r.Bin = ct.Tool(t, codex)
			test(t, r)
		})
	}
}

func (r *rig) c() *consult.Consultant {
	if r.consultant == nil {
		r.options.Bin, r.options.Env = r.Bin, slices.Clone(r.Env)
		r.consultant = consult.New(r.options)
		r.t.Cleanup(r.consultant.Close)
	}
	return r.consultant
}

// restart makes the next call use a new consultant, once Codex has exited.
func (r *rig) restart() {
	r.settle()
	r.consultant = nil
}

func (r *rig) settle() {
	ct.Await(r.t, "Codex to exit", func() bool { return len(r.Processes()) == 0 })
}

func (r *rig) try(request consult.Request) (schema.AskResponse, error) {
	if request.DefaultDir == "" {
		request.DefaultDir = r.Project
	}
	if request.Prompt == "" {
		request.Prompt = "question"
	}
	return r.c().Ask(r.t.Context(), request)
}

func (r *rig) ask(request consult.Request) schema.AskResponse {
	r.t.Helper()
	return must[schema.AskResponse](r.t)(r.try(request))
}

// fails asserts that a request fails with kind, and returns the error's text.
func (r *rig) fails(request consult.Request, kind schema.Kind, wants ...string) string {
	r.t.Helper()
	_, err := r.try(request)
	return wantFailure(r.t, err, kind, wants...)
}

func wantFailure(t *testing.T, err error, kind schema.Kind, wants ...string) string {
	t.Helper()
	if schema.KindOf(err) != kind {
		t.Fatalf("got error %v, want kind %s", err, kind)
	}
	ct.Contains(t, err.Error(), wants...)
	return err.Error()
}

func must[T any](t *testing.T) func(T, error) T {
	return func(v T, err error) T {
		t.Helper()
		assert.NoError(t, err)
		return v
	}
}

func saved() consult.Request {
	return consult.Request{Settings: consult.Settings{Session: consult.NewSession()}}
}

func (r *rig) resuming(id string) consult.Request {
	r.t.Helper()
	return consult.Request{Settings: consult.Settings{Session: must[consult.Session](r.t)(consult.Resume(id))}}
}

// wantTokens asserts that usage is that of so many replies of the model.
func wantTokens(t *testing.T, usage *schema.Usage, replies int64) {
	t.Helper()
	if usage.InputTokens == nil {
		t.Fatalf("the tokens are unknown, want those of %d replies", replies)
	}
	assert.Equal(t,
		[4]int64{replies * ct.InputTokens, replies * ct.CachedTokens, replies * ct.OutputTokens,
			replies * ct.ThinkingTokens}, [4]int64{*usage.InputTokens, *usage.CachedTokens, *usage.OutputTokens,
			*usage.ThinkingTokens}, "tokens")

}

// isDefault reports whether a request is for the default model of either pinned Codex.
func isDefault(r ct.Request) bool { return r.Model == ct.DefaultModel || r.Model == "gpt-5.6-sol" }

// quotaOnPrimary is script, with the default model over its quota.
func quotaOnPrimary(script ct.Script) ct.Script {
	return func(r ct.Request) ct.Reply {
		if isDefault(r) {
			return ct.OverQuota()
		}
		return script(r)
	}
}

// holdingSlow echoes. On the prompt "slow" it first closes arrived, and waits for release.
func holdingSlow(arrived chan<- struct{}, release <-chan struct{}) ct.Script {
	return func(r ct.Request) ct.Reply {
		if strings.HasPrefix(r.Prompt, "slow") {
			close(arrived)
			<-release
		}
		return ct.Echo(r)
	}
}

func in(dir string) consult.Request { return consult.Request{Settings: consult.Settings{Dir: dir}} }

// sent returns all that has reached the model's provider.
func sent(r *rig) string {
	var all strings.Builder
	for _, request := range r.Model.Requests() {
		all.WriteString(request.Body)
	}
	return all.String() + strings.Join(r.Model.OtherPaths(), " ")
}

// bare runs Codex without the consultant, and returns its thread's id.
func bare(r *rig, prompt string, args ...string) string {
	r.t.Helper()
	args = slices.Concat([]string{"exec", "--json", "--skip-git-repo-check", "-m", "gpt-5.6-sol"}, args, []string{"-"})
	codex := exec.CommandContext(r.t.Context(), r.Bin, args...)
	codex.Env, codex.Dir, codex.Stdin = r.Env, r.Project, strings.NewReader(prompt)
	var started struct {
		ID string `json:"thread_id"`
	}
	assert.NoError(r.t, json.NewDecoder(bytes.NewReader(must[[]byte](r.t)(codex.Output()))).Decode(&started))
	r.settle()
	return started.ID
}

// check returns the check with this name, and fails the test if there is none.
func (r *rig) check(name string) schema.Check {
	r.t.Helper()
	checks := r.c().Check(r.t.Context(), consult.Settings{Dir: r.Project})
	i := slices.IndexFunc(checks, func(c schema.Check) bool { return c.Name == name })
	if i < 0 {
		r.t.Fatalf("no check is named %s in %+v", name, checks)
	}
	return checks[i]
}

// wantCheck asserts a check's status, and parts of its detail and fix.
func (r *rig) wantCheck(name string, status schema.Status, wants ...string) {
	r.t.Helper()
	check := r.check(name)
	assert.Equal(r.t, status, check.Status, "%+v", check)
	ct.Contains(r.t, check.Detail+" "+check.Fix, wants...)
}

func warnings(r schema.AskResponse) string { return strings.Join(r.Warnings, "\n") }
