package consult

import (
	"cmp"
	"context"
	"errors"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/codex"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/reader"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Check probes the set-up that a call with these settings would use. It sends
// nothing to a model, spends no tokens and never waits for other calls.
func (c *Consultant) Check(ctx context.Context, s Settings) []schema.Check {
	spell := func(text schema.Text) string { return text.Spell(s.Names) }
	path, err := c.codex.Path(config.Env(c.options.Env))
	if err != nil {
		return []schema.Check{failed("codex", err).check(spell)}
	}
	checks := []schema.Check{passed("codex", "%s", path).check(spell)}
	s.Session = Session{}
	p, err := c.resolve(s, nil, schema.MediumEffort)
	if err != nil {
		return append(checks, failed("config", err).check(spell))
	}

	var version, start, tools, login, models, sandbox result
	probes := []func(){
		func() { version = checkVersion(ctx, c.codex, p) },
		func() { start, tools = checkSession(ctx, c.codex, p) },
		func() { login = checkLogin(ctx, c.codex, p) },
		func() { models = checkModels(ctx, c.codex, p) },
	}
	if c.options.Commands {
		probes = append(probes, func() { sandbox = checkSandbox(ctx, c.codex, p) })
	}
	sideBySide(len(probes), func(i int) { probes[i]() })
	for _, r := range []result{version, start, tools, login, models, sandbox} {
		if r.name != "" {
			checks = append(checks, r.check(p.show))
		}
	}
	return checks
}

// result is a [schema.Check] whose fields are not yet spelt.
type result struct {
	name        string
	status      schema.Status
	detail, fix schema.Text
}

func (r result) check(spell func(schema.Text) string) schema.Check {
	return schema.Check{Name: r.name, Status: r.status, Detail: spell(r.detail), Fix: spell(r.fix)}
}

// doubt makes r a warning, and adds to its detail. The first doubt's fix stands.
func (r result) doubt(detail, fix schema.Text) result {
	if r.status == schema.OK {
		r.status, r.fix = schema.Warn, fix
	}
	r.detail = schema.Textf("%s; %s", r.detail, detail)
	return r
}

func passed(name, format string, args ...any) result {
	return result{name: name, status: schema.OK, detail: schema.Textf(format, args...)}
}

func failed(name string, err error) result {
	r := result{name, schema.Fail, schema.Textf("%v", err), schema.Textf("Check that `codex` runs in a terminal")}
	if failure, ok := errors.AsType[*schema.Failure](err); ok {
		if r.detail = failure.Cause; failure.Field != "" {
			r.detail = schema.Textf("%s: %s", failure.Field, failure.Cause)
		}
		if failure.Fix.String() != "" {
			r.fix = failure.Fix
		}
	}
	return r
}

func checkVersion(ctx context.Context, client *codex.Client, p plan) result {
	version, err := client.Version(ctx, p.config)
	r := passed("version", "%s", version)
	if err != nil {
		r = failed("version", err)
	} else if codex.Untested(version) {
		r = r.doubt(schema.Textf("the newest tested is %s", codex.NewestTested),
			schema.Textf("If calls fail, update ask-codex-mcp"))
	}
	return r
}

// checkSession has Codex start a session, which shows that it accepts our settings and can reach the reading tools.
func checkSession(ctx context.Context, client *codex.Client, p plan) (start, tools result) {
	files := snapshot.Open(p.policy, p.config.Env)
	defer files.Close()
	blind, err := client.Rehearse(ctx, p.config, p.dir, reader.Options{Files: files})
	if err != nil {
		return failed("config", err), result{}
	}
	start = passed("config", "Codex starts with no shell and no way to write")
	if blind != nil {
		return start, failed("tools", blind)
	}
	return start, passed("tools", "Codex reaches the tools that it reads with")
}

func checkLogin(ctx context.Context, client *codex.Client, p plan) result {
	const unverified = "; not checked with the provider"
	variable, provider := p.config.KeyVariable(), p.config.Provider
	switch {
	case p.config.Variable(variable) != "":
		return passed("login", "%s is set"+unverified, variable)
	case provider != nil && provider.EnvKey != "":
		unset := schema.Failf(schema.Auth, "the key of the provider %s, %s, is not set", provider.ID, variable)
		return failed("login", unset.WithFix("Set %s in the server's environment", variable))
	case provider != nil && !provider.NeedsLogin:
		return passed("login", "the provider %s needs no Codex login"+unverified, provider.ID)
	}
	login, err := client.LoginStatus(ctx, p.config)
	if err == nil {
		return passed("login", "%s"+unverified, login)
	}
	r := failed("login", err)
	r.fix = p.aboutUnusedKey(schema.Textf(codex.LoginFix))
	return r
}

// checkModels only warns, since the provider may know models that Codex does not.
func checkModels(ctx context.Context, client *codex.Client, p plan) result {
	catalog, err := client.Catalog(ctx, p.config)
	m := p.models.from(catalog)
	r := passed("models", "%s at %s effort, falling back to %s", cmp.Or(m.primary, "no model"), m.effort, m.fallback)
	if err != nil {
		unread := failed("models", err)
		return r.doubt(schema.Textf("Codex's catalog cannot be read: %s", unread.detail), unread.fix)
	}
	for i, model := range []schema.Model{m.primary, m.fallback} {
		field := []schema.Field{schema.FieldDefaultModel, schema.FieldFallbackModel}[i]
		switch entry, known := catalog.Lookup(model); {
		case model == NoFallback || p.config.Provider != nil:
		case !known:
			r = r.doubt(schema.Textf("Codex's catalog has no %s", model),
				schema.Textf("Check %s and Codex's config", field))
		case entry.Upgrade.Successor != "":
			r = r.doubt(schema.Textf("%s is a legacy model, succeeded by %s", model, entry.Upgrade.Successor),
				schema.Textf("Nothing, unless a call is refused; then set %s to a current model", field))
		case i == 0 && !entry.Supports(m.effort):
			r = r.doubt(schema.Textf("%s does not list that effort", model),
				schema.Textf("Check %s and Codex's config", schema.FieldDefaultEffort))
		}
	}
	return r
}

func checkSandbox(ctx context.Context, client *codex.Client, p plan) result {
	if _, err := client.RunCommand(ctx, p.config.Env, codex.Sandbox{Dir: "."}, "true"); err != nil {
		return failed("sandbox", err)
	}
	return passed("sandbox", "a command can neither write nor read outside the project")
}
