package consulttest

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/alecthomas/assert/v2"
)

// The pinned Codex installs, as [Tool] takes them.
const (
	Codex       = "codex/node_modules/.bin/codex"
	OldestCodex = "codex-oldest/node_modules/.bin/codex"
)

// ModuleDir returns the top of the checkout.
func ModuleDir() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Tool returns the path of a pinned tool's file. If `make tools` has not
// installed it, the test is skipped, or fails where CI is set.
func Tool(t testing.TB, pattern string) string {
	t.Helper()
	found, _ := filepath.Glob(filepath.Join(ModuleDir(), ".tools", pattern))
	if len(found) == 0 {
		stop := t.Skipf
		if os.Getenv("CI") != "" {
			stop = t.Fatalf
		}
		stop("needs .tools/%s; run `make test`", pattern)
	}
	return found[0]
}

// Native returns the binary behind a pinned Codex's launcher.
func Native(t testing.TB, codex string) string {
	t.Helper()
	return Tool(t, strings.Replace(codex, ".bin/codex", "@openai/codex-*/vendor/*/bin/codex", 1))
}

// Rig is the real Codex, a scripted model and an empty project, for one test.
type Rig struct {
	*Home
	Model *Model
	// Bin is the npm launcher of the pinned Codex.
	Bin     string
	Project string
	t       testing.TB
}

// New sets up a rig, which ends with the test.
func New(t testing.TB, script Script) *Rig {
	t.Helper()
	r := &Rig{Bin: Tool(t, Codex), t: t}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	assert.NoError(r.t, err)
	r.Model, r.Project = StartModel(script), filepath.Join(dir, "project")
	t.Cleanup(func() {
		r.Model.CloseClientConnections()
		r.Model.Close()
	})
	r.Home, err = NewHome(dir, r.Model)
	assert.NoError(r.t, err)
	assert.NoError(r.t, os.Mkdir(r.Project, 0o755))
	return r
}

// Configure is [Home.WriteConfig] that fails the test.
func (r *Rig) Configure(extra string) { assert.NoError(r.t, r.WriteConfig(extra)) }

// Write writes an executable file at a path that is absolute or in the project, and returns that path.
func (r *Rig) Write(path, content string) string {
	r.t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.Project, path)
	}
	assert.NoError(r.t, os.MkdirAll(filepath.Dir(path), 0o755))
	// A child forked while the file is open for writing would keep it from being run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	assert.NoError(r.t, os.WriteFile(path, []byte(content), 0o755))
	return path
}

// Wrap makes Bin a shell script that runs script, then the real Codex. It is
// for what the real one cannot be made to do.
func (r *Rig) Wrap(script string) {
	r.t.Helper()
	r.Bin = r.Write(filepath.Join(r.Dir, "wrapper", "codex"),
		"#!/bin/sh\nreal='"+Native(r.t, Codex)+"'\n"+script+"\nexec \"$real\" \"$@\"\n")
}
