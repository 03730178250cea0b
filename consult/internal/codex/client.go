// Package codex drives the Codex CLI. It finds the binary, runs turns in which Codex can read only through our
// tools and cannot write at all, and explains what came of them. It owns every Codex process from start to exit.
package codex

import (
	"context"
	"log/slog"
	"maps"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/reader"
)

// closeGrace is how long a closing client lets Codex exit by itself.
const closeGrace = 150 * time.Millisecond

// Client runs Codex. It is safe for concurrent use.
type Client struct {
	bin  string
	log  *slog.Logger
	last atomic.Pointer[binary]
	// running limits how many turns run at once.
	running   *semaphore.Weighted
	threads   threadQueue
	refreshes singleflight.Group
	// exiting counts the processes that have answered and are shutting down.
	exiting sync.WaitGroup
	closing context.Context
	close   context.CancelFunc
}

// NewClient returns a client for the program bin, or for codex if bin is empty.
// It does not look for the program until it is needed.
func NewClient(bin string, maxConcurrent int, log *slog.Logger) *Client {
	c := &Client{bin: bin, log: log, running: semaphore.NewWeighted(int64(maxConcurrent))}
	c.closing, c.close = context.WithCancel(context.Background())
	return c
}

// Close waits for Codex to exit after the turns that have returned. A second call does nothing.
func (c *Client) Close() {
	c.close()
	c.exiting.Wait()
}

// Path returns the program that would be run: the native binary, if npm's launcher stands in front of it.
func (c *Client) Path(env config.Env) (string, error) {
	b, err := c.find(env)
	if err != nil {
		return "", err
	}
	return b.path, nil
}

// Version returns Codex's version, or an error if it is older than [OldestVersion].
func (c *Client) Version(ctx context.Context, cfg *config.Config) (string, error) {
	b, err := c.find(cfg.Env)
	if err != nil {
		return "", err
	}
	return b.checkVersion(ctx, cfg)
}

// Rehearse does all that a turn in dir does before it sends the prompt, and contacts no provider. It fails if the
// turn would. blind says why Codex would have none of the tools, if that is so.
func (c *Client) Rehearse(
	ctx context.Context, cfg *config.Config, dir string, tools reader.Options,
) (blind, err error) {
	b, err := c.ready(ctx, cfg)
	if err != nil {
		return nil, err
	}
	if err := checkFiles(cfg); err != nil {
		return nil, err
	}
	ours, err := serveTools(ctx, cfg, tools)
	if err != nil {
		return nil, err
	}
	defer ours.Close()
	var probes sync.WaitGroup
	defer probes.Wait()
	others, disabled := maps.Clone(cfg.Servers), ""
	if err := untilAgreed(func() (err error) {
		disabled, err = b.confirmLock(ctx, cfg, dir, others, ours, &probes)
		return err
	}); err != nil {
		return nil, err
	}
	// This command starts a session, with its MCP servers, and prints what it would send.
	settings := append(lockSettings(cfg, others, ours), offline()...)
	cmd := b.command(cfg, dir, append([]string{"debug", "prompt-input"}, flags(settings)...)...)
	cmd.Env = append(cmd.Env, tokenVariable+"="+ours.Token)
	_, err = probe(ctx, cmd)
	switch {
	case ours.refusal.Load() != nil:
		return nil, ours.refusal.Load()
	case err == nil && !ours.Listed():
		return ours.notReached(disabled), nil
	}
	return nil, err
}

// ready returns a Codex that is new enough, and whose login no process will need to refresh.
func (c *Client) ready(ctx context.Context, cfg *config.Config) (*binary, error) {
	b, err := c.find(cfg.Env)
	if err != nil {
		return nil, err
	}
	if _, err := b.checkVersion(ctx, cfg); err != nil {
		return nil, err
	}
	return b, c.refreshLogin(ctx, b, cfg)
}

// afterExit calls release once p has exited, or at once if p is nil.
func (c *Client) afterExit(p *process, release func()) {
	if p == nil {
		release()
		return
	}
	c.exiting.Go(func() {
		defer release()
		defer context.AfterFunc(c.closing, func() { time.AfterFunc(closeGrace, p.stop) })()
		<-p.exited
	})
}

func (c *Client) logStep(step string, began time.Time) { c.log.Debug(step, "time", time.Since(began)) }

// outsideProjects returns a directory in which Codex finds no project's config.
func outsideProjects() string { return string(os.PathSeparator) }
