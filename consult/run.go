package consult

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/sethvargo/go-retry"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/codex"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/reader"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
	"github.com/ask-codex-mcp/ask-codex-mcp/prompts"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// question is what one request asks of Codex.
type question struct {
	prompt string
	// background is the [codex.Turn.Background], if any.
	background func() string
	images     []codex.Image
	// instructions replace the default base instructions. Those for the reading tools are added to either.
	instructions string
	// schema is a JSON Schema for the answer, if any.
	schema    []byte
	webSearch schema.WebSearch
	// version is the one that the reading tools show.
	version snapshot.Version
}

// run is one run of Codex within a call.
type run struct {
	codex.Outcome
	fallback bool
	answered bool
}

// consult returns Codex's answer to a question, with its keys hidden.
// After a quota failure it tries once more, on the fallback model.
func (c *call) consult(ctx context.Context, q question) (string, error) {
	turn, err := c.turn(ctx, q)
	if err != nil {
		return "", err
	}
	c.options.Logger.Debug("request prepared", "time", time.Since(c.started))
	primary := turn.Model
	var answer string
	var quota *schema.Failure
	atOnce := retry.BackoffFunc(func() (time.Duration, bool) { return 0, false })
	err = retry.Do(ctx, retry.WithMaxRetries(1, atOnce), func(ctx context.Context) (err error) {
		answer, err = c.runOnce(ctx, turn, quota != nil)
		if quota != nil || schema.KindOf(err) != schema.Quota {
			return err
		}
		catalog, _ := c.codex.Catalog(ctx, c.plan.config) // Without it, only a fallback that is named is tried.
		m := models{primary, c.plan.models.fallback, turn.Effort}.from(catalog)
		if m.fallback == NoFallback {
			return err
		}
		quota, _ = errors.AsType[*schema.Failure](err)
		turn.Model, turn.Effort = m.fallback, m.fallbackEffort(catalog)
		c.progress("Falling back to " + string(turn.Model))
		return retry.RetryableError(err)
	})
	if second, failed := errors.AsType[*schema.Failure](err); failed && quota != nil {
		both := schema.Failf(schema.Quota, "both models failed.\n%s: %s: %s\n%s: %s: %s",
			primary, quota.Kind, quota.Cause, turn.Model, second.Kind, second.Cause)
		both.Fix, both.Err = second.Fix, err
		return "", both
	} else if err != nil {
		return "", err
	}
	if quota != nil {
		c.warn("%s answered, because %s failed with %s", turn.Model, primary, quota.Summary())
	}
	return c.hideKeys(answer), nil
}

// hideKeys takes Codex's keys out of an answer, and warns if there were any.
func (c *call) hideKeys(answer string) string {
	hidden := c.plan.policy.Keys().Hide(answer)
	if hidden != answer {
		c.answerHeldKey.Store(true)
		c.warn("The answer held one of Codex's keys, which was replaced with [redacted].")
	}
	return hidden
}

// turn joins a question to the plan.
func (c *call) turn(ctx context.Context, q question) (codex.Turn, error) {
	p := c.plan
	model := p.models.primary
	if model == "" {
		catalog, err := c.codex.Catalog(ctx, p.config)
		if err != nil {
			return codex.Turn{}, err
		}
		if model = catalog.Default(); model == "" {
			return codex.Turn{}, schema.Failf(schema.ModelRefused, "Codex's catalog offers no model").
				WithFix("Name one with %s", schema.FieldDefaultModel)
		}
	}
	// A thread keeps the instructions that it began with, which lack the tools if it began with a shell.
	saved, _, _ := strings.Cut(p.thread.Instructions, "\n\n"+prompts.ToolsHeading)
	return codex.Turn{
		Config: p.config, Dir: p.dir, Prompt: q.prompt, Background: q.background, Images: q.images, Schema: q.schema,
		Instructions: strings.TrimSpace(cmp.Or(q.instructions, saved, prompts.Base)) + "\n\n" + prompts.Tools,
		Model:        model, Effort: p.models.effort, WebSearch: cmp.Or(q.webSearch, schema.NoSearch),
		Save: p.settings.Session.save, Resume: p.settings.Session.resume,
		Tools: c.tools(q.version), Timeout: c.options.Timeout, Progress: c.progress,
	}, nil
}

// tools returns what Codex reads a version of the project with.
func (c *call) tools(version snapshot.Version) reader.Options {
	tools := reader.Options{
		Files: c.files.At(version), Logger: c.options.Logger,
		Progress: func(activity string) { c.progress("Codex is " + activity) },
	}
	if c.options.Commands {
		tools.Run = c.runCommand
	}
	return tools
}

func (c *call) runOnce(ctx context.Context, turn codex.Turn, fallback bool) (string, error) {
	outcome, err := c.codex.Run(ctx, turn)
	c.warnAll(outcome.Warnings)
	if outcome.Model != "" { // Otherwise the prompt was never sent.
		c.mu.Lock()
		c.runs = append(c.runs, run{Outcome: outcome, fallback: fallback, answered: err == nil})
		c.mu.Unlock()
	}
	return outcome.Answer, advise(ctx, c.codex, c.plan, turn, fallback, err)
}
