package consult

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/codex"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Check probes the set-up that a call with these settings would use. It spends
// no tokens, contacts no server and never waits for other calls.
func (c *Consultant) Check(ctx context.Context, s Settings) []schema.Check {
	cli, err := c.finder.Find(config.Env(c.options.Env))
	if err != nil {
		return []schema.Check{named("codex", failed(err))}
	}
	found := schema.Check{Name: "codex", Status: schema.OK, Detail: cli.Path}
	s.Session = Session{}
	call, err := c.begin(ctx, s, schema.MediumEffort)
	if err != nil {
		return []schema.Check{found, named("config", failed(err))}
	}
	defer call.end(&err)

	ctx, cancel := context.WithTimeout(ctx, codex.ProbeTimeout)
	defer cancel()
	probes := []struct {
		name string
		run  func(context.Context, *codex.CLI) schema.Check
	}{
		{"version", call.checkVersion}, {"config", call.checkConfig}, {"login", call.checkLogin},
		{"sandbox", call.checkSandbox}, {"models", call.checkModels},
	}
	checks := make([]schema.Check, len(probes))
	sideBySide(len(probes), func(i int) {
		check := probes[i].run(ctx, cli)
		// A fix can be Codex's own last sentence, and so can hold a key too.
		checks[i] = schema.Check{
			Name: probes[i].name, Status: check.Status,
			Detail: call.secrets.RedactMessage(check.Detail), Fix: call.secrets.RedactMessage(check.Fix),
		}
	})
	return append([]schema.Check{found}, checks...)
}

func named(name string, check schema.Check) schema.Check {
	check.Name = name
	return check
}

// failed splits a failure's message before its last sentence, which is the fix.
func failed(err error) schema.Check {
	if failure, ok := errors.AsType[*schema.Failure](err); ok {
		return schema.Check{Status: schema.Fail, Detail: failure.Cause.String(), Fix: cmp.Or(failure.Fix.String(), "See the detail")}
	}
	return schema.Check{Status: schema.Fail, Detail: err.Error(), Fix: "Check that `codex` runs in a terminal"}
}

func passed(format string, args ...any) schema.Check {
	return schema.Check{Status: schema.OK, Detail: fmt.Sprintf(format, args...)}
}

func (c *call) checkVersion(ctx context.Context, cli *codex.CLI) schema.Check {
	version, err := cli.Version(ctx, c.config)
	switch {
	case err != nil:
		return failed(err)
	case codex.Untested(version):
		return schema.Check{
			Status: schema.Warn, Detail: version + " is newer than " + codex.NewestTested + ", the newest tested",
			Fix: "If calls fail, update ask-codex-mcp",
		}
	}
	return passed("%s", version)
}

func (c *call) checkConfig(ctx context.Context, cli *codex.CLI) schema.Check {
	if err := cli.CheckLock(ctx, c.config); err != nil {
		return failed(err)
	}
	if c.config.Reads.Custom {
		return passed("Codex accepts the read-only lock, with the denials of your permission profile")
	}
	return passed("Codex accepts the read-only lock; no permission profile limits its reads")
}

func (c *call) checkLogin(ctx context.Context, cli *codex.CLI) schema.Check {
	const unverified = "; not checked with the provider"
	variable, provider := c.config.KeyVariable(), c.config.Provider
	switch {
	case c.config.Variable(variable) != "":
		return passed("%s is set"+unverified, variable)
	case provider != nil && provider.EnvKey != "":
		return schema.Check{
			Status: schema.Fail, Detail: fmt.Sprintf("the provider %s takes its key from %s, which is not set", provider.ID, variable),
			Fix: "Set " + variable + " in the server's environment",
		}
	case provider != nil && !provider.NeedsLogin:
		return passed("the provider %s needs no Codex login"+unverified, provider.ID)
	}
	login, err := cli.LoginStatus(ctx, c.config)
	if err == nil {
		return passed("%s"+unverified, login)
	}
	check := schema.Check{Status: schema.Fail, Detail: err.Error(), Fix: codex.LoginFix}
	if c.config.Env.Get("OPENAI_API_KEY") != "" {
		check.Fix += " (Codex does not use OPENAI_API_KEY)"
	}
	return check
}

func (c *call) checkSandbox(ctx context.Context, cli *codex.CLI) schema.Check {
	if err := cli.Sandbox(ctx, c.config); err != nil {
		return schema.Check{Status: schema.Fail, Detail: "Codex cannot read your files: " + err.Cause, Fix: err.Fix}
	}
	return passed("the read-only sandbox starts")
}

// checkModels only warns, since the provider may know models that Codex does not.
func (c *call) checkModels(ctx context.Context, cli *codex.CLI) schema.Check {
	check := passed("%s at %s effort, falling back to %s", c.models.primary, c.models.effort, cmp.Or(c.models.fallback, NoFallback))
	if c.config.Provider != nil {
		return check
	}
	catalog, err := cli.Catalog(ctx, c.config)
	if err != nil {
		return schema.Check{Status: schema.Warn, Detail: check.Detail + "; Codex's catalog cannot be read: " + err.Error(), Fix: codex.UpdateFix}
	}
	var fixes []string
	doubt := func(detail, fix string) {
		check.Status, check.Detail, fixes = schema.Warn, check.Detail+"; "+detail, append(fixes, fix)
	}
	for _, setting := range []struct {
		variable string
		model    schema.Model
	}{{"ASK_CODEX_MODEL", c.models.primary}, {"ASK_CODEX_FALLBACK_MODEL", c.models.fallback}} {
		switch entry, known := catalog.Lookup(setting.model); {
		case setting.model == "":
		case !known:
			doubt(fmt.Sprintf("Codex's catalog has no %s", setting.model), "Check "+setting.variable)
		case !slices.Contains(entry.Levels, codex.Level{Effort: c.models.effort}):
			doubt(fmt.Sprintf("%s does not list that effort", setting.model), "Check ASK_CODEX_REASONING_EFFORT")
		case entry.Upgrade.Successor != "":
			doubt(fmt.Sprintf("%s is a legacy model, succeeded by %s", setting.model, entry.Upgrade.Successor),
				"Nothing, unless a call is refused; then set ASK_CODEX_MODEL and ASK_CODEX_FALLBACK_MODEL to two current models")
		}
	}
	check.Fix = strings.Join(slices.Compact(fixes), ". ")
	return check
}
