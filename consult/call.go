package consult

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/codex"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// call is one consultation, from its settings to its entry in the ledger.
type call struct {
	*Consultant
	settings Settings
	started  time.Time
	config   *config.Config
	secrets  config.Secrets
	models   models
	thread   codex.Thread
	// leaveThread lets the thread's next turn start.
	leaveThread func()

	mu       sync.Mutex // a split review runs its parts side by side
	runs     []run
	warnings []string
}

// begin waits for the call's thread, and works out its directory and models.
// Unless it fails, the caller must call end.
func (c *Consultant) begin(ctx context.Context, s Settings, effort schema.Effort) (*call, error) {
	if err := s.Model.Validate(); err != nil {
		return nil, schema.Failf(schema.InvalidInput, "model: %v", err)
	}
	if err := s.Effort.Validate(); err != nil {
		return nil, schema.Failf(schema.InvalidInput, "effort: %v", err)
	}
	call := &call{Consultant: c, settings: s, started: time.Now(), leaveThread: func() {}}
	env := config.Env(c.options.Env)
	if id := s.Session.resume; id != "" {
		leave, err := c.threads.enter(ctx, id, func() { call.progress("Queued behind an earlier turn of this thread") })
		if err != nil {
			return nil, err
		}
		call.leaveThread, call.thread = leave, codex.ReadThread(env.CodexHome(), id)
	}
	dir, err := call.directory(env)
	if err == nil {
		err = call.configure(env, dir)
	}
	if err != nil {
		call.leaveThread()
		return nil, err
	}
	call.models = call.chooseModels(effort)
	return call, nil
}

func (c *call) directory(env config.Env) (string, error) {
	base := env.Abs("", c.settings.DefaultDir)
	dir := env.Abs(base, cmp.Or(c.settings.Dir, c.thread.Dir))
	if err := checkDirectory("cwd", dir); err != nil {
		return "", err
	}
	if c.settings.Session.resume != "" && c.settings.Dir == "" && c.thread.Dir == "" {
		c.warn("The thread's own directory could not be read, so Codex looked at %s. Pass `cwd` if that is wrong.", dir)
	}
	unchosen := c.settings.Dir == "" && c.thread.Dir == "" && c.settings.DefaultDir == ""
	if unchosen && (dir == filepath.Dir(dir) || dir == filepath.Clean(env.Home())) {
		c.warn("Codex looked at %s, which is probably not your project. Pass `cwd`.", dir)
	}
	return dir, nil
}

func checkDirectory(argument, dir string) error {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return schema.Failf(schema.InvalidInput, "%s: %q is not a directory that can be read. Pass an absolute path that exists", argument, dir)
	}
	return nil
}

func (c *call) configure(env config.Env, dir string) (err error) {
	if c.config, err = config.Load(env, dir); err != nil {
		return err
	}
	if c.settings.APIKey != "" {
		c.config.Env = env.With(c.config.KeyVariable(), c.settings.APIKey)
	}
	c.secrets = c.config.Secrets()
	return nil
}

func (c *call) progress(activity string) {
	if c.settings.Progress != nil {
		c.settings.Progress(c.secrets.RedactMessage(activity))
	}
}

// warn adds a warning to the response, once.
func (c *call) warn(format string, args ...any) {
	warning := c.secrets.RedactMessage(fmt.Sprintf(format, args...))
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Contains(c.warnings, warning) {
		c.warnings = append(c.warnings, warning)
	}
}

// respond wraps an answer in what the call knows of itself.
func (c *call) respond(answer string) schema.AskResponse {
	usage := c.usage()
	return schema.AskResponse{
		Provider: schema.Provider, Response: answer, Model: usage.Model,
		SessionID: string(c.savedThread()), Cwd: c.config.Dir, Usage: usage, Warnings: c.warnings,
	}
}

// savedThread returns the thread that a later call can resume, if there is one.
func (c *call) savedThread() codex.ThreadID {
	switch {
	case c.thread.Dir != "":
		return c.settings.Session.resume
	case len(c.runs) > 0:
		return c.runs[len(c.runs)-1].Thread
	}
	return ""
}

// end books the call, releases its thread, and makes *err fit to be shown.
func (c *call) end(err *error) {
	var process *codex.Process
	if len(c.runs) > 0 {
		process = c.runs[len(c.runs)-1].Process
		usage := c.usage()
		c.ledger.book(c.runs, usage, c.savedThread(), *err != nil)
		c.options.Logger.Info("call ended", "model", usage.Model, "ms", usage.DurationMs, "ok", *err == nil, "failure", schema.KindOf(*err))
	}
	c.reaper.after(process, c.leaveThread)
	if failure, ok := errors.AsType[*schema.Failure](*err); ok {
		shown := *failure
		shown.Cause, shown.Fix = failure.Cause.Map(c.secrets.RedactMessage), failure.Fix.Map(c.secrets.RedactMessage)
		shown.Warnings, shown.Names = c.warnings, c.settings.Names
		if len(c.runs) > 0 && failure.Kind != schema.Session {
			shown.Thread = string(c.savedThread())
		}
		*err = &shown
	}
}
