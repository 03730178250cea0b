package consult

import (
	"maps"
	"sync"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/codex"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Usage totals the calls that ran Codex. It never waits for one.
func (c *Consultant) Usage() schema.UsageStats { return c.ledger.stats() }

// usage sums the call's runs. If any run's tokens are unknown, so are the call's.
func (c *call) usage() *schema.Usage {
	usage := &schema.Usage{
		Provider: schema.Provider, Model: c.plan.models.primary, DurationMs: time.Since(c.started).Milliseconds(),
	}
	var spent codex.Tokens
	known := true
	for _, r := range c.runs {
		spent.Add(r.Spent)
		known = known && !r.Uncounted
		if r.answered && !usage.FellBack {
			usage.Model, usage.FellBack = r.Model, r.fallback
		}
	}
	if known {
		usage.InputTokens, usage.CachedTokens = &spent.Input, &spent.Cached
		usage.OutputTokens, usage.ThinkingTokens = &spent.Output, &spent.Thinking
	}
	return usage
}

// ledger counts in memory what was spent.
type ledger struct {
	mu        sync.Mutex
	total     schema.Totals
	failed    int64
	byModel   map[string]schema.Totals
	bySession map[string]schema.Totals
}

// book enters a call. Tokens count whether or not it failed, each under the
// model that spent them.
func (l *ledger) book(runs []run, usage *schema.Usage, thread codex.ThreadID, failed bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byModel == nil {
		l.byModel, l.bySession = map[string]schema.Totals{}, map[string]schema.Totals{}
	}
	enter := func(model schema.Model, thread codex.ThreadID, t schema.Totals) {
		if t == (schema.Totals{}) {
			return
		}
		l.total = sum(l.total, t)
		l.byModel[string(model)] = sum(l.byModel[string(model)], t)
		if thread != "" {
			l.bySession[string(thread)] = sum(l.bySession[string(thread)], t)
		}
	}
	for _, r := range runs {
		enter(r.Model, r.Thread, schema.Totals{
			InputTokens: r.Spent.Input, CachedTokens: r.Spent.Cached, OutputTokens: r.Spent.Output,
			ThinkingTokens: r.Spent.Thinking,
		})
	}
	if failed {
		l.failed++
		return
	}
	call := schema.Totals{Calls: 1, DurationMs: usage.DurationMs}
	if usage.FellBack {
		call.FellBack = 1
	}
	enter(usage.Model, thread, call)
}

func sum(a, b schema.Totals) schema.Totals {
	return schema.Totals{
		Calls: a.Calls + b.Calls, DurationMs: a.DurationMs + b.DurationMs, FellBack: a.FellBack + b.FellBack,
		InputTokens: a.InputTokens + b.InputTokens, CachedTokens: a.CachedTokens + b.CachedTokens,
		OutputTokens: a.OutputTokens + b.OutputTokens, ThinkingTokens: a.ThinkingTokens + b.ThinkingTokens,
	}
}

func (l *ledger) stats() schema.UsageStats {
	l.mu.Lock()
	defer l.mu.Unlock()
	stats := schema.UsageStats{
		TotalCalls: l.total.Calls, FallbackCount: l.total.FellBack, FailedCalls: l.failed,
		TotalInputTokens: l.total.InputTokens, TotalCachedTokens: l.total.CachedTokens,
		TotalOutputTokens: l.total.OutputTokens, TotalThinkingTokens: l.total.ThinkingTokens,
		TotalDurationMs: l.total.DurationMs, ByProvider: map[string]schema.Totals{},
		ByModel: map[string]schema.Totals{}, BySession: map[string]schema.Totals{},
	}
	if l.total != (schema.Totals{}) {
		stats.ByProvider[schema.Provider] = l.total
	}
	maps.Copy(stats.ByModel, l.byModel)
	maps.Copy(stats.BySession, l.bySession)
	return stats
}
