package codex

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/proc"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// probeTimeout limits a command of Codex's that involves no model.
const probeTimeout = 30 * time.Second

// binary is one build of Codex, and what has been learnt about it.
type binary struct {
	path     string
	modified time.Time
	size     int64
	// packagedVersion is set if path is known to be Codex itself, and not a script in front of it.
	packagedVersion string
	version         memo[string]
	catalog         memo[Catalog]
	// rejected holds the keys of the optional settings that this build does not know.
	rejected sync.Map
	// featuresObeyed is set once this build has been seen to turn features off when nobody overrules us.
	featuresObeyed atomic.Bool
}

// find looks for Codex afresh, so that an install or an upgrade takes effect at
// once. It returns the same value for as long as the file stays the same.
func (c *Client) find(env config.Env) (*binary, error) {
	found, err := Locate(env, c.bin)
	if err != nil {
		return nil, err
	}
	path := native(found)
	info, err := os.Stat(path)
	if ext := strings.ToLower(filepath.Ext(path)); err != nil || ext == ".cmd" || ext == ".bat" {
		// A batch file would pass our arguments through cmd.exe, which is a shell.
		return nil, notInstalled("%s does not lead to Codex's native binary", found)
	}
	for {
		last := c.last.Load()
		if last != nil && last.path == path && last.size == info.Size() && last.modified.Equal(info.ModTime()) {
			return last, nil
		}
		c.last.CompareAndSwap(last,
			&binary{path: path, modified: info.ModTime(), size: info.Size(), packagedVersion: packagedVersion(path)})
	}
}

// command runs Codex in dir, with no place to run a command or apply a patch.
func (b *binary) command(cfg *config.Config, dir string, args ...string) proc.Command {
	// Other variables of this family would connect Codex to a remote machine.
	env := slices.DeleteFunc(slices.Clone(cfg.Env), func(entry string) bool {
		return strings.HasPrefix(entry, "CODEX_EXEC_SERVER_")
	})
	// Codex would send even a request for loopback through a proxy.
	direct := strings.Trim(cfg.Env.Get("NO_PROXY")+","+cfg.Env.Get("no_proxy"), ",")
	if !slices.Contains(strings.Split(direct, ","), "*") {
		direct = strings.TrimPrefix(direct+",127.0.0.1", ",")
	}
	env = append(env, environmentVariable+"=none", "NO_PROXY="+direct, "no_proxy="+direct,
		// If Codex ran git status, that would run the repository's filters. This makes it fail.
		"GIT_DIR="+os.DevNull,
		// Our errors quote stderr, where a verbose log would put the prompt, and a backtrace would bury the cause.
		"RUST_LOG=error", "RUST_BACKTRACE=0", "RUST_LIB_BACKTRACE=0")
	if cfg.Env.Get("CODEX_HOME") != "" {
		env = env.With("CODEX_HOME", cfg.Env.CodexHome())
	}
	// On Linux, Codex spends a fifth of its start in lsb_release, if it finds that. It needs no other
	// program, although a script in front of it may, and so may a provider that fetches its own token.
	if runtime.GOOS == "linux" && b.packagedVersion != "" && cfg.Provider == nil {
		env = env.With("PATH", os.DevNull)
	}
	return proc.Command{Path: b.path, Args: args, Dir: dir, Env: env}
}

// probe returns the output of a command that involves no model, or the failure that its stderr describes.
func probe(ctx context.Context, cmd proc.Command) ([]byte, error) {
	var out bytes.Buffer
	err := probeTo(ctx, cmd, &out)
	return out.Bytes(), err
}

// probeTo is [probe] for output that is read as it comes.
func probeTo(ctx context.Context, cmd proc.Command, stdout io.Writer) error {
	late := schema.Failf(schema.CodexFailed, "`codex %s` did not finish within %s", cmd.Args[0], probeTimeout).
		WithFix("Check that it works in a terminal")
	ctx, cancel := context.WithTimeoutCause(ctx, probeTimeout, late)
	defer cancel()
	cmd.Stdout = stdout
	_, err := cmd.Run(ctx)
	if err != nil && ctx.Err() == nil {
		err = startFailure(err.Error())
	}
	return err
}

// memo keeps the latest success of a probe, which runs for one caller at a time.
type memo[T any] struct {
	init  sync.Once
	turn  chan struct{}
	key   string
	value *T
}

// get runs the probe unless it has succeeded for the same key.
func (m *memo[T]) get(ctx context.Context, key string, probe func() (T, error)) (value T, err error) {
	m.init.Do(func() { m.turn = make(chan struct{}, 1) })
	select {
	case m.turn <- struct{}{}:
		defer func() { <-m.turn }()
	case <-ctx.Done():
		return value, context.Cause(ctx)
	}
	if m.value != nil && m.key == key {
		return *m.value, nil
	}
	if value, err = probe(); err == nil {
		m.key, m.value = key, &value
	}
	return value, err
}
