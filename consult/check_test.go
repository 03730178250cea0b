package consult_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func TestCheck(t *testing.T) {
	t.Parallel()
	noKey := func(r *rig) { r.Env = append(r.Env, "CODEX_API_KEY=") }
	for name, c := range map[string]struct {
		arrange func(*rig)
		// want is a check's name and status, then parts of its detail and fix.
		want []string
	}{
		"ready":    {func(*rig) {}, []string{"tools ok"}},
		"commands": {func(r *rig) { r.options.Commands = true }, []string{"sandbox ok"}},
		"default models": {func(*rig) {},
			[]string{"models ok", "gpt-6.3-astra at medium effort, falling back to gpt-6.2-sol"}},
		"oldest": {func(r *rig) { r.Bin = ct.Tool(r.t, ct.OldestCodex) }, []string{"version ok", "0.153.0"}},
		"legacy model": {
			func(r *rig) { r.options.Model = "gpt-5.6-sol" },
			[]string{"models warn", "succeeded by gpt-6-sol", "Model option"},
		},
		"misspelt model": {func(r *rig) { r.options.Model = "gtp-5" }, []string{"models warn", "has no gtp-5"}},
		"odd effort": {func(r *rig) { r.options.Effort = schema.Minimal },
			[]string{"models warn", "Effort option"}},
		"missing": {func(r *rig) { r.Bin = filepath.Join(r.Dir, "nowhere") },
			[]string{"codex fail", "npm install"}},
		"too old": {func(r *rig) { r.Wrap(`[ "$1" = --version ] && exec echo codex-cli 0.99.0`) },
			[]string{"version fail", "Update Codex"}},
		"untested": {func(r *rig) { r.Wrap(`[ "$1" = --version ] && exec echo codex-cli 1.0.0-alpha.1`) },
			[]string{"version warn"}},
		"broken config": {func(r *rig) { r.Configure("= 1") }, []string{"config fail", "line 7"}},
		"key in Codex's message": {
			func(r *rig) {
				r.Wrap(`[ "$1" = mcp ] && { echo "Unknown model. Asked with $CODEX_API_KEY" >&2; exit 1; }`)
			},
			[]string{"config fail", "Asked with [redacted]"},
		},
		"no Codex home": {
			func(r *rig) { r.Env = append(r.Env, "CODEX_HOME="+r.Dir+"/nowhere") },
			[]string{"config fail", "does not exist"},
		},
		"logged out": {
			func(r *rig) { noKey(r); r.Env = append(r.Env, "OPENAI_API_KEY=sk-ignored") },
			[]string{"login fail", "codex login", "does not use OPENAI_API_KEY"},
		},
		"stored login": {func(r *rig) { noKey(r); _ = r.WriteLogin(ct.Key) }, []string{"login ok", "stored"}},
		"provider without a key": {func(r *rig) { r.Configure(ct.Provider(r.Model.URL)) },
			[]string{"login fail", "PROVIDER_KEY"}},
		"key in Codex's .env": {
			func(r *rig) { r.Configure(ct.Provider(r.Model.URL)); r.Write(r.CodexHome+"/.env", "PROVIDER_KEY=k") },
			[]string{"login ok"},
		},
		"provider with a key": {
			func(r *rig) { noKey(r); r.Configure(ct.Provider(r.Model.URL)); r.Env = append(r.Env, "PROVIDER_KEY=k") },
			[]string{"login ok"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, ct.Echo)
			c.arrange(r)
			report := map[string]string{}
			for _, check := range r.c().Check(t.Context(), consult.Settings{Dir: r.Project}) {
				report[check.Name+" "+string(check.Status)] = check.Detail + " " + check.Fix
				if check.Status != schema.OK && check.Fix == "" || check.Status == schema.Fail &&
					!strings.HasSuffix(c.want[0], "fail") {
					t.Errorf("unexpected, or without a fix: %+v", check)
				}
			}
			if _, found := report[c.want[0]]; !found {
				t.Fatalf("no %q in %q", c.want[0], report)
			}
			ct.Contains(t, report[c.want[0]], c.want[1:]...)
			ct.Lacks(t, ct.JSON(report), "sk-made", "sk-ignored")
			assert.Equal(t, 0, len(r.Model.Requests())+len(r.Model.OtherPaths()), "requests")
		})
	}
}
