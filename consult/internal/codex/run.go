package codex

import (
	"cmp"
	"context"
	"maps"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/reader"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// MaxPromptChars is Codex's own limit on a prompt.
const MaxPromptChars = 1 << 20

// Turn is one prompt for Codex. It has no way to ask for a write.
type Turn struct {
	Config *config.Config
	// Dir is the directory that Codex records for the thread.
	Dir    string
	Prompt string
	// Background, if set, returns text to follow the prompt, which is left out if both would pass [MaxPromptChars].
	// It may be called more than once, and usually first while Codex starts, when reading files for it costs no time.
	Background func() string
	Images     []Image
	// Instructions replace Codex's own base instructions.
	Instructions string
	// Schema is a JSON Schema for the answer, if any.
	Schema    []byte
	Model     schema.Model
	Effort    schema.Effort
	WebSearch schema.WebSearch
	// Save keeps a new thread, and Resume continues one. With neither, nothing is saved.
	Save   bool
	Resume ThreadID
	// Tools are what Codex reads with.
	Tools reader.Options
	// Timeout limits the turn, not counting its wait for others.
	Timeout  time.Duration
	Progress func(activity string)
}

func (t Turn) wholePrompt() string {
	if t.Background != nil {
		if whole := t.Prompt + t.Background(); utf8.RuneCountInString(whole) <= MaxPromptChars {
			return whole
		}
	}
	return t.Prompt
}

// Image is a picture to send with a prompt.
type Image struct {
	// Extension names its format, as in ".png".
	Extension string
	Data      []byte
}

// Outcome is what came of a [Turn]. Most of it holds for a failed turn too.
type Outcome struct {
	Answer string
	// Model is the turn's own, unless the provider rerouted it.
	Model schema.Model
	// Thread is set if it can be resumed.
	Thread ThreadID
	// Spent is what this turn is known to have used. With Uncounted, it used more.
	Spent     Tokens
	Uncounted bool
	// FilesRead holds the absolute paths of the files whose text Codex got through the tools.
	FilesRead []string
	// Warnings are what the caller must know to trust the answer.
	Warnings []schema.Text
}

// Run waits until its thread is free and few enough turns are running, and runs the turn.
// It returns as soon as the turn has ended, which may be before Codex has exited.
func (c *Client) Run(ctx context.Context, t Turn) (outcome Outcome, err error) {
	// Codex holds the thread, and its share of the machine, until it has exited.
	var exiting *process
	leaveThread, stopRunning := func() {}, func() {}
	defer func() { c.afterExit(exiting, func() { leaveThread(); stopRunning() }) }()

	queued := time.Now()
	if t.Resume != "" {
		leave, err := c.threads.enter(ctx, t.Resume,
			func() { t.Progress("Queued behind an earlier turn of this thread") })
		if err != nil {
			return Outcome{}, err
		}
		leaveThread = leave
	}
	if !c.running.TryAcquire(1) {
		t.Progress("Queued behind other calls")
		if c.running.Acquire(ctx, 1) != nil {
			return Outcome{}, context.Cause(ctx)
		}
	}
	stopRunning = func() { c.running.Release(1) }
	c.logStep("queue", queued)

	outcome, exiting, err = c.runNow(ctx, t)
	if t.Resume == "" && outcome.Thread != "" && exiting != nil {
		// Nobody else knows the new thread's id yet, so this does not wait.
		leaveThread, _ = c.threads.enter(ctx, outcome.Thread, func() {})
	}
	return outcome, err
}

// runNow also returns the process, if that has completed its turn and is shutting down.
func (c *Client) runNow(ctx context.Context, t Turn) (outcome Outcome, exiting *process, err error) {
	late := schema.Failf(schema.Timeout, "Codex did not finish within %d ms", t.Timeout.Milliseconds()).
		WithFix("Raise %s, lower the effort, or ask for less", schema.FieldTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, t.Timeout, late)
	defer cancel()
	r := run{Turn: t, client: c, others: maps.Clone(t.Config.Servers)}
	if r.binary, err = c.ready(ctx, t.Config); err != nil {
		return Outcome{}, nil, err
	}
	if err := checkFiles(t.Config); err != nil {
		return Outcome{}, nil, err
	}
	if r.tools, err = serveTools(ctx, t.Config, t.Tools); err != nil {
		return Outcome{}, nil, err
	}
	err = untilAgreed(func() (err error) {
		outcome, exiting, err = r.attempt(ctx)
		return err
	})
	r.tools.Close()
	outcome.FilesRead = r.tools.FilesRead()
	return outcome, exiting, err
}

// run is a turn with all that it needs to start.
type run struct {
	Turn
	client *Client
	binary *binary
	tools  *toolServer
	// others are the MCP servers to disable. It grows if Codex knows of more.
	others map[string]config.Server
}

func (r run) attempt(ctx context.Context) (outcome Outcome, exiting *process, err error) {
	began, dir := time.Now(), newTempDir(r.Config.Env)
	files, err := writeScratch(dir, r.Turn)
	if err != nil {
		dir.remove()
		return Outcome{}, nil, err
	}
	var before rollout
	if r.Resume != "" {
		before = endOfRollout(r.Config.Env.CodexHome(), r.Resume)
	}
	cmd := r.binary.command(r.Config, r.Dir, r.binary.argv(r.Turn, lockSettings(r.Config, r.others, r.tools), files)...)
	log := newTurnLog()
	cmd.Env, cmd.Stderr = append(cmd.Env, tokenVariable+"="+r.tools.Token, "RUST_LOG="+logFilter, "NO_COLOR=1"), log
	// Codex starts no session until it has its prompt, so the check can run beside its start-up.
	p := start(ctx, cmd, dir.remove)
	composed := make(chan string)
	go func() { composed <- r.wholePrompt() }()
	var probes sync.WaitGroup
	defer probes.Wait()
	disabled, err := r.binary.confirmLock(ctx, r.Config, r.Dir, r.others, r.tools, &probes)
	prompt := <-composed
	r.client.logStep("read-only check", began)
	if err != nil {
		p.kill()
		return Outcome{}, nil, err
	}

	began = time.Now()
	p.send(prompt)
	events, err := readTranscript(p.stdout, func(activity string) { r.Progress(brief(activity)) })
	r.client.log.Debug("turn", "time", time.Since(began), "model", r.Model, "effort", r.Effort,
		"promptBytes", len(prompt), "completed", events.completed)
	switch {
	case err != nil:
		p.kill()
		err = schema.Failf(schema.BadAnswer, "in Codex's output, %v", err).WithFix("Ask for less at once")
	case events.completed:
		p.detach()
		go p.drain()
		// The log comes through another pipe, which may be a moment behind.
		select {
		case <-log.ended:
		case <-p.exited:
		}
		log.addTo(&events)
		exiting, err = p, r.checkAnswer(events)
	default:
		p.drain()
		err = r.explain(ctx, p, events)
	}
	outcome = r.account(p, events, before)
	outcome.Answer, outcome.Warnings = events.answer, r.warnings(events, disabled)
	return outcome, exiting, err
}

// explain says why a process that has exited completed no turn.
func (r run) explain(ctx context.Context, p *process, events transcript) error {
	switch {
	case events.failure != "":
		return turnFailure(events.failure)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case events.thread != "":
		cause := "it exited"
		if p.err != nil {
			cause = withoutNoise(p.err.Error())
		}
		return schema.Failf(schema.CodexFailed, "Codex ended in the middle of its turn: %s",
			brief(cause+" "+events.lastError)).WithFix("Try again")
	case r.binary.dropRejected(p.stderr):
		return errStartAgain
	case p.err != nil:
		return r.tools.explainStart(p.err.Error())
	}
	return r.tools.explainStart(cmp.Or(p.stderr, "Codex exited without starting a turn"))
}

func (r run) checkAnswer(events transcript) error {
	switch {
	case r.Resume != "" && events.thread != string(r.Resume):
		return schema.Failf(schema.Session, "Codex started a new thread instead of resuming %s", r.Resume).
			WithFix(supportedFix)
	case strings.TrimSpace(events.answer) != "":
		return nil
	case events.remarked:
		return schema.Failf(schema.BadAnswer, "Codex ended its turn with commentary and no answer").WithFix("Ask again")
	}
	return schema.Failf(schema.BadAnswer, "Codex ended its turn with an empty answer").WithFix("Ask again")
}

// account works out the turn's own tokens, and whether its thread can be resumed.
func (r run) account(p *process, events transcript, before rollout) Outcome {
	o := Outcome{Model: cmp.Or(events.reroutedTo, r.Model)}
	id, started := ParseThreadID(events.thread)
	switch {
	case !started:
	case r.Resume != "":
		// The stream has only the thread's total. The thread's file has the turn's share.
		last := before.read()
		if !last.ended {
			<-p.exited
			last = before.read()
		}
		o.Thread, o.Spent = r.Resume, last.spent
	case events.completed:
		if o.Spent = events.total; r.Save && events.unsaved == "" {
			o.Thread = id
		}
	case r.Save:
		if saved := ReadThread(r.Config.Env.CodexHome(), id); saved.Dir != "" {
			o.Thread, o.Spent = id, saved.spent
		}
	}
	// No request is free: a provider that reports nothing shows as zero.
	o.Uncounted = (events.worked || events.completed) && o.Spent.Input == 0
	// Only a thread's file counts the request that made a summary.
	o.Uncounted = o.Uncounted || events.compacted && r.Resume == ""
	return o
}

func (r run) warnings(events transcript, disabled string) (warnings []schema.Text) {
	warn := func(format string, args ...any) { warnings = append(warnings, schema.Textf(format, args...)) }
	if events.completed && !r.tools.Listed() {
		blind := r.tools.notReached(disabled)
		warn("Codex could not read the project, and saw only what was sent to it: %s. %s.", blind.Cause, blind.Fix)
	}
	if r.tools.name != serverName {
		warn("Codex's config has an MCP server named %s, so the reading tools went by the name %s. Rename that server.",
			serverName, r.tools.name)
	}
	if events.reroutedTo != "" {
		warn("The provider rerouted %s to %s.", r.Model, events.reroutedTo)
	}
	if events.compacted {
		warn("The conversation outgrew the model's context, so Codex replaced a part of it with a summary, " +
			"and may have lost details. Send less at once.")
	}
	if events.unsaved != "" {
		warn("Codex could not save this turn, so it cannot be followed up: %s. Make room in %s.",
			brief(events.unsaved), r.Config.Env.CodexHome())
	}
	return warnings
}
