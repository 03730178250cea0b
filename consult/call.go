package consult

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/attach"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/codex"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// maxFilesRead is how many of the files that Codex read an answer names.
const maxFilesRead = 200

// call is a plan being run: the project that it has open, and what has come of it so far.
type call struct {
	plan    plan
	codex   *codex.Client
	options Options
	// files is the project as it is on the disk.
	files   *snapshot.Snapshot
	started time.Time
	// attached is what the caller sent with the prompt.
	attached      attach.Attached
	answerHeldKey atomic.Bool

	mu       sync.Mutex // A split review runs its parts side by side.
	runs     []run
	warnings []string
}

// begin starts to run a plan. The caller must pass the result to [Consultant.end].
func (c *Consultant) begin(p plan) *call {
	begun := &call{
		plan: p, codex: c.codex, options: c.options, files: snapshot.Open(p.policy, c.options.Env), started: time.Now(),
	}
	begun.warnAll(p.warnings)
	return begun
}

// end closes a call and counts its usage. If *err is a failure, it gains the call's warnings and thread, and any
// key in it is hidden.
func (c *Consultant) end(call *call, err *error) {
	call.files.Close()
	usage := call.usage()
	if len(call.runs) > 0 {
		c.ledger.book(call.runs, usage, call.savedThread(), *err != nil)
	}
	c.options.Logger.Info("call ended", "model", usage.Model, "time", time.Since(call.started), "runs", len(call.runs),
		"ok", *err == nil, "failure", schema.KindOf(*err))
	if failure, ok := errors.AsType[*schema.Failure](*err); ok {
		shown, hide := *failure, call.plan.policy.Keys().HideInMessage
		shown.Cause, shown.Fix = failure.Cause.Map(hide), failure.Fix.Map(hide)
		shown.Warnings, shown.Names = call.warnings, call.plan.settings.Names
		if len(call.runs) > 0 && failure.Kind != schema.Session {
			shown.Thread = string(call.savedThread())
		}
		*err = &shown
	}
}

// show returns a message as the caller may see it: with its own names for the fields, and without any key.
func (p plan) show(text schema.Text) string {
	return text.Map(p.policy.Keys().HideInMessage).Spell(p.settings.Names)
}

func (c *call) progress(activity string) {
	if report := c.plan.settings.Progress; report != nil {
		report(c.plan.policy.Keys().HideInMessage(activity))
	}
}

// warn adds a warning to the response. It formats as [schema.Textf] does.
func (c *call) warn(format string, args ...any) {
	c.warnAll([]schema.Text{schema.Textf(format, args...)})
}

// warnAll adds those of warnings that the response does not have yet.
func (c *call) warnAll(warnings []schema.Text) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, warning := range warnings {
		if shown := c.plan.show(warning); !slices.Contains(c.warnings, shown) {
			c.warnings = append(c.warnings, shown)
		}
	}
}

// respond wraps an answer in what the call knows of itself.
func (c *call) respond(answer string) schema.AskResponse {
	usage := c.usage()
	return schema.AskResponse{
		Provider: schema.Provider, Response: answer, Model: usage.Model, SessionID: string(c.savedThread()),
		Cwd: c.plan.dir, Usage: usage, FilesRead: c.filesRead(), Warnings: c.warnings,
	}
}

func (c *call) filesRead() []string {
	var names []string
	for _, r := range c.runs {
		for _, path := range r.FilesRead {
			names = append(names, c.plan.policy.Name(path))
		}
	}
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > maxFilesRead {
		return append(names[:maxFilesRead], fmt.Sprintf("(and %d more)", len(names)-maxFilesRead))
	}
	return names
}

// savedThread returns the thread that a later call can resume, if there is one.
func (c *call) savedThread() codex.ThreadID {
	switch {
	case c.plan.thread.Dir != "":
		return c.plan.settings.Session.resume
	case len(c.runs) > 0:
		return c.runs[len(c.runs)-1].Thread
	}
	return ""
}
