// Package gittest makes real git repositories for tests.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Isolate cuts this process off from the user's git settings. Call it in TestMain.
func Isolate() {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "GIT_") {
			_ = os.Unsetenv(name)
		}
	}
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1", "LC_ALL": "C",
		"GIT_AUTHOR_NAME": "Test", "GIT_AUTHOR_EMAIL": "test@example.com",
		"GIT_COMMITTER_NAME": "Test", "GIT_COMMITTER_EMAIL": "test@example.com",
	} {
		_ = os.Setenv(name, value)
	}
}

// Repo is a repository whose methods fail the test on any error.
type Repo struct {
	T   testing.TB
	Dir string
}

// New returns a repository on branch main, with files as its only commit.
func New(t testing.TB, files map[string]string) Repo {
	t.Helper()
	r := Repo{t, t.TempDir()}
	r.Git("init", "--quiet", "--template=", "--initial-branch=main")
	for name, content := range files {
		r.Write(name, content)
	}
	r.CommitAll()
	return r
}

// Must fails the test if err is not nil.
func (r Repo) Must(err error) {
	r.T.Helper()
	if err != nil {
		r.T.Fatal(err)
	}
}

// Git runs a command and returns its output, without the final newline.
func (r Repo) Git(args ...string) string {
	r.T.Helper()
	var stderr strings.Builder
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stderr = r.Dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		r.T.Fatalf("git %q: %v\n%s", args, err, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// Head returns the hash of HEAD.
func (r Repo) Head() string { return r.Git("rev-parse", "HEAD") }

// CommitAll commits the whole working tree.
func (r Repo) CommitAll() {
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message=Set up")
}

// Path returns the absolute path of a name in the working tree.
func (r Repo) Path(name string) string { return filepath.Join(r.Dir, name) }

// Write writes a file, and makes its directories.
func (r Repo) Write(name, content string) {
	r.T.Helper()
	r.Must(os.MkdirAll(filepath.Dir(r.Path(name)), 0o755))
	r.Must(os.WriteFile(r.Path(name), []byte(content), 0o644))
}

// Read returns a file's content.
func (r Repo) Read(name string) string {
	r.T.Helper()
	data, err := os.ReadFile(r.Path(name))
	r.Must(err)
	return string(data)
}

// Hook installs a shell script as a hook.
func (r Repo) Hook(name, script string) {
	r.T.Helper()
	r.Write(".git/hooks/"+name, "#!/bin/sh\n"+script+"\n")
	r.Must(os.Chmod(r.Path(".git/hooks/"+name), 0o755))
}
