package codex

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/proc"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// ProbeTimeout limits a command of Codex's that involves no model.
const ProbeTimeout = 20 * time.Second

// Finder finds the Codex CLI afresh for each call, so that an install or an
// upgrade takes effect at once. The zero value looks for codex.
type Finder struct {
	// Bin is the program's name or path.
	Bin  string
	last atomic.Pointer[CLI]
}

// CLI is one build of Codex, and what has been learnt about it.
type CLI struct {
	Path     string
	modified time.Time
	size     int64
	version  memo[string]
	catalog  memo[Catalog]
	// workingSandbox describes the last one that started.
	workingSandbox atomic.Value
	// rejected holds the keys of the economies that this build does not know.
	rejected sync.Map
}

// Find returns the same [CLI] for as long as the binary stays the same.
func (f *Finder) Find(env config.Env) (*CLI, error) {
	found, err := Locate(env, f.Bin)
	if err != nil {
		return nil, err
	}
	path := native(found)
	info, err := os.Stat(path)
	if ext := strings.ToLower(filepath.Ext(path)); err != nil || ext == ".cmd" || ext == ".bat" {
		// A batch file would pass our arguments through cmd.exe, which is a shell.
		return nil, schema.Failf(schema.CodexMissing, "%s does not lead to Codex's native binary. %s", found, installFix)
	}
	for {
		last := f.last.Load()
		if last != nil && last.Path == path && last.size == info.Size() && last.modified.Equal(info.ModTime()) {
			return last, nil
		}
		f.last.CompareAndSwap(last, &CLI{Path: path, modified: info.ModTime(), size: info.Size()})
	}
}

// packaged returns the path of a file in the package that holds the binary.
func (c *CLI) packaged(name string) string { return filepath.Join(c.Path, "..", "..", name) }

// command runs Codex where cfg applies.
func (c *CLI) command(cfg *config.Config, args ...string) proc.Command {
	env := cfg.Env.
		// Codex runs git status outside its sandbox, and that runs the repository's
		// filters. This makes it fail; the model's shell does not inherit it.
		With("GIT_DIR", os.DevNull).
		// A verbose log would put the prompt on stderr, which our errors quote.
		With("RUST_LOG", "error")
	if env.Get("CODEX_HOME") != "" {
		env = env.With("CODEX_HOME", env.CodexHome())
	}
	return proc.Command{Path: c.Path, Args: args, Dir: cfg.Dir, Env: env}
}

// memo keeps the first success of a probe, which runs for one caller at a time.
type memo[T any] struct {
	init  sync.Once
	turn  chan struct{}
	value *T
}

func (m *memo[T]) get(ctx context.Context, probe func() (T, error)) (value T, err error) {
	m.init.Do(func() { m.turn = make(chan struct{}, 1) })
	select {
	case m.turn <- struct{}{}:
		defer func() { <-m.turn }()
	case <-ctx.Done():
		return value, context.Cause(ctx)
	}
	if m.value != nil {
		return *m.value, nil
	}
	if value, err = probe(); err == nil {
		m.value = &value
	}
	return value, err
}
