package consult

import (
	"cmp"
	"context"
	"time"

	"github.com/sethvargo/go-retry"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/codex"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// run is one run of Codex within a call.
type run struct {
	codex.Outcome
	fallback bool
	answered bool
}

// consult gets the answer to a turn, of which the caller sets only what is
// asked. After a quota failure it tries once more, on the fallback model.
func (c *call) consult(ctx context.Context, turn codex.Turn) (string, error) {
	cli, err := c.finder.Find(c.config.Env)
	if err != nil {
		return "", err
	}
	release, err := c.takeSlot(ctx)
	if err != nil {
		return "", err
	}
	turn.Config, turn.Progress = c.config, c.progress
	turn.Model, turn.Effort, turn.WebSearch = c.models.primary, c.models.effort, cmp.Or(turn.WebSearch, schema.NoSearch)
	turn.Save, turn.Resume, turn.Before = c.settings.Session.save, c.settings.Session.resume, c.thread

	var last codex.Outcome
	var quota error
	defer func() { c.reaper.after(last.Process, release) }()
	atOnce := retry.BackoffFunc(func() (time.Duration, bool) { return 0, false })
	err = retry.Do(ctx, retry.WithMaxRetries(1, atOnce), func(ctx context.Context) (err error) {
		if quota != nil {
			c.progress("Falling back to " + string(c.models.fallback))
			turn.Model, turn.Before = c.models.fallback, turn.Before.Reread()
		}
		last, err = c.runOnce(ctx, cli, turn)
		if quota == nil && schema.KindOf(err) == schema.Quota && c.models.fallback != "" {
			quota = err
			return retry.RetryableError(err)
		}
		return err
	})
	switch {
	case quota == nil || ctx.Err() != nil && err != nil:
	case err != nil:
		err = schema.Failf(schema.Quota, "both models failed.\n%s: %v\n%s: %v", c.models.primary, quota, c.models.fallback, err)
	default:
		c.warn("%s answered, because %s failed with %v", c.models.fallback, c.models.primary, quota)
	}
	if err != nil {
		return "", err
	}
	return c.accept(turn, last), nil
}

func (c *call) runOnce(ctx context.Context, cli *codex.CLI, turn codex.Turn) (codex.Outcome, error) {
	timeout := schema.Failf(schema.Timeout, "Codex did not finish within %d ms. Raise ASK_CODEX_TIMEOUT_MS, lower the effort, or ask for less",
		c.options.Timeout.Milliseconds())
	runCtx, cancel := context.WithTimeoutCause(ctx, c.options.Timeout, timeout)
	defer cancel()
	outcome, err := cli.Run(runCtx, turn)

	c.mu.Lock()
	c.runs = append(c.runs, run{Outcome: outcome, fallback: turn.Model != c.models.primary, answered: err == nil})
	c.mu.Unlock()
	if turn.Resume == "" && outcome.Thread != "" && outcome.Process != nil {
		// A follow-up must wait until Codex has let go of the new thread. Nobody
		// else knows its id yet, so this does not wait.
		c.leaveThread, _ = c.threads.enter(ctx, outcome.Thread, func() {})
	}
	return outcome, c.advise(runCtx, cli, turn.Model, err)
}

// accept returns a run's answer, and warns of what the caller must know to trust it.
func (c *call) accept(turn codex.Turn, outcome codex.Outcome) string {
	if outcome.Model != turn.Model {
		c.warn("The provider rerouted %s to %s.", turn.Model, outcome.Model)
	}
	if outcome.SandboxErr != nil {
		c.warn("Codex's sandbox could not start (%s), so Codex could not read the project and saw only what was sent to it. %s.",
			outcome.SandboxErr.Cause, outcome.SandboxErr.Fix)
	}
	answer := c.secrets.RedactAnswer(outcome.Answer)
	if answer != outcome.Answer {
		c.warn("The answer held one of Codex's keys, which was replaced with [redacted].")
	}
	return answer
}
