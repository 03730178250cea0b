package codex

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// MaxPromptChars is Codex's own limit on a prompt.
const MaxPromptChars = 1 << 20

// maxStarts bounds the starts that it takes to agree with Codex on its command line.
const maxStarts = 10

// Turn is one prompt for Codex. It has no way to ask for a write.
type Turn struct {
	Config    *config.Config
	Prompt    string
	Model     schema.Model
	Effort    schema.Effort
	WebSearch schema.WebSearch
	// Save keeps a new thread. Resume continues one, which Before describes.
	// With neither, nothing is saved.
	Save   bool
	Resume ThreadID
	Before Thread
	// Schema is a JSON Schema for the answer, if any.
	Schema []byte
	// BaseInstructions replace Codex's own, if given.
	BaseInstructions string
	Progress         func(activity string)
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
	// SandboxErr says why Codex could not read files.
	SandboxErr *SandboxError
	// Process is set if Codex is still shutting down, and so still holds the thread.
	Process *Process
}

// Run runs one turn, and returns as soon as that has completed.
func (c *CLI) Run(ctx context.Context, t Turn) (Outcome, error) {
	servers := maps.Clone(t.Config.Servers)
	for range maxStarts {
		if outcome, err := c.attempt(ctx, t, servers); !errors.Is(err, errStartAgain) {
			return outcome, err
		}
	}
	return Outcome{}, errServersStayOn
}

// errStartAgain says that the command line was corrected before the model saw anything.
var errStartAgain = errors.New("start again")

func (c *CLI) attempt(ctx context.Context, t Turn, servers map[string]config.Server) (Outcome, error) {
	files, err := newScratch(t)
	if err != nil {
		return Outcome{}, err
	}
	// Codex starts no MCP server until it has its prompt, so the check can run
	// beside its start-up.
	p := start(ctx, c.command(t.Config, c.argv(t, servers, files)...), files.remove)
	if complete, err := c.verifyLock(ctx, t.Config, servers); !complete {
		p.Stop()
		return Outcome{}, cmp.Or(err, errStartAgain)
	}
	p.send(t.Prompt)
	sandbox := make(chan *SandboxError, 1)
	go func() { sandbox <- c.sandboxWorks(ctx, t.Config) }()

	events, err := readTranscript(p.stdout, func(activity string) { t.Progress(brief(activity)) })
	switch {
	case err != nil:
		p.Stop()
		err = schema.Failf(schema.BadAnswer, "in Codex's output, %v. Ask for less at once", err)
	case events.completed:
		p.detach()
		go p.drain()
	default:
		p.drain()
		err = c.explain(ctx, p, events)
	}
	outcome := account(t, p, events)
	outcome.SandboxErr = <-sandbox
	if err == nil {
		outcome.Process, outcome.Answer, err = p, events.answer, checkAnswer(t, events)
	}
	return outcome, err
}

// explain says why a process that has exited completed no turn.
func (c *CLI) explain(ctx context.Context, p *Process, events transcript) error {
	switch {
	case events.failure != "":
		return turnFailure(events.failure)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case events.thread != "":
		cause := "it exited"
		if p.err != nil {
			cause = p.err.Error()
		}
		return schema.Failf(schema.CodexFailed, "Codex ended in the middle of its turn: %s",
			sentences(brief(sentences(cause, events.lastError)), "Try again"))
	case c.dropEconomies(p.stderr):
		return errStartAgain
	case p.err != nil:
		return startFailure(p.err.Error())
	}
	return startFailure(cmp.Or(p.stderr, "Codex exited without starting a turn"))
}

func checkAnswer(t Turn, events transcript) error {
	switch {
	case t.Resume != "" && events.thread != string(t.Resume):
		return schema.Failf(schema.Session, "Codex started a new thread instead of resuming %s. %s", t.Resume, supportedFix)
	case strings.TrimSpace(events.answer) != "":
		return nil
	case events.commentary:
		return schema.Failf(schema.BadAnswer, "Codex ended its turn with commentary and no answer. Ask again")
	}
	return schema.Failf(schema.BadAnswer, "Codex ended its turn with an empty answer. Ask again")
}

// account works out the turn's own tokens, and whether its thread can be resumed.
func account(t Turn, p *Process, events transcript) Outcome {
	o := Outcome{Model: cmp.Or(events.reroutedTo, t.Model)}
	id, started := ParseThreadID(events.thread)
	switch {
	case !started:
	case t.Resume != "":
		// The stream has only the thread's total. The rollout has the turn's share.
		last := t.Before.appended()
		if !last.ended {
			<-p.exited
			last = t.Before.appended()
		}
		o.Thread, o.Spent = t.Resume, last.spent
	case events.completed:
		if o.Spent = events.total; t.Save {
			o.Thread = id
		}
	case t.Save:
		if saved := ReadThread(t.Config.Env.CodexHome(), id); saved.path != "" {
			o.Thread, o.Spent = id, saved.spent
		}
	}
	// No request is free: a provider that reports nothing shows as zero.
	o.Uncounted = (events.worked || events.completed) && o.Spent.Input == 0
	return o
}
